import type { Memory } from "../api/memory.ts";
import { contextInput, rememberInput, reviewInput, turnInput } from "../api/memory.ts";
import { origin, parseInput } from "../api/values.ts";
import { type InfoRow, parseId } from "../documents/rows.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Transaction } from "../kernel/transaction.ts";
import { memoryContext } from "./context.ts";
import { dropTally } from "./count.ts";
import { rememberIn } from "./remember.ts";
import { reviewMemory } from "./review.ts";
import { forgetInSessions } from "./sessions.ts";
import { memoryTurn } from "./turn.ts";

export { rememberIn };

export function createMemory(handle: Handle): Memory {
  return {
    async remember(input, author = {}) {
      const memory = parseInput(rememberInput, input, "input");
      const by = parseInput(origin, author, "origin");
      return handle.write((transaction) => rememberIn(handle, transaction, memory, by));
    },
    review: async (id, input = {}) =>
      reviewMemory(handle, parseId(id), parseInput(reviewInput, input, "input")),
    context: async (input = {}) => memoryContext(handle, parseInput(contextInput, input, "input")),
    turn: async (input) => memoryTurn(handle, parseInput(turnInput, input, "input")),
  };
}

/** Call it in the transaction that purges `rows`. */
export async function forgetMemories(transaction: Transaction, rows: readonly InfoRow[]): Promise<void> {
  for (const { id } of rows.filter((row) => row.type === "memory")) {
    await forgetInSessions(transaction, id);
    dropTally(transaction);
  }
}
