import { characterBoundary } from "../../common/character-boundary.ts";
import { sharedEnds } from "../../diff/index.ts";
import type { Patch } from "../../edit/index.ts";
import { joinBlocks } from "../../markdown/block.ts";
import { measureBlocks } from "../body/chunk.ts";
import type { StoredBody } from "../body/stored-body.ts";

/** Replacements in a text, ascending, with offsets from before any of them. */
export type Delta = [offset: number, length: number, text: string][];

/** A stretch of a body's text that a patch replaces. `offset` is in the old text. */
export interface TextReplacement {
  offset: number;
  before: string;
  after: string;
}

const longestPiece = 16_384;

/** The patch in terms of text. Call it inside `body.run`. */
export function listReplacements(body: StoredBody, patch: Patch): TextReplacement[] {
  const replacements = [{ offset: 0, before: body.lead, after: patch.lead }];
  let chunk = 0;
  let chunkOffset = body.lead.length;
  for (const { index, remove, blocks } of patch.splices) {
    for (const holder = body.findChunk(index); chunk < holder; chunk++)
      chunkOffset += body.layout.chunks[chunk]?.length ?? 0;
    const earlier = index === 0 ? [] : body.blocksIn(chunk).slice(0, index - (body.starts[chunk] ?? 0));
    const removed = Array.from({ length: remove }, (_, count) => body.at(index + count));
    replacements.push({
      offset: chunkOffset + measureBlocks(earlier),
      before: joinBlocks(removed),
      after: joinBlocks(blocks),
    });
  }
  return replacements.filter(({ before, after }) => before !== after).map(trimReplacement);
}

/** Without the ends that stay alike, which in a long list or table are nearly all of it. */
function trimReplacement({ offset, before, after }: TextReplacement): TextReplacement {
  const shared = sharedEnds(before, after);
  const head = Math.min(characterBoundary(before, shared.head), characterBoundary(after, shared.head));
  const end = before.length - shared.tail;
  const tail = /[\udc00-\udfff]/.test(before.charAt(end)) ? Math.max(shared.tail - 1, 0) : shared.tail;
  return {
    offset: offset + head,
    before: before.slice(head, before.length - tail),
    after: after.slice(head, after.length - tail),
  };
}

/** The delta that takes the replacements back. */
export function invertReplacements(replacements: readonly TextReplacement[]): Delta {
  let shift = 0;
  return replacements.map(({ offset, before, after }) => {
    const start = offset + shift;
    shift += after.length - before.length;
    return [start, after.length, before];
  });
}

function cut(text: string): string[] {
  const count = Math.max(1, Math.ceil(text.length / longestPiece));
  const length = Math.ceil(text.length / count);
  return Array.from({ length: count }, (_, index) => text.slice(index * length, (index + 1) * length));
}

/** Applies the deltas in turn. The text is held in pieces, so that each copies only what is near it. */
export function applyDeltas(text: string, deltas: readonly Delta[]): string {
  const pieces = cut(text);
  const lengthAt = (index: number): number => pieces[index]?.length ?? Number.POSITIVE_INFINITY;
  for (const [offset, length, inserted] of deltas.flatMap((delta) => delta.toReversed())) {
    let first = 0;
    let start = offset;
    while (start > lengthAt(first)) start -= lengthAt(first++);
    let last = first;
    let end = start + length;
    while (end > lengthAt(last)) end -= lengthAt(last++);
    const joined = (pieces[first] ?? "").slice(0, start) + inserted + (pieces[last] ?? "").slice(end);
    pieces.splice(first, last - first + 1, ...cut(joined));
  }
  return pieces.join("");
}
