import { type InfoRow, parseId } from "../documents/rows.ts";
import { origin, parseInput, rememberInput } from "../inputs.ts";
import type { Scope } from "../scope.ts";
import type { Transaction } from "../transaction.ts";
import { memoryContext } from "./context.ts";
import { dropTally } from "./count.ts";
import { contextInput, reviewInput, turnInput } from "./inputs.ts";
import { rememberIn } from "./remember.ts";
import { reviewMemory } from "./review.ts";
import { forgetInSessions } from "./sessions.ts";
import { memoryTurn } from "./turn.ts";
import type { Memory } from "./types.ts";

export { rememberIn };

export function createMemory(scope: Scope): Memory {
  return {
    async remember(input, author = {}) {
      const memory = parseInput(rememberInput, input, "input");
      const by = parseInput(origin, author, "origin");
      return scope.write((transaction) => rememberIn(scope, transaction, memory, by));
    },
    review: async (id, input = {}) =>
      reviewMemory(scope, parseId(id), parseInput(reviewInput, input, "input")),
    context: async (input = {}) => memoryContext(scope, parseInput(contextInput, input, "input")),
    turn: async (input) => memoryTurn(scope, parseInput(turnInput, input, "input")),
  };
}

/** Call it in the transaction that purges `rows`. */
export async function forgetMemories(transaction: Transaction, rows: readonly InfoRow[]): Promise<void> {
  for (const { id } of rows.filter((row) => row.type === "memory")) {
    await forgetInSessions(transaction, id);
    dropTally(transaction);
  }
}
