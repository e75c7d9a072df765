import type { SearchType } from "../../api/search.ts";
import { noScope, visibleScopes } from "../../kernel/access.ts";
import type { Handle } from "../../kernel/handle.ts";
import type { Snapshot, Transaction } from "../../kernel/transaction.ts";
import type { Row } from "../../storage/tables.ts";
import type { Notes, ReadNotes, Source } from "../source.ts";

/** Raise it with any change to terms, postings or sketches. Each shelf is then built anew when it is next searched. */
const indexVersion = 8;

/** The index of one source in one scope. */
export interface Shelf<Row = unknown> {
  name: string;
  source: Source<Row>;
  scope: string;
}

export type ShelfState = Row<"searchShelves">;
export type PassageRow = Row<"searchPassages">;

export function shelfName(type: SearchType, scope: string): string {
  return type.charAt(0) + scope;
}

export function toShelf<Row>(source: Source<Row>, scope: string): Shelf<Row> {
  return { name: shelfName(source.type, scope), source, scope };
}

export function visibleShelves<Row>(handle: Handle, source: Source<Row>): Shelf<Row>[] {
  const scopes = source.type === "document" ? [noScope] : new Set(visibleScopes(handle));
  return Array.from(scopes, (scope) => toShelf(source, scope));
}

export const stateQuery = (shelf: string) => ({ table: "searchShelves", prefix: [shelf] }) as const;

/** The state to go on from: an empty one, unless the shelf is stored and of this version. */
export function usableState(shelf: string, stored: ShelfState | undefined): ShelfState {
  if (stored?.version === indexVersion) return stored;
  return {
    shelf,
    version: indexVersion,
    revision: 0,
    cursors: "[]",
    passageCount: 0,
    nextSlot: 0,
    sketchStamps: "[]",
  };
}

export function deleteShelf(transaction: Transaction, shelf: string): void {
  const tables = ["Shelves", "Passages", "Postings", "Notes", "Vectors", "Sketches"] as const;
  for (const table of tables) transaction.delete(`search${table}`, [[shelf]]);
}

/** Reads the state of a shelf that is to change. The commit is stale if another changes the shelf first. */
export async function openShelf(transaction: Transaction, shelf: string): Promise<ShelfState> {
  const [[stored]] = await transaction.read([stateQuery(shelf)]);
  if (stored) transaction.restsOnRow("searchShelves", [shelf], { revision: stored.revision });
  else transaction.restsOn({ range: stateQuery(shelf), exists: false });
  if (stored && stored.version !== indexVersion) deleteShelf(transaction, shelf);
  return usableState(shelf, stored);
}

/** Random, so that it does not come round again after the shelf is erased. */
export const newStamp = (): number => 1 + Math.floor(Math.random() * 2 ** 48);

export function saveShelf(transaction: Transaction, state: ShelfState): void {
  transaction.put("searchShelves", [{ ...state, revision: newStamp() }]);
}

/** Reads a shelf's notes, with the `newer` ones in their place. */
export function notesReader(snapshot: Snapshot, shelf: string, newer?: Notes): ReadNotes {
  return async (owners) => {
    const keys = owners.map((owner) => [shelf, owner]);
    const [rows] = keys.length > 0 ? await snapshot.read([{ table: "searchNotes", keys }]) : [[]];
    return new Map([...rows.map(({ owner, note }) => [owner, note] as const), ...(newer ?? [])]);
  };
}
