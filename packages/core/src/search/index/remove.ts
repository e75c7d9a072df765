import type { SearchType } from "../../api/search.ts";
import { groupBy } from "../../common/group-by.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { readInParts } from "../read-in-parts.ts";
import { cursorsWithout } from "./changes.ts";
import { ShelfDraft } from "./draft.ts";
import { deleteShelf, openShelf, shelfName } from "./shelf.ts";
import { readPassages, writeDraft } from "./update.ts";

/** Up to this many owners are read one by one and in parts, since one may have a great many passages. */
const fewOwners = 4;

/** A document, a memory, or a conversation by its session's id. */
export interface Erased {
  type: string;
  scope: string;
  id: string;
}

/** Takes owners out of the index, in the commit that erases them. That commit is stale if the index changes first. */
export async function removeFromIndex(transaction: Transaction, erased: readonly Erased[]): Promise<void> {
  for (const [shelf, list] of groupBy(erased, ({ type, scope }) => shelfName(type as SearchType, scope))) {
    const state = await openShelf(transaction, shelf);
    if (state.revision === 0) continue;
    const owners = list.map(({ id }) => id);
    const draft = new ShelfDraft({ ...state, cursors: cursorsWithout(state, new Set(owners)) });
    const keys = owners.map((owner) => [owner]);
    if (owners.length > fewOwners) await draft.remove(await readPassages(transaction, state, keys));
    else {
      for (const owner of owners) {
        const range = { table: "searchPassages", index: "owner", prefix: [shelf, owner] } as const;
        for await (const rows of readInParts(transaction, range)) await draft.remove(rows);
      }
    }
    await writeDraft(transaction, state, draft);
    transaction.delete(
      "searchNotes",
      owners.map((owner) => [shelf, owner]),
    );
  }
}

/** Takes a scope's memories and conversations out of the index, at a cost that does not follow their number. */
export function removeScopeFromIndex(transaction: Transaction, scope: string): void {
  for (const type of ["memory", "conversation"] as const) deleteShelf(transaction, shelfName(type, scope));
}
