import type { WorkspaceEvent } from "../api/events.ts";
import type { Storage } from "../storage/contract.ts";
import { type Commit, commitsAfter, logReaches } from "./event-log.ts";
import { Snapshot } from "./transaction.ts";

export interface Subscriber {
  listener: (event: WorkspaceEvent) => void;
  onReady?: ((seq: number) => void) | undefined;
  /** The last commit it has heard of; unknown until the feed first reads the log. */
  seq: number | undefined;
}

const retryMilliseconds = 1000;

/** One user's events, to each subscriber once and in order, whichever process committed them. */
export class Feed {
  readonly #subscribers = new Set<Subscriber>();
  readonly #storage: Storage;
  readonly #userId: string;
  readonly #enqueue: (work: () => Promise<void>) => Promise<void>;
  readonly #unwatch: () => void;
  #pullQueued = false;

  /** Pulls wait in the user's write queue, so a subscriber hears of every write called after it subscribed. */
  constructor(storage: Storage, userId: string, enqueue: (work: () => Promise<void>) => Promise<void>) {
    this.#storage = storage;
    this.#userId = userId;
    this.#enqueue = enqueue;
    this.#unwatch = storage.watch(userId, () => this.#pullSoon());
  }

  add(subscriber: Subscriber): void {
    this.#subscribers.add(subscriber);
    this.#pullSoon();
  }

  /** Returns whether any subscriber is left. */
  remove(subscriber: Subscriber): boolean {
    this.#subscribers.delete(subscriber);
    return this.#subscribers.size > 0;
  }

  close(): void {
    this.#subscribers.clear();
    this.#unwatch();
  }

  /** A commit of this process's, which needs no read unless another's came before it. */
  committed(commit: Commit): void {
    for (const subscriber of [...this.#subscribers]) {
      if (subscriber.seq === commit.seq - 1 && !subscriber.onReady)
        this.#deliver(subscriber, [commit], commit.seq);
      else this.#pullSoon();
    }
  }

  broadcast(event: WorkspaceEvent): void {
    for (const subscriber of [...this.#subscribers]) this.#call(subscriber, () => subscriber.listener(event));
  }

  #pullSoon(): void {
    if (this.#pullQueued || this.#subscribers.size === 0) return;
    this.#pullQueued = true;
    this.#enqueue(() => this.#pull()).catch(() => {
      const timer: unknown = setTimeout(() => this.#pullSoon(), retryMilliseconds);
      (timer as { unref?: () => void }).unref?.();
    });
  }

  async #pull(): Promise<void> {
    this.#pullQueued = false;
    const subscribers = [...this.#subscribers];
    if (subscribers.length === 0) return;
    const oldest = subscribers.reduce(
      (seq, each) => Math.min(seq, each.seq ?? seq),
      Number.MAX_SAFE_INTEGER - 1,
    );
    const snapshot = new Snapshot(this.#storage, this.#userId);
    const commits = await commitsAfter(snapshot, oldest);
    const seq = snapshot.seq ?? 0;
    for (const subscriber of subscribers) {
      const { onReady, seq: after = seq } = subscriber;
      subscriber.onReady = undefined;
      if (onReady) this.#call(subscriber, () => onReady(Math.min(after, seq)));
      const missed = commits.filter((commit) => commit.seq > after);
      this.#deliver(
        subscriber,
        logReaches(after, seq) ? missed : [{ seq, events: [{ type: "reset" }] }],
        seq,
      );
    }
  }

  #deliver(subscriber: Subscriber, commits: Commit[], upTo: number): void {
    subscriber.seq = upTo;
    for (const { seq, events } of commits) {
      for (const event of events) this.#call(subscriber, () => subscriber.listener({ ...event, seq }));
    }
  }

  /** A listener's failure must not fail the write, nor stop the other listeners. */
  #call(subscriber: Subscriber, callback: () => void): void {
    try {
      if (this.#subscribers.has(subscriber)) callback();
    } catch (error) {
      console.error("An Agent Docs subscriber threw:", error);
    }
  }
}
