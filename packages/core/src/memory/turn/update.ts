import type { MemoryTurn } from "../../api/memory.ts";
import { messageKey } from "../../conversations/index.ts";
import type { Contents } from "../render/block.ts";
import { sortExcerpts, sortLines } from "../render/lines.ts";
import type { Style } from "../render/style.ts";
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
  isHeld?: boolean;
}

export type Update = { kind: "fits"; contents: Contents } | { kind: "tooManyWrites" };

const recalledPerTurn = 10;
/** The most of the budget that what a message calls to mind takes on one turn. */
const recallShare = 1 / 4;
/** Over how many turns the room for attachments is spread, since a new freeze costs the provider's cache. */
const turnsPerFreeze = 80;

/** The tokens that recall may take now. Early turns get more, as most conversations are short. */
function allowance({ budget, measure }: Style, { turn, message, isHeld }: PromptSoFar): number {
  const frozen = turn.attachments.find(({ message }) => message === turn.frozenAt);
  const room = (isHeld ? budget : 2 * budget) - measure(turn.system) - measure(frozen?.text ?? "");
  const spent = turn.attachments.reduce(
    (sum, attached) => sum + (attached === frozen ? 0 : measure(attached.text)),
    0,
  );
  const earned = room * Math.sqrt((message - turn.frozenAt) / turnsPerFreeze);
  return Math.max(0, Math.min(earned - spent, budget * recallShare));
}

/** Every write since the last entry and every memory whose deletion was refused, then what the message calls to mind that the prompt lacks. */
export function chooseUpdate(style: Style, candidates: Candidates, soFar: PromptSoFar): Update {
  const { survey, relevant, today } = candidates;
  const { path } = soFar;
  const since = path.at(-1)?.seq ?? 0;
  const shown = new Map(
    path.flatMap((entry) => entry.memories.map(({ id, version }) => [id, version] as const)),
  );
  const withheld = new Set(path.flatMap((entry) => entry.withheld));
  const written = [...survey.pinned, ...survey.keyed, ...survey.newest].filter(
    (note) => (note.seq > since || withheld.has(note.id)) && shown.get(note.id) !== note.version,
  );
  const packing = new Packing(style, style.budget);
  if (since < survey.coversAfter || !packing.fill(written)) return { kind: "tooManyWrites" };

  const limit = packing.used + allowance(style, soFar);
  const quoted = new Set(path.flatMap((entry) => entry.excerpts.map(({ key }) => JSON.stringify(key))));
  const excerpts = candidates.excerpts.filter(
    ({ message }) => !quoted.has(JSON.stringify(messageKey(message))),
  );
  const unseen = (count: number) => relevant.slice(0, count).filter(({ id }) => !shown.has(id));
  // The best memory, and an excerpt that is plainly what the user asks about, come whatever is left.
  packing.fill(unseen(1));
  packing.quote(
    excerpts.filter(({ isClose }) => isClose).slice(0, 1),
    packing.used + style.budget * recallShare,
  );
  packing.fill(unseen(recalledPerTurn), limit);
  packing.quote(excerpts, limit);

  const isNewDay = !path[0]?.frame?.bare && path.findLast((entry) => entry.today)?.today !== today;
  const lines = sortLines(packing.lines.values());
  return {
    kind: "fits",
    contents: { lines, excerpts: sortExcerpts(packing.excerpts), today: isNewDay ? today : undefined },
  };
}
