// The backlog is the passages that the current model has neither embedded nor refused. It is worked off in the
// background, newest first, one call at a time for each user.

import { hashText } from "../../common/hash.ts";
import type { Handle } from "../../kernel/handle.ts";
import { perInstance } from "../../kernel/instance.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import { catchUp, writeIndex } from "../index/catch-up.ts";
import { groupHash } from "../index/pages.ts";
import { openShelf, type PassageRow, type Shelf, saveShelf } from "../index/shelf.ts";
import { passageWords } from "../source.ts";
import { embed, embedOrShorten, isPaused, pause, reportError } from "./embedder.ts";
import { type Embedding, replaceVectors } from "./store.ts";

interface Pending {
  row: PassageRow;
  text: string;
  /** Null once the model has refused it. */
  embedding?: Embedding | null;
  /** The model took it only when it was cut short. */
  isCut?: boolean;
}

const passagesPerCommit = 128;
const learnedSizeMilliseconds = 3_600_000;

/** The most texts that the model was seen to take in a call. It is forgotten, in case the cause was a passing one. */
const callSizes = perInstance(() => ({ size: passagesPerCommit, until: 0 }));

/** Ends a job, for now. */
class Unavailable extends Error {}

/** One round trip. Gives the models that a shelf's passages have, by the lowest and the highest. */
export async function readModels(snapshot: Snapshot, shelf: Shelf): Promise<number[]> {
  const range = {
    table: "searchPassages",
    index: "model",
    prefix: [shelf.name],
    limit: 1,
    columns: ["model"],
  } as const;
  return (await snapshot.read([range, { ...range, reverse: true }])).flat().map(({ model }) => model);
}

async function readPending(
  snapshot: Snapshot,
  { name, source, scope }: Shelf,
  model: number,
): Promise<Pending[]> {
  const range = {
    table: "searchPassages",
    index: "model",
    prefix: [name],
    reverse: true,
    limit: passagesPerCommit,
  } as const;
  const others = await snapshot.read([
    { ...range, to: model - 1 },
    { ...range, from: model + 1 },
  ]);
  const rows = others.flat().slice(0, passagesPerCommit);
  if (rows.length === 0) return [];
  const found = await source.load(snapshot, rows, {
    scope,
    isShown: false,
    readNotes: async () => new Map(),
  });
  return rows.map((row, index) => {
    const passage = found[index]?.passage();
    const text = passage ? passageWords(passage) : "";
    // A passage that has changed since will come again, as a new one.
    return text.trim() !== "" && hashText(text) === row.digest
      ? { row, text }
      : { row, text, embedding: null };
  });
}

async function embedOne(handle: Handle, pending: Pending): Promise<void> {
  let result = await embedOrShorten(handle, "passage", pending.text);
  if (result.kind === "refused") {
    // A refusal is for good, so it counts only from a model that takes another text and then refuses this one again.
    const { kind } = await embed(handle, "passage", ["Hello"]);
    if (kind === "refused") pause(handle, "passage");
    result =
      kind === "embedded"
        ? await embed(handle, "passage", [pending.text])
        : { ...result, kind: "unavailable" };
  }
  if (result.kind === "embedded") {
    pending.embedding = result.embeddings[0];
    pending.isCut = result.isCut;
    return;
  }
  reportError(handle, result.error);
  if (result.kind === "unavailable") throw new Unavailable();
  pending.embedding = null;
}

/** Halves a call that is refused, until the texts at fault or the size that the model takes are found. */
async function embedAll(handle: Handle, list: readonly Pending[]): Promise<void> {
  const learned = callSizes(handle.instance);
  if (Date.now() > learned.until) learned.size = passagesPerCommit;
  for (let start = 0; start < list.length; ) {
    const call = list.slice(start, start + learned.size);
    start += call.length;
    if (call.length === 1) {
      await embedOne(handle, call[0] as Pending);
      continue;
    }
    const texts = call.map(({ text }) => text);
    const result = await embed(handle, "passage", texts);
    if (result.kind === "embedded") {
      for (const [index, pending] of call.entries()) pending.embedding = result.embeddings[index];
      continue;
    }
    if (result.kind === "unavailable") {
      reportError(handle, result.error);
      throw new Unavailable();
    }
    const half = Math.ceil(call.length / 2);
    await embedAll(handle, call.slice(0, half));
    await embedAll(handle, call.slice(half));
    // No text was at fault, so their number was.
    if (call.every(({ embedding, isCut }) => embedding && !isCut))
      Object.assign(learned, {
        size: Math.min(learned.size, half),
        until: Date.now() + learnedSizeMilliseconds,
      });
  }
}

/** Stores what is settled, for the passages that have not changed since they were read. */
function storeSettled(
  handle: Handle,
  { name }: Shelf,
  model: number,
  list: readonly Pending[],
): Promise<void> {
  return writeIndex(handle, async (transaction) => {
    const settled = new Map(
      list.filter((each) => each.embedding !== undefined).map((each) => [each.row.slot, each]),
    );
    if (settled.size === 0) return;
    const [state, [rows]] = await Promise.all([
      openShelf(transaction, name),
      transaction.read([
        { table: "searchPassages", keys: Array.from(settled.keys(), (slot) => [name, slot]) },
      ]),
    ]);
    if (state.revision === 0) return;
    const current = rows.filter((row) => row.digest === settled.get(row.slot)?.row.digest);
    const added = current.flatMap(({ slot, owner }) => {
      const embedding = settled.get(slot)?.embedding;
      return embedding ? { slot, group: groupHash(owner), ...embedding } : [];
    });
    const slots = new Set(current.map(({ slot }) => slot));
    saveShelf(transaction, await replaceVectors(transaction, state, slots, added));
    transaction.put(
      "searchPassages",
      current.map((row) => ({ ...row, model })),
    );
  });
}

interface Job {
  /** The shelves that it has still to look at, by name. */
  shelves: Map<string, Shelf>;
  startedAt: number;
  progressedAt: number;
  done: Promise<void>;
}

const jobs = perInstance(() => new Map<string, Job>());
/** A host that freezes between requests may never let a job go on. */
const abandonedMilliseconds = 120_000;

async function runJob(handle: Handle, job: Job, model: number): Promise<void> {
  for (const [name, shelf] of job.shelves) {
    job.shelves.delete(name);
    await catchUp(handle, shelf, handle.closing);
    const pending = await handle.read((snapshot) => readPending(snapshot, shelf, model));
    try {
      await embedAll(
        handle,
        pending.filter(({ embedding }) => embedding === undefined),
      );
    } finally {
      await storeSettled(handle, shelf, model, pending);
    }
    job.progressedAt = Date.now();
    // The shelves take turns, so that a large one does not keep a new memory waiting.
    if (pending.length === passagesPerCommit && !isPaused(handle, "passage")) job.shelves.set(name, shelf);
  }
}

/** Starts to embed the shelves' backlog, and waits for that until `patience` milliseconds after the job began. */
export async function embedBacklog(
  handle: Handle,
  shelves: readonly Shelf[],
  model: number,
  patience: number,
): Promise<void> {
  if (isPaused(handle, "passage")) return;
  const running = jobs(handle.instance);
  const now = Date.now();
  let job = running.get(handle.userId);
  if (job && now - job.progressedAt < abandonedMilliseconds)
    for (const shelf of shelves) job.shelves.set(shelf.name, shelf);
  else {
    const started: Job = {
      shelves: new Map(shelves.map((shelf) => [shelf.name, shelf])),
      startedAt: now,
      progressedAt: now,
      done: Promise.resolve(),
    };
    const leave = (): void => void (running.get(handle.userId) === started && running.delete(handle.userId));
    // What fails stays in the backlog, for a later search to start on.
    started.done = runJob(handle, started, model).then(leave, leave);
    running.set(handle.userId, started);
    job = started;
  }
  const left = job.startedAt + patience - now;
  if (left <= 0) return;
  const { done } = job;
  await new Promise<void>((resolve) => {
    const timer = setTimeout(resolve, left);
    void done.then(() => resolve(clearTimeout(timer)));
  });
}
