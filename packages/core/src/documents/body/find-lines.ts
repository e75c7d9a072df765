// A storage looks for text in one row at a time. Text of several lines may run from one chunk into the next, or have
// other line endings than the body, so it is looked for in the whole of each body that has its longest line.

import { splitIntoBatches } from "../../common/batches.ts";
import { pace } from "../../common/pace.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import { lineBreak } from "../../markdown/whitespace.ts";
import { exactPattern, readInParts, textCharacter } from "../../search/index.ts";
import type { ChunkRow } from "./chunk.ts";

export interface ChunkMatches {
  chunk: ChunkRow;
  /** Where in the chunk's text each match has its first `textCharacter`, or else its start. */
  offsets: number[];
}

const bodiesPerRead = 8;

function* findInBody(chunks: readonly ChunkRow[], pattern: RegExp): Iterable<ChunkMatches> {
  const body = chunks.map(({ text }) => text).join("");
  const offsets = Array.from(
    body.matchAll(pattern),
    (match) => match.index + Math.max(match[0].search(textCharacter), 0),
  );
  let [start, done] = [0, 0];
  for (const chunk of chunks) {
    const end = start + chunk.text.length;
    const own: number[] = [];
    while ((offsets[done] ?? end) < end) own.push((offsets[done++] as number) - start);
    if (own.length > 0) yield { chunk, offsets: own };
    start = end;
  }
}

/** The chunks in which the text starts, in reading order. `choose` gives those of the documents that are wanted. */
export async function* findLines(
  snapshot: Snapshot,
  text: string,
  choose: (ids: string[]) => Promise<string[]> | string[],
): AsyncIterable<ChunkMatches> {
  const longest = text.split(lineBreak).reduce((best, line) => (line.length > best.length ? line : best));
  const holders = new Set<string>();
  const contains = { column: "text", text: longest };
  for await (const rows of readInParts(snapshot, {
    table: "chunks",
    prefix: [],
    contains,
    columns: ["documentId"],
  }))
    for (const { documentId } of rows) holders.add(documentId);
  const ids = await choose([...holders]);
  const pattern = new RegExp(exactPattern(text), "gu");
  for (const batch of splitIntoBatches(ids, bodiesPerRead)) {
    const ranges = batch.map((id) => ({ table: "chunks", prefix: [id] }) as const);
    for (const chunks of await snapshot.read(ranges)) {
      yield* findInBody(chunks, pattern);
      await pace();
    }
  }
}
