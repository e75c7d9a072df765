import { AgentDocsError } from "../../api/errors.ts";
import { sharedEnds } from "../../diff/index.ts";
import { joinBlocks } from "../../markdown/block.ts";
import { isBreak, lineBreak, literalPattern, withEndings } from "../../markdown/whitespace.ts";
import { likenessTo } from "../apply/pair-nodes.ts";
import { findInnerNodeAround, lastAtOrBefore } from "../nodes/inner-nodes.ts";
import { locateBlock, type NodeLocation, refAt, requireNode, textAt } from "../nodes/locate.ts";
import { endingAt } from "../reader.ts";
import type { BlockReader } from "../types.ts";
import type { Replacement, ReplaceText } from "./planned-change.ts";
import { VisibleFinder } from "./visible.ts";

const listedRefs = 20;

/** The smallest node that holds the range, or the block in which it starts. */
export function locateReplacement(reader: BlockReader, { index, start, end }: Replacement): NodeLocation {
  const block = reader.at(index);
  const innerNode = findInnerNodeAround(block, start, end);
  return { id: (innerNode ?? block).id, index, block, innerNode };
}

/** The ranges of `text` that read `find`, whatever line endings either has. */
export function findRanges(text: string, find: string): [start: number, end: number][] {
  const ranges: [number, number][] = [];
  if (lineBreak.test(find)) {
    const pattern = new RegExp(
      find.split(lineBreak).map(literalPattern).join("(?:\\r\\n|\\r(?!\\n)|\\n)"),
      "g",
    );
    for (const match of text.matchAll(pattern)) ranges.push([match.index, match.index + match[0].length]);
  } else {
    for (let at = text.indexOf(find); at >= 0; at = text.indexOf(find, at + find.length))
      ranges.push([at, at + find.length]);
  }
  return ranges;
}

/** Finds the text of `replaceText` edits in one version of a document. */
export class Finder {
  readonly #reader: BlockReader;
  readonly #visible: VisibleFinder;
  #whole: { text: string; blocks: { start: number }[] } | undefined;

  constructor(reader: BlockReader, _limits: unknown) {
    this.#reader = reader;
    this.#visible = new VisibleFinder(reader);
  }

  /** Throws `no_match`, or `ambiguous_match` for several matches without `all`. */
  find(edit: ReplaceText): Replacement[] {
    const reader = this.#reader;
    if (edit.find === "")
      throw new AgentDocsError("invalid_input", "The text to find is empty. Quote the text to replace.");
    const scope = edit.ref === undefined ? undefined : requireNode(reader, edit.ref);
    let found = scope
      ? this.#inNode(scope, edit)
      : lineBreak.test(edit.find)
        ? this.#acrossBlocks(edit)
        : this.#inBlocks(edit);
    if (found.length === 0) found = this.#visible.find(edit, scope);
    if (found.length === 0) throw noMatch(reader, edit.find, scope);
    const count = found.reduce((sum, replacement) => sum + replacement.count, 0);
    if (count > 1 && !edit.all) throw ambiguous(reader, edit.find, found, count);
    return found;
  }

  #textFor(index: number, content: string): string {
    const eol = lineBreak.test(content) ? endingAt(this.#reader, index) : undefined;
    return eol === undefined ? content : withEndings(content, eol);
  }

  #inNode(place: NodeLocation, { find, content }: ReplaceText): Replacement[] {
    const { index, innerNode } = place;
    const [offset, text] = [innerNode?.start ?? 0, this.#textFor(index, content)];
    return findRanges(textAt(place), find).map(([start, end]) => ({
      index,
      last: index,
      start: offset + start,
      end: offset + end,
      text,
      count: 1,
    }));
  }

  #inBlocks(edit: ReplaceText): Replacement[] {
    return this.#reader
      .indexesContaining(edit.find)
      .flatMap((index) => this.#inNode(locateBlock(this.#reader, index), edit));
  }

  #acrossBlocks({ find, content }: ReplaceText): Replacement[] {
    if (!this.#whole) {
      let end = 0;
      const all = this.#reader.all();
      const blocks = all.map(({ source, gap }) => {
        const start = end;
        end += source.length + gap.length;
        return { start };
      });
      this.#whole = { text: joinBlocks(all), blocks };
    }
    const { text: whole, blocks } = this.#whole;
    return findRanges(whole, find).map(([from, to]) => {
      const written = this.#textFor(lastAtOrBefore(blocks, from), content);
      // Line breaks at an end of both texts only say where to look. Without them, the match lies in a smaller node.
      const shared = sharedEnds(whole.slice(from, to), written);
      let [head, tail] = [0, 0];
      while (head < shared.head && isBreak(written[head])) head++;
      while (
        head + tail < Math.min(to - from, written.length) &&
        isBreak(written.at(-1 - tail)) &&
        written.at(-1 - tail) === whole[to - 1 - tail]
      )
        tail++;
      const [start, end, text] = [from + head, to - tail, written.slice(head, written.length - tail)];
      const index = lastAtOrBefore(blocks, start);
      // A match that takes away the line break above a block brings that block into the change.
      const endsLine = /^[\r\n]?$/.test(text === "" ? whole.charAt(start - 1) : text.slice(-1));
      const last = Math.max(index, lastAtOrBefore(blocks, endsLine ? end - 1 : end));
      const offset = blocks[index]?.start ?? 0;
      return { index, last, start: start - offset, end: end - offset, text, count: 1 };
    });
  }
}

const quoted = (text: string): string =>
  JSON.stringify(text.length > 200 ? `${text.slice(0, 200).toWellFormed()}…` : text);

function ambiguous(
  reader: BlockReader,
  find: string,
  found: readonly Replacement[],
  count: number,
): AgentDocsError {
  const places = new Map<number, NodeLocation>();
  for (const replacement of found) {
    const place = locateReplacement(reader, replacement);
    if (places.set(place.id, place).size === listedRefs) break;
  }
  const refs = [...places.values()].map(refAt);
  const list =
    refs.map((ref) => `#${ref}`).join(", ") + (refs.length === listedRefs && count > listedRefs ? ", …" : "");
  return new AgentDocsError(
    "ambiguous_match",
    `${quoted(find)} occurs ${count} times, in ${list}. Quote more of the text around it, or pass all: true.`,
    { refs, count },
  );
}

const folded = (text: string): string => text.toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');

/** The line that holds the text in another letter case or with other quotes, or else the one most like it. */
function nearestLine(
  places: readonly NodeLocation[],
  find: string,
): { place: NodeLocation; line: string } | undefined {
  const wanted = folded(find.trim().split(lineBreak)[0] ?? "");
  const likeness = likenessTo(wanted);
  const words = wanted.match(/[\p{L}\p{N}]{1,4}/gu)?.slice(0, 12) ?? [];
  let nearest: { place: NodeLocation; line: string } | undefined;
  let best = 0.3;
  for (const place of places) {
    for (const line of textAt(place).split(lineBreak)) {
      const lowered = folded(line);
      const hits = words.map((word) => lowered.indexOf(word)).filter((at) => at >= 0);
      if (hits.length * 2 < words.length) continue;
      const start = lowered.includes(wanted) ? lowered.indexOf(wanted) : (hits[0] ?? 0);
      const score = likeness(lowered.slice(start, start + wanted.length));
      if (score > best)
        [best, nearest] = [score, { place, line: line.slice(Math.max(start - 40, 0)).toWellFormed() }];
    }
  }
  return nearest;
}

function noMatch(reader: BlockReader, find: string, scope: NodeLocation | undefined): AgentDocsError {
  const nearest = nearestLine(
    scope ? [scope] : reader.all().map((_, index) => locateBlock(reader, index)),
    find,
  );
  const hint = nearest ? ` The nearest text is in node ${nearest.place.id}: ${quoted(nearest.line)}.` : "";
  return new AgentDocsError(
    "no_match",
    `${quoted(find)} is not in ${scope ? `node ${scope.id}` : "the document"}.${hint} Quote the text exactly, in its own letter case, or read the document again.`,
    nearest ? { nodeId: nearest.place.id } : {},
  );
}
