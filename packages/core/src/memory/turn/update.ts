import type { MemoryTurn } from "../../api/memory.ts";
import { messageKey } from "../../conversations/index.ts";
import { type Contents, renderAttachment } from "../render/block.ts";
import { sortExcerpts, sortLines, writeLine } from "../render/lines.ts";
import type { Style } from "../render/style.ts";
import type { MemoryNote } from "../rows.ts";
import type { Candidates } from "../select/candidates.ts";
import { Packing } from "../select/packing.ts";
import type { Entry } from "./entries.ts";

/** What the prompt holds before this turn. */
export interface PromptSoFar {
  path: readonly Entry[];
  turn: MemoryTurn;
  /** The index of this turn's message. */
  message: number;
  /** The provider keeps it, so no later freeze can take any of it back. */
  isKept?: boolean;
}

const recalledPerTurn = 10;
/** The most of the budget that what a message calls to mind takes on one turn. */
const recallShare = 1 / 4;
/** Over how many turns the room for attachments is spread, since a new freeze costs the provider's cache. */
const turnsPerFreeze = 80;

/** For how many turns' matches a block leaves room, where the provider keeps the history. */
const reservedTurns = 12;

/** The tokens that a block leaves for later turns, if those are to stay within the same budget. */
export function measureReserve(style: Style, typical: readonly MemoryNote[]): number {
  const attachments = typical
    .slice(0, reservedTurns)
    .map((note) =>
      renderAttachment(style, { lines: [writeLine(style, note)], excerpts: [] }, [], "<memory-update>"),
    );
  return Math.min(style.measure(attachments.join("\n")), style.budget / 2);
}

/** The tokens that recall may take now: for a close match, and for the rest, of which early turns get more. */
function measureAllowance(
  { budget, measure }: Style,
  { turn, message, isKept }: PromptSoFar,
): { close: number; rationed: number } {
  const frozen = turn.attachments.find(({ message }) => message === turn.frozenAt);
  const room = (isKept ? budget : 2 * budget) - measure(turn.system) - measure(frozen?.text ?? "");
  const spent = turn.attachments.reduce(
    (sum, attached) => sum + (attached === frozen ? 0 : measure(attached.text)),
    0,
  );
  const earned = room * Math.sqrt((message - turn.frozenAt) / turnsPerFreeze);
  const most = budget * recallShare;
  return {
    close: isKept ? Math.min((room - spent) / 2, most) : most,
    rationed: Math.max(0, Math.min(earned - spent, most)),
  };
}

/**
 * Every write since the last entry and every memory whose deletion was refused, then what the message calls to mind
 * that the prompt lacks. Gives undefined if the writes alone pass the budget.
 */
export function chooseUpdate(style: Style, candidates: Candidates, soFar: PromptSoFar): Contents | undefined {
  const { survey, relevant, today } = candidates;
  const { path } = soFar;
  const since = path.at(-1)?.seq ?? 0;
  const shown = new Map(
    path.flatMap((entry) => entry.memories.map(({ id, version }) => [id, version] as const)),
  );
  const withheld = new Set(path.flatMap((entry) => entry.withheld));
  const written = [survey.pinned, ...survey.standing, survey.newest]
    .flat()
    .filter((note) => (note.seq > since || withheld.has(note.id)) && shown.get(note.id) !== note.version);
  const packing = new Packing(style, style.budget);
  if (since < survey.coversAfter || !packing.fill(written)) return undefined;

  const allowance = measureAllowance(style, soFar);
  const limit = packing.used + allowance.rationed;
  const quoted = new Set(path.flatMap((entry) => entry.excerpts.map(({ key }) => JSON.stringify(key))));
  const excerpts = candidates.excerpts.filter(
    ({ message }) => !quoted.has(JSON.stringify(messageKey(message))),
  );
  const unseen = (count: number) => relevant.slice(0, count).filter(({ id }) => !shown.has(id));
  // The best memory comes whatever is left.
  packing.fill(unseen(1));
  packing.quote(excerpts.filter(({ isClose }) => isClose).slice(0, 1), packing.used + allowance.close);
  packing.fill(unseen(recalledPerTurn), limit);
  packing.quote(excerpts, limit);

  const isNewDay = !path[0]?.frame?.bare && path.findLast((entry) => entry.today)?.today !== today;
  const lines = sortLines(packing.lines.values());
  return { lines, excerpts: sortExcerpts(packing.excerpts), today: isNewDay ? today : undefined };
}
