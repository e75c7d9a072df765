import { AgentDocsError } from "../errors.ts";
import type { Storage } from "../storage/contract.ts";
import { logEvents } from "./event-log.ts";
import { Feed, type Subscriber } from "./feed.ts";
import type { WorkspaceEvent } from "./results.ts";
import { Snapshot, Stale, storageFailure, Transaction } from "./transaction.ts";

const longestBackoffMilliseconds = 40;
const patienceMilliseconds = 120_000;

/** Runs `attempt` until it does not lose a race, with random pauses so that rivals fall out of step. */
async function untilFresh<Result>(attempt: () => Promise<Result>): Promise<Result> {
  const deadline = Date.now() + patienceMilliseconds;
  for (let losses = 0; Date.now() < deadline; losses++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Stale)) throw error;
    }
    const pause = Math.random() * Math.min(2 ** losses, longestBackoffMilliseconds);
    if (losses > 0) await new Promise((resolve) => setTimeout(resolve, pause));
  }
  throw new AgentDocsError(
    "storage_failed",
    "Other writers kept this call waiting for two minutes. Call again.",
  );
}

/** Runs reads and writes on a storage: queues each user's writes, retries lost races, and feeds subscribers. */
export class Runtime {
  readonly #storage: Storage;
  readonly #queues = new Map<string, Promise<unknown>>();
  readonly #feeds = new Map<string, Feed>();
  #closing: Promise<void> | undefined;

  constructor(storage: Storage) {
    this.#storage = storage;
  }

  async read<Result>(userId: string, work: (snapshot: Snapshot) => Promise<Result>): Promise<Result> {
    this.#checkOpen();
    const attempt = (): Promise<Result> => work(new Snapshot(this.#storage, userId));
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Stale)) throw error;
      // In the queue, this process's own writes cannot overtake it again.
      return this.#enqueue(userId, () => untilFresh(attempt));
    }
  }

  async write<Result>(userId: string, work: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    this.#checkOpen();
    const attempt = async (): Promise<Result> => {
      const transaction = new Transaction(this.#storage, userId);
      const result = await work(transaction);
      if (transaction.operations.length === 0) return result;
      if (transaction.seq === undefined) await transaction.read([]);
      logEvents(transaction);
      if (!(await transaction.commit())) throw new Stale();
      this.#feeds.get(userId)?.committed({ seq: transaction.nextSeq, events: transaction.events });
      return result;
    };
    return this.#enqueue(userId, () => untilFresh(attempt));
  }

  subscribe(userId: string, subscriber: Subscriber): () => void {
    this.#checkOpen();
    const feed =
      this.#feeds.get(userId) ?? new Feed(this.#storage, userId, (work) => this.#enqueue(userId, work));
    this.#feeds.set(userId, feed);
    feed.add(subscriber);
    return () => {
      if (feed.remove(subscriber) || this.#feeds.get(userId) !== feed) return;
      this.#feeds.delete(userId);
      feed.close();
    };
  }

  broadcast(userId: string, event: WorkspaceEvent): void {
    this.#feeds.get(userId)?.broadcast(event);
  }

  /** Lets queued writes land, then closes the storage. */
  close(): Promise<void> {
    for (const feed of this.#feeds.values()) feed.close();
    this.#feeds.clear();
    this.#closing ??= Promise.all(this.#queues.values())
      .then(() => this.#storage.close())
      .catch(storageFailure);
    return this.#closing;
  }

  #checkOpen(): void {
    if (!this.#closing) return;
    throw new AgentDocsError(
      "storage_failed",
      "This instance is closed. Call createAgentDocs for a new one.",
    );
  }

  #enqueue<Result>(userId: string, work: () => Promise<Result>): Promise<Result> {
    const result = (this.#queues.get(userId) ?? Promise.resolve()).then(work);
    const leave = (): void => {
      if (this.#queues.get(userId) === tail) this.#queues.delete(userId);
    };
    const tail: Promise<void> = result.then(leave, leave);
    this.#queues.set(userId, tail);
    return result;
  }
}
