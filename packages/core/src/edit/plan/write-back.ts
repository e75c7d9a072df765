import type { Node } from "prosemirror-model";
import { findCounterparts, sharedEnds, splitWords } from "../../diff/index.ts";
import type { Block } from "../../markdown/block.ts";
import type { LinkDefinitions } from "../../markdown/dialect.ts";
import { withEndings } from "../../markdown/whitespace.ts";
import { parseBlock } from "../../prosemirror/parse.ts";
import { serializeBlock } from "../../prosemirror/serialize.ts";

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
function merge(source: string, before: string, after: string, keyOf: (word: string) => string): string {
  const [own, old, next] = [splitWords(source), splitWords(before), splitWords(after)];
  const inOwn = findCounterparts(own.map(keyOf), old.map(keyOf));
  const inNext = findCounterparts(next, old);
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

/**
 * The source, changed as little as it can be so that it parses as `next`, where it now parses as `old`. The two may
 * differ only in their inline content. Undefined if Markdown cannot say `next`.
 */
export function writeBack(
  { type, source }: Pick<Block, "type" | "source">,
  old: Node,
  next: Node,
  { definitions, eol }: { definitions: LinkDefinitions; eol: string },
): string | undefined {
  const wanted = serializeBlock(next);
  const [before, after] = [withEndings(serializeBlock(old), eol), withEndings(wanted, eol)];
  const ways = [
    () => merge(source, before, after, (word) => (word === "_" ? "*" : anySpace(word))),
    () => merge(source, before, after, anySpace),
    () => after,
  ];
  for (const way of ways) {
    const written = way();
    if (serializeBlock(parseBlock({ type, source: written }, definitions)) === wanted) return written;
  }
  return undefined;
}
