import type { Proposal } from "../api/proposals.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { describeOutcome } from "../proposals/outcome.ts";
import { present } from "../proposals/present.ts";
import { inert } from "./lines.ts";
import type { Style } from "./packing.ts";

/** What a conversation may still need to hear about its proposals. */
export interface Owed {
  sessionId: string | undefined;
  /** Decisions up to this sequence number have been given. */
  told: number;
  /** Proposals whose outcome a tool result gave. */
  settled: ReadonlySet<string>;
  /** Outcomes that were given once, in a part of the prompt that has gone since. Oldest first. */
  lost: readonly string[];
}

const mostPerTurn = 20;

function outcomeLine(proposal: Proposal): string {
  const { id, action, documentId, status } = proposal;
  return inert(
    `[proposal ${id}: ${action} ${JSON.stringify(documentId)}, ${status}] ${describeOutcome(proposal)}`,
  );
}

/** One line for each proposal that still exists, by id. */
export async function outcomeLines(snapshot: Snapshot, ids: readonly string[]): Promise<Map<string, string>> {
  if (ids.length === 0) return new Map();
  const rows = await snapshot.rows({ table: "proposals", keys: [...new Set(ids)].map((id) => [id]) });
  const proposals = await present(snapshot, rows);
  return new Map(proposals.map((proposal) => [proposal.id, outcomeLine(proposal)]));
}

/** The outcomes for this turn, within half the budget. New ones that do not fit wait for the next turn. */
export async function outcomesDue(
  snapshot: Snapshot,
  { budget, countTokens }: Style,
  { sessionId, told, settled, lost }: Owed,
): Promise<{ outcomes: string[]; told: number }> {
  if (sessionId === undefined) return { outcomes: [], told };
  const decided = await snapshot.rows({
    table: "proposals",
    index: "decided",
    prefix: [sessionId],
    from: told + 1,
    columns: ["id", "decidedSeq"],
  });
  const untold = decided.filter(({ id }) => !settled.has(id));
  const news = untold.slice(0, mostPerTurn).map(({ id }) => id);
  const repeats = lost.filter((id) => !settled.has(id) && !news.includes(id)).slice(-mostPerTurn);
  const lines = await outcomeLines(snapshot, [...news, ...repeats]);

  let room = budget / 2;
  const fits = (id: string): boolean => {
    room -= countTokens(`${lines.get(id) ?? ""}\n`);
    return room >= 0 && lines.has(id);
  };
  // The first is given whatever it costs, or it would hold up the rest for good.
  const given = news.filter((id, index) => fits(id) || index === 0);
  const waiting = untold[given.length]?.decidedSeq;
  return {
    outcomes: [...repeats.toReversed().filter(fits).reverse(), ...given],
    told: waiting ? waiting - 1 : (decided.at(-1)?.decidedSeq ?? told),
  };
}
