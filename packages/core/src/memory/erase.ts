import { eraseConversations } from "../conversations/index.ts";
import type { InfoRow } from "../documents/rows.ts";
import type { Transaction } from "../kernel/transaction.ts";
import { muteSources } from "./sources.ts";
import type { Entry } from "./turn/entries.ts";

/** Call it in the transaction that purges `rows`. A conversation that was shown one of them is frozen anew. */
export async function forgetMemories(transaction: Transaction, rows: readonly InfoRow[]): Promise<void> {
  const ids = new Set(rows.filter((row) => row.type === "memory").map((row) => row.id));
  if (ids.size === 0) return;
  const [only] = ids;
  const contains = ids.size === 1 ? { column: "entry", text: `"id":${JSON.stringify(only)}` } : undefined;
  // Handles of other scopes may have seen it too, so every scope's entries are looked through.
  const [[entries]] = await Promise.all([
    transaction.read([{ table: "promptEntries", prefix: [], contains }]),
    muteSources(transaction, rows),
  ]);
  const naming = entries.filter(({ entry }) =>
    (JSON.parse(entry) as Entry).memories.some(({ id }) => ids.has(id)),
  );
  transaction.delete(
    "promptEntries",
    naming.map(({ scope, conversation, id }) => [scope, conversation, id]),
  );
}

/** Erases what memory and conversations keep for a scope, besides the memories themselves and the index. */
export function eraseMemoryScope(transaction: Transaction, scope: string): void {
  transaction.delete("promptEntries", [[scope]]);
  eraseConversations(transaction, scope);
}
