import { Fragment, type Node } from "prosemirror-model";
import type { Block } from "../markdown/block.ts";
import type { LinkDefinitions } from "../markdown/dialect.ts";
import { parseBlock } from "../markdown/parse.ts";
import { serializeBlock } from "../markdown/serialize.ts";
import { align } from "./align.ts";
import { wordsOf } from "./diff.ts";
import { isList, membersOf } from "./inner.ts";
import { sharedEnds, withEndings } from "./whitespace.ts";

interface Range {
  start: number;
  end: number;
  text: string;
}

/** A part of a block that changed: where its source is, and how the serialiser writes it before and after. */
interface Part {
  start: number;
  end: number;
  before: string;
  after: string;
}

/** For each of the words, the index of the same word among the others, or -1. */
function counterparts(words: readonly string[], others: readonly string[]): number[] {
  const indexes: number[] = [];
  let shift = 0;
  for (const { oldStart, oldEnd, newEnd } of align(words, others)) {
    while (indexes.length < oldEnd) indexes.push(indexes.length < oldStart ? indexes.length + shift : -1);
    shift = newEnd - oldEnd;
  }
  while (indexes.length < words.length) indexes.push(indexes.length + shift);
  return indexes;
}

/** A stretch of source, once what the serialiser wrote as `before` has become `after`. Syntax around that stays. */
function rewritten(source: string, before: string, after: string, isLast: boolean): string {
  if (before === after) return source;
  if (source === before) return after;
  const { head, tail } = sharedEnds(before, after);
  const [removed, added] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  if (removed === "") return isLast ? added + source : source + added;
  return source.includes(removed) ? source.replace(removed, () => added) : after;
}

/** A three-way merge: the author's `source`, but for the stretches in which `after` differs from `before`. */
function merge(source: string, { before, after }: Part, keyOf: (word: string) => string): string {
  const [own, old, next] = [wordsOf(source), wordsOf(before), wordsOf(after)];
  const inOwn = counterparts(old.map(keyOf), own.map(keyOf));
  const inNext = counterparts(old, next);
  let text = "";
  let [ownDone, oldDone, nextDone] = [0, 0, 0];
  for (let index = 0; index <= old.length; index++) {
    const [ownAt, nextAt] = [inOwn[index] ?? own.length, inNext[index] ?? next.length];
    if (ownAt < 0 || nextAt < 0) continue;
    const [kept, was, is] = [
      own.slice(ownDone, ownAt),
      old.slice(oldDone, index),
      next.slice(nextDone, nextAt),
    ];
    text += rewritten(kept.join(""), was.join(""), is.join(""), index === old.length);
    text += own[ownAt] ?? "";
    [ownDone, oldDone, nextDone] = [ownAt + 1, index + 1, nextAt + 1];
  }
  return text;
}

const anySpace = (word: string): string => (/^\s/.test(word) ? " " : word);

/** From the way that keeps most of the source to the one that keeps none. */
const ways: ((source: string, part: Part) => string)[] = [
  (source, part) => merge(source, part, (word) => (word === "_" ? "*" : anySpace(word))),
  (source, part) => merge(source, part, anySpace),
  (_source, part) => part.after,
];

/** The items or rows that differ, or else the whole block. */
function changedParts(block: Block, old: Node, next: Node, eol: string): Part[] {
  const write = (node: Node): string => withEndings(serializeBlock(node), eol);
  if (!isList(block) && block.type !== "table") {
    return [{ start: 0, end: block.source.length, before: write(old), after: write(next) }];
  }
  const writeChild = (parent: Node, index: number): string => {
    const text = write(parent.copy(Fragment.from(parent.child(index))));
    return isList(block) ? text : (text.split(eol).findLast((_line, number) => number !== 1) ?? "");
  };
  const members = membersOf(block).list.filter(({ parent }) => !parent);
  return members.flatMap(({ start, end }, index) =>
    old.child(index).eq(next.child(index))
      ? []
      : { start, end, before: writeChild(old, index), after: writeChild(next, index) },
  );
}

/**
 * The small changes to a block's source after which it parses as `next`, where it now parses as `old`. The two may
 * differ only in their inline content. Undefined if Markdown cannot say `next`.
 */
export function writeBack(
  block: Block,
  old: Node,
  next: Node,
  { definitions, eol }: { definitions: LinkDefinitions | undefined; eol: string },
): Range[] | undefined {
  const parts = changedParts(block, old, next, eol);
  if (old.eq(next)) return [{ start: 0, end: 0, text: "" }];
  const wanted = serializeBlock(next);
  for (const way of ways) {
    let [source, done] = ["", 0];
    const ranges = parts.map((part) => {
      const own = block.source.slice(part.start, part.end);
      const text = way(own, part);
      source += block.source.slice(done, part.start) + text;
      done = part.end;
      const { head, tail } = sharedEnds(own, text);
      return { start: part.start + head, end: part.end - tail, text: text.slice(head, text.length - tail) };
    });
    source += block.source.slice(done);
    if (serializeBlock(parseBlock({ type: block.type, source }, definitions)) === wanted) return ranges;
  }
  return undefined;
}
