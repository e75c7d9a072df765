import type { DocumentType } from "../../api/values.ts";
import type { ChunkRow } from "../../documents/body/chunk.ts";
import { groupBy } from "../../group-by.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Key } from "../../storage/contract.ts";
import { type Row, tables } from "../../storage/tables.ts";

export type PassageRow = Row<"searchPassages">;
export type IndexState = Row<"searchState">;

/** Where a passage is in its document. */
export const placeColumns = ["type", "slot", "documentId", "position", "nodeId", "part"] as const;
export type Place = Pick<PassageRow, (typeof placeColumns)[number]>;

export function stateOf(states: readonly IndexState[], type: DocumentType): IndexState {
  return states.find((state) => state.type === type) ?? { type, seq: 0, passageCount: 0, nextSlot: 0 };
}

function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** Each document's chunks, in order. */
export function chunksByDocument(chunks: readonly ChunkRow[]): Map<string, ChunkRow[]> {
  return groupBy(
    chunks.toSorted((a, b) => compareText(a.position, b.position)),
    (chunk) => chunk.documentId,
  );
}

export function textOf(chunks: readonly ChunkRow[] = []): string {
  return chunks.map((chunk) => chunk.text).join("");
}

/** Stores pages of packed records, and deletes those that are now empty. */
export function writePages<Name extends "searchPostings" | "searchSessions" | "searchVectors">(
  transaction: Transaction,
  table: Name,
  pages: readonly (Row<Name> & { entries: Uint8Array })[],
): void {
  const keyOf = (page: Row<Name>): Key =>
    tables[table].key.map((column) => page[column as keyof Row<Name>] as string | number);
  transaction.delete(table, pages.filter((page) => page.entries.length === 0).map(keyOf));
  transaction.put(
    table,
    pages.filter((page) => page.entries.length > 0),
  );
}
