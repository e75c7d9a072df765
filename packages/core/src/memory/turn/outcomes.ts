import type { TurnInput } from "../../api/memory.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import type { Style } from "../render/style.ts";

/** What became of a proposal, as a line for the model. `decidedSeq` is 0 while nothing of it is decided. */
export interface OutcomeLine {
  id: string;
  decidedSeq: number;
  line: string;
}

/** What a turn needs to know of proposals, which are a feature above this one. Lines come oldest decision first. */
export interface ProposalOutcomes {
  /** The first few of a session's decisions after a sequence number. */
  readSince(snapshot: Snapshot, sessionId: string, seq: number): Promise<OutcomeLine[]>;
  readByIds(snapshot: Snapshot, ids: readonly string[]): Promise<OutcomeLine[]>;
  /** The ids of the memories that a session has asked to delete, while that waits for consent. */
  readPendingDeletions(snapshot: Snapshot, sessionId: string): Promise<string[]>;
}

/** What a conversation may need to hear of its proposals. */
export interface ProposalNews {
  /** Decisions that have not been given, by an attachment or by a tool result. Oldest first. */
  untold: OutcomeLine[];
  /** Decisions that were given, on proposals that a tool result in the prompt still calls pending. */
  repeats: OutcomeLine[];
  /** Every decision up to this sequence number is in `untold`, or needs no telling. */
  upTo: number;
}

const mostRepeats = 20;

/** `told` is the sequence number up to which decisions have been given. */
export async function readProposalNews(
  snapshot: Snapshot,
  outcomes: ProposalOutcomes,
  { sessionId, proposals = [] }: TurnInput,
  told: number,
): Promise<ProposalNews> {
  const settled = new Set(proposals.filter(({ status }) => status !== "pending").map(({ id }) => id));
  const ids = proposals.map(({ id }) => id).filter((id) => !settled.has(id));
  const [decided, mentioned] = await Promise.all([
    sessionId === undefined ? [] : outcomes.readSince(snapshot, sessionId, told),
    outcomes.readByIds(snapshot, ids.slice(-mostRepeats)),
  ]);
  return {
    untold: decided.filter(({ id }) => !settled.has(id)),
    repeats: mentioned.filter(
      ({ decidedSeq }) => decidedSeq > 0 && (decidedSeq <= told || sessionId === undefined),
    ),
    upTo: decided.at(-1)?.decidedSeq ?? told,
  };
}

/**
 * The outcomes for this turn, within half the budget. New ones that do not fit wait for the next turn.
 * A freeze drops the attachments before it, so it gives earlier decisions again.
 */
export function chooseOutcomes(
  { budget, measure }: Style,
  { untold, repeats, upTo }: ProposalNews,
  isFreeze: boolean,
): { given: OutcomeLine[]; told: number } {
  let room = budget / 2;
  const fits = ({ line }: OutcomeLine): boolean => {
    room -= measure(`${line}\n`);
    return room >= 0;
  };
  // The first commit's are given whatever they cost, or they would hold up the rest for good.
  const waiting = untold.find((decision) => !fits(decision) && decision.decidedSeq !== untold[0]?.decidedSeq);
  const told = waiting ? waiting.decidedSeq - 1 : upTo;
  const again = isFreeze ? repeats.toReversed().filter(fits).reverse() : [];
  return { given: [...again, ...untold.filter(({ decidedSeq }) => decidedSeq <= told)], told };
}
