import type { ContextInput } from "../../api/memory.ts";
import type { Handle } from "../../kernel/handle.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import type { Row } from "../../storage/tables.ts";
import type { Style } from "../render/style.ts";
import type { MemoryNote } from "../rows.ts";
import { restatesMemory } from "../sources.ts";
import { factWords } from "../words.ts";
import { packAll } from "./packing.ts";
import { type Recalled, recallExcerpts, startMemoryRanking } from "./rank.ts";
import { type Survey, startSurvey } from "./survey.ts";

/** All that a block or an update is chosen from. */
export interface Candidates {
  survey: Survey;
  /** The memories that match the user's message, best first. It may be empty if all memories fit the budget. */
  relevant: MemoryNote[];
  /** From other conversations, best first. */
  excerpts: Recalled[];
  mayRecall(message: Row<"messages">): boolean;
  today?: string;
}

/** About as many hits are asked for as a block has lines. */
const tokensPerHit = 35;
const fewestHits = 20;
const mostHits = 1000;

/** Three round trips. A user with a few memories, which all fit, costs no embedding for them. */
export async function readCandidates(
  handle: Handle,
  snapshot: Snapshot,
  style: Style,
  request: ContextInput & { today?: string },
): Promise<Candidates> {
  const { query = "", timeZone, today } = request;
  const readRanked = async (): Promise<Pick<Candidates, "survey" | "relevant">> => {
    const [started, best] = await Promise.all([
      startSurvey(handle, snapshot, style),
      startMemoryRanking(handle, query, timeZone),
    ]);
    const surveying = started.finish();
    const allFit = started.hasAll && packAll(style, await surveying, today);
    const limit = Math.min(Math.max(Math.ceil(style.budget / tokensPerHit), fewestHits), mostHits);
    const [survey, hits] = await Promise.all([surveying, allFit ? [] : best(limit)]);
    return { survey, relevant: hits.filter(survey.isCurrent) };
  };
  const [memories, excerpts] = await Promise.all([
    readRanked(),
    request.recall === false ? [] : recallExcerpts(handle, query, style.budget, request),
  ]);
  return { ...memories, excerpts, today, mayRecall: (message) => !message.muted };
}

/** The candidates as if these memories had been deleted. */
export function withoutMemories(candidates: Candidates, forgotten: readonly MemoryNote[]): Candidates {
  const gone = forgotten.filter(candidates.survey.isCurrent);
  if (gone.length === 0) return candidates;
  const isCurrent = (note: MemoryNote): boolean =>
    candidates.survey.isCurrent(note) && !gone.some(({ id }) => id === note.id);
  const mayRecall = (message: Row<"messages">): boolean =>
    candidates.mayRecall(message) &&
    !gone.some((note) => restatesMemory(factWords(note.text ?? ""), factWords(message.text)));
  const { total, pinned, standing, newest } = candidates.survey;
  return {
    ...candidates,
    survey: {
      ...candidates.survey,
      isCurrent,
      total: total - gone.length,
      pinned: pinned.filter(isCurrent),
      standing: standing.map((notes) => notes.filter(isCurrent)),
      newest: newest.filter(isCurrent),
    },
    relevant: candidates.relevant.filter(isCurrent),
    excerpts: candidates.excerpts.filter(({ message }) => mayRecall(message)),
    mayRecall,
  };
}
