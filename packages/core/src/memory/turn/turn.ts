import type { MemoryTurn, TurnInput } from "../../api/memory.ts";
import { digestText } from "../../common/hash.ts";
import { digestPurpose, messageKey } from "../../conversations/index.ts";
import type { Handle } from "../../kernel/handle.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import type { Contents, Frame } from "../render/block.ts";
import { makeStyle, type Style } from "../render/style.ts";
import { type MemoryNote, readNotes } from "../rows.ts";
import { readCandidates, withoutMemories } from "../select/candidates.ts";
import { chooseBlock } from "../select/choose.ts";
import {
  chainMessages,
  type Entry,
  findGraft,
  findTip,
  nameConversation,
  nextEntryId,
  readEntries,
  readExpiredEntries,
  storeEntry,
  tracePath,
} from "./entries.ts";
import { chooseOutcomes, type ProposalNews, type ProposalOutcomes, readProposalNews } from "./outcomes.ts";
import { addToTurn, emptyTurn, type Replay, replay } from "./replay.ts";
import { chooseUpdate, measureReserve } from "./update.ts";

/** One call of `memory.turn`. */
interface TurnCall {
  handle: Handle;
  snapshot: Snapshot;
  proposals: ProposalOutcomes;
  input: TurnInput;
  style: Style;
  chain: string[];
  conversation: string;
  /** A digest of what shapes the block. */
  settings: string;
}

/** Where this turn is among a conversation's entries. */
interface Position {
  entries: Entry[];
  /** The entries that the prompt holds so far. */
  path: Entry[];
  /** The latest entry that came before, even if its text can no longer be used. */
  previous: Entry | undefined;
  /** The index of this turn's message in the whole conversation. */
  message: number;
}

interface NextTurn {
  turn: MemoryTurn;
  entry: Entry;
}

/** How many of the latest writes a conversation's first block shows, whether they match or not. */
const freshAtFirst = 3;

/** A turn that is asked for again is worked out again, but a later step of it is not. */
async function locate({ snapshot, conversation, chain, settings, input }: TurnCall): Promise<Position> {
  const entries = await readEntries(snapshot, conversation);
  const onChain = findTip(entries, input.continuing ? chain : chain.slice(0, -1), digestPurpose(input.call));
  const isGrafted = input.partial && (!onChain || chain.length === 1) && input.sessionId !== undefined;
  const tip = isGrafted ? findGraft(entries, input.continuing ? undefined : input.after) : onChain;
  return {
    entries,
    path: tip?.settings === settings ? tracePath(entries, tip) : [],
    previous: tip ?? entries.findLast((entry) => entry.hash !== chain.at(-1)),
    message: isGrafted && tip ? tip.message + (input.continuing ? 0 : 1) : chain.length - 1,
  };
}

/** Counts from the first of the messages that the caller gave. */
function forCaller({ chain }: TurnCall, { message }: Position, turn: MemoryTurn): MemoryTurn {
  const skipped = message - (chain.length - 1);
  const attachments = turn.attachments.map(({ message, text }) => ({ message: message - skipped, text }));
  return {
    ...turn,
    frozenAt: turn.frozenAt - skipped,
    attachments: attachments.filter(({ message }) => message >= 0),
  };
}

/** What the prompt holds so far, and what has become of the conversation's proposals. Three round trips at most. */
async function readPast(call: TurnCall): Promise<{ position: Position; past: Replay; news: ProposalNews }> {
  const { snapshot, style, proposals, input } = call;
  const position = await locate(call);
  const [past, news] = await Promise.all([
    replay(snapshot, style, proposals, position.path),
    readProposalNews(snapshot, proposals, input, position.previous?.told ?? 0),
  ]);
  return { position, past, news };
}

/** The memories that the session has asked to delete, while that waits for consent. */
async function readWithheld({ snapshot, proposals, input: { sessionId } }: TurnCall): Promise<MemoryNote[]> {
  if (sessionId === undefined) return [];
  return readNotes(snapshot, await proposals.readPendingDeletions(snapshot, sessionId));
}

/** Extends the prompt so far if that still holds and has room, and otherwise freezes anew. */
async function startTurn(call: TurnCall): Promise<MemoryTurn> {
  const { handle, snapshot, input, style, chain, settings } = call;
  const today = style.day(snapshot.now);
  const [{ position, past, news }, candidates, withheld, expired] = await Promise.all([
    readPast(call),
    readCandidates(handle, snapshot, style, { ...input, query: input.messages.at(-1), today }),
    readWithheld(call),
    readExpiredEntries(snapshot),
  ]);
  const { entries, path, previous, message } = position;
  const current = withoutMemories(candidates, withheld);
  const hash = chain.at(-1) ?? "";

  const add = (before: MemoryTurn, contents: Contents & { frame?: Frame }): NextTurn => {
    const { frame, lines, excerpts } = contents;
    const { given, told } = chooseOutcomes(style, news, frame !== undefined);
    const { turn, digest } = addToTurn(style, before, {
      ...contents,
      message,
      outcomes: given.map(({ line }) => line),
    });
    const entry: Entry = {
      id: nextEntryId(entries),
      parent: frame ? null : (path.at(-1)?.id ?? null),
      message,
      hash,
      after: input.after && digestText(input.after),
      settings,
      budget: style.budget,
      frame,
      seq: current.survey.seq,
      told,
      digest,
      purpose: digestPurpose(input.call),
      withheld: withheld.map(({ id }) => id),
      today: contents.today,
      memories: lines.map(({ note, clipped }) => ({
        id: note.id,
        version: note.version,
        keyed: note.key !== null,
        clipped,
      })),
      excerpts: excerpts.map(({ message, start, end }) => ({ key: messageKey(message), start, end })),
      outcomes: given.map(({ id }) => id),
    };
    return { turn, entry };
  };
  const extend = (): NextTurn | "freeze" => {
    if (
      past.kind === "lost" ||
      !past.notes.every(current.survey.isCurrent) ||
      !past.messages.every(current.mayRecall)
    )
      return "freeze";
    const update = chooseUpdate(style, current, { path, turn: past.turn, message, isKept: input.partial });
    if (!update) return "freeze";
    const next = add(past.turn, update);
    const injected = [next.turn.system, ...next.turn.attachments.map(({ text }) => text)].join("\n");
    return style.measure(injected) > 2 * style.budget ? "freeze" : next;
  };
  const freeze = (): NextTurn => {
    const { newest } = current.survey;
    const fresh = previous ? newest.filter((note) => note.seq > previous.seq) : newest.slice(0, freshAtFirst);
    const isKept = input.sessionId !== undefined && (input.partial || (input.mayBeKept && message === 0));
    const reserve = isKept ? measureReserve(style, newest) : 0;
    return add(emptyTurn, chooseBlock(style, current, { fresh, reserve }));
  };

  const extended = extend();
  const { turn, entry } = extended === "freeze" ? freeze() : extended;
  if (input.partial || isNews(entry, position))
    await storeEntry(handle, call.conversation, entry, { entries, expired });
  return forCaller(call, position, turn);
}

/** Whether a later step or turn would make another prompt without this entry. */
function isNews(entry: Entry, { entries, previous }: Position): boolean {
  const addsNothing =
    entry.parent !== null && entry.digest === digestText("") && entry.told === previous?.told;
  return !addsNothing || entries.some(({ hash }) => hash === entry.hash);
}

export function memoryTurn(
  handle: Handle,
  proposals: ProposalOutcomes,
  input: TurnInput,
): Promise<MemoryTurn> {
  const style = makeStyle(handle, input);
  const chain = chainMessages(input.messages);
  const conversation = nameConversation(input.sessionId, chain);
  const settings = digestText(
    JSON.stringify([style.budget, style.wording, input.timeZone, input.recall, handle.access.scopes]),
  );
  return handle.read(async (snapshot) => {
    const call = { handle, snapshot, proposals, input, style, chain, conversation, settings };
    if (!input.continuing) return startTurn(call);
    const position = await locate(call);
    const past = await replay(snapshot, style, proposals, position.path);
    return past.kind === "replayed" ? forCaller(call, position, past.turn) : startTurn(call);
  });
}
