import type { Access } from "../api/access.ts";
import { AgentDocsError } from "../api/errors.ts";
import type { WorkspaceEvent } from "../api/events.ts";
import { LastEdited } from "../documents/body/last-edited.ts";
import type { Storage } from "../storage/contract.ts";
import { logEvents } from "./event-log.ts";
import { Feed, type Subscriber } from "./feed.ts";
import { Runs, untilFresh } from "./rivals.ts";
import { Snapshot, Stale, storageFailure, Transaction } from "./transaction.ts";

const triesPerKnock = 30;

/** Runs reads and writes on a storage: queues each user's writes, retries lost races, and feeds subscribers. */
export class Runtime {
  readonly #storage: Storage;
  readonly #queues = new Map<string, Promise<unknown>>();
  readonly #feeds = new Map<string, Feed>();
  readonly #runs = new Runs();
  readonly #lastEdited = new LastEdited();
  #closing: Promise<void> | undefined;

  constructor(storage: Storage) {
    this.#storage = storage;
  }

  async read<Result>(
    userId: string,
    work: (snapshot: Snapshot) => Promise<Result>,
    access?: Access,
  ): Promise<Result> {
    this.#checkOpen();
    const attempt = (): Promise<Result> => work(new Snapshot(this.#storage, userId, access));
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Stale)) throw error;
      // In the queue, this process's own writes cannot overtake it again.
      return this.#enqueue(userId, () => untilFresh(attempt, () => this.#knock(userId)));
    }
  }

  async write<Result>(
    userId: string,
    work: (transaction: Transaction) => Promise<Result>,
    access?: Access,
  ): Promise<Result> {
    this.#checkOpen();
    const attempt = async (): Promise<Result> => {
      const transaction = new Transaction(this.#storage, userId, this.#lastEdited.take(userId), access);
      const result = await work(transaction).catch(async (error: unknown) => {
        if (!(error instanceof Stale)) await transaction.confirm();
        throw error;
      });
      if (transaction.operations.length === 0) return transaction.confirm().then(() => result);
      if (!(await this.#commit(transaction))) throw new Stale();
      const edited = transaction.edited();
      if (edited) this.#lastEdited.put(userId, edited);
      this.#runs.committed(userId, transaction.nextSeq);
      return result;
    };
    return this.#enqueue(userId, async () => {
      await this.#runs.turn(userId);
      return untilFresh(attempt, () => this.#knock(userId));
    });
  }

  async #commit(transaction: Transaction): Promise<boolean> {
    if (transaction.seq === undefined) await transaction.read([]);
    logEvents(transaction);
    if (!(await transaction.commit())) return false;
    this.#feeds.get(transaction.userId)?.committed({ seq: transaction.nextSeq, events: transaction.events });
    return true;
  }

  /** An empty commit, which is quick enough to win a race. It tells a writer in a loop that another waits. */
  async #knock(userId: string): Promise<void> {
    for (let tries = 0; tries < triesPerKnock; tries++) {
      const transaction = new Transaction(this.#storage, userId);
      transaction.kind = "derived";
      if (await this.#commit(transaction)) return;
    }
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
