import { AgentDocsError } from "../api/errors.ts";
import type { WorkspaceEvent } from "../api/events.ts";
import { pace } from "../common/pace.ts";
import { Queue } from "../common/queue.ts";
import { sleep } from "../common/sleep.ts";
import { isOnWorkers } from "../common/workers.ts";
import type { Storage } from "../storage/contract.ts";
import { EventFeed, type Subscriber } from "./feed.ts";
import { RequestQueue } from "./request-queue.ts";
import { type Caller, Snapshot, Stale, storageFailure, Transaction } from "./transaction.ts";

const longestBackoffMs = 40;
const patienceMs = 120_000;
const contentQueue = "content";

/** Runs `attempt` until it is not stale, with random pauses so that racing writers fall out of step. */
async function retryWhileStale<Result>(attempt: () => Promise<Result>): Promise<Result> {
  const deadline = Date.now() + patienceMs;
  for (let losses = 1; Date.now() < deadline; losses++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Stale)) throw error;
    }
    if (losses > 1) await sleep(Math.random() * Math.min(2 ** losses, longestBackoffMs));
  }
  throw new AgentDocsError(
    "storage_failed",
    "Other writers kept this call waiting for two minutes. Call again.",
  );
}

/** Runs reads and writes on a storage: queues each user's writes, retries lost races, and feeds subscribers. */
export class Runtime {
  readonly #storage: Storage;
  readonly #queue = isOnWorkers ? new RequestQueue() : new Queue();
  /** One for each user. On Workers, one for each subscriber, so that it polls and listens in its own request. */
  readonly #feeds = new Map<string, EventFeed[]>();
  /** Calls of several commits, which closing must not cut in two. */
  readonly #held = new Set<Promise<unknown>>();
  readonly #closing = new AbortController();
  #closed: Promise<void> | undefined;
  #isStorageClosed = false;
  #callCount = 0;

  constructor(storage: Storage) {
    this.#storage = storage;
  }

  /** Aborts when the instance starts to close. */
  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  /** Rises with each read and each commit that is not derived. */
  get callCount(): number {
    return this.#callCount;
  }

  async read<Result>(caller: Caller, work: (snapshot: Snapshot) => Promise<Result>): Promise<Result> {
    if (this.#isStorageClosed) this.checkOpen();
    this.#callCount++;
    await pace();
    const attempt = (): Promise<Result> => work(new Snapshot(caller));
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Stale)) throw error;
      // In the queue, this process's own writes cannot overtake it again.
      return this.#enqueue(caller.userId, contentQueue, () => retryWhileStale(attempt));
    }
  }

  async write<Result>(
    caller: Caller,
    work: (transaction: Transaction) => Promise<Result>,
    queue: string = contentQueue,
  ): Promise<Result> {
    if (this.#isStorageClosed) this.checkOpen();
    let hasDoubted = false;
    const attempt = async (): Promise<Result> => {
      await pace();
      const transaction = new Transaction(caller);
      const result = await work(transaction).catch(async (error: unknown) => {
        if (error instanceof Stale) throw error;
        // A refusal that follows from reads of two moments may be true of neither. A second one stands, or it
        // could never be given beside a writer that does not rest.
        if (transaction.hasSeenChange && !hasDoubted) {
          hasDoubted = true;
          throw new Stale();
        }
        await transaction.checkAssumptions();
        throw error;
      });
      if (transaction.operations.length === 0) await transaction.checkAssumptions();
      else {
        const seq = await transaction.commit();
        if (transaction.kind === "derived") return result;
        this.#callCount++;
        if (!isOnWorkers) this.#feeds.get(caller.userId)?.[0]?.committed(seq, transaction.events);
      }
      return result;
    };
    return this.#enqueue(caller.userId, queue, () => retryWhileStale(attempt));
  }

  /** Keeps the storage open until the call has ended. */
  hold<Result>(call: Promise<Result>): Promise<Result> {
    const release = (): boolean => this.#held.delete(call);
    this.#held.add(call);
    call.then(release, release);
    return call;
  }

  subscribe(subscriber: Subscriber): () => void {
    const { userId } = subscriber.caller;
    const feeds = this.#feeds.get(userId) ?? [];
    const feed =
      (isOnWorkers ? undefined : feeds[0]) ??
      new EventFeed(subscriber.caller, (pull, afterWrites) =>
        this.#enqueue(userId, afterWrites ? contentQueue : "events", pull),
      );
    if (!feeds.includes(feed)) this.#feeds.set(userId, [...feeds, feed]);
    feed.add(subscriber);
    return () => {
      if (feed.remove(subscriber)) return;
      const others = this.#feeds.get(userId)?.filter((each) => each !== feed) ?? [];
      if (others.length > 0) this.#feeds.set(userId, others);
      else this.#feeds.delete(userId);
      feed.close();
    };
  }

  broadcast(userId: string, event: WorkspaceEvent & { documentId: string }, scope: string): void {
    for (const feed of this.#feeds.get(userId) ?? []) feed.broadcast(event, scope);
  }

  /** Refuses a call that starts after `close`. */
  checkOpen(): void {
    if (this.#closed)
      throw new AgentDocsError(
        "storage_failed",
        "This instance is closed. Call createAgentDocs for a new one.",
      );
  }

  /** Lets the writes that were called land, then closes the storage. */
  close(): Promise<void> {
    this.#closed ??= this.#close();
    return this.#closed;
  }

  async #close(): Promise<void> {
    this.#closing.abort();
    for (const feed of [...this.#feeds.values()].flat()) feed.close();
    this.#feeds.clear();
    await Promise.allSettled(this.#held);
    await this.#queue.idle();
    this.#isStorageClosed = true;
    await this.#storage.close().catch(storageFailure);
  }

  #enqueue<Result>(userId: string, queue: string, job: () => Promise<Result>): Promise<Result> {
    return this.#queue.run(job, `${queue} ${userId}`);
  }
}
