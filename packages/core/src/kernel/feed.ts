import type { WorkspaceEvent } from "../api/events.ts";
import { noScope, seesScope } from "./access.ts";
import { type LoggedEvent, mayHear, parseLoggedEvent, toStoredEvent } from "./event-log.ts";
import { type Caller, Snapshot } from "./transaction.ts";

export interface Subscriber {
  caller: Caller;
  listener: (event: WorkspaceEvent) => unknown;
  onReady?: ((seq: number) => unknown) | undefined;
  /** The last commit that it has heard of; unknown until the feed first reads the log. */
  seq: number | undefined;
  /** The documents that it could see then, if it is limited to a subtree. */
  subtree?: ReadonlySet<string> | undefined;
}

/** Runs a read of the log: after the user's queued writes, or else beside them. */
type Schedule = (pull: () => Promise<void>, afterWrites: boolean) => Promise<void>;

const retryMs = 1000;
/** A subscriber that is further behind gets `reset`, which costs it less. */
const longestReplay = 1000;

function reportFailure(error: unknown): void {
  console.error("An Agent Docs subscriber threw:", error);
}

/** One user's events, to each subscriber once and in order, whichever process committed them. */
export class EventFeed {
  readonly #subscribers = new Set<Subscriber>();
  readonly #schedule: Schedule;
  readonly #unwatch: () => void;
  #isPullWaiting = false;

  constructor({ storage, userId }: Caller, schedule: Schedule) {
    this.#schedule = schedule;
    this.#unwatch = storage.watch(userId, () => this.#pullSoon());
  }

  /** Its first read waits among the user's writes, so that it hears of every write called after this. */
  add(subscriber: Subscriber): void {
    this.#subscribers.add(subscriber);
    // Reads of the log never overlap: one that began before a subscriber had a number would skip events for it.
    const pull = (): Promise<void> => this.#schedule(() => this.#pull(), false);
    this.#schedule(pull, true).catch(() => this.#pullLater());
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

  /** A commit of this process's. It needs no read, unless another's came before it or the tree has a say. */
  committed(seq: number, events: readonly LoggedEvent[]): void {
    for (const subscriber of [...this.#subscribers]) {
      if (subscriber.seq !== undefined && subscriber.seq >= seq) continue;
      if (subscriber.seq !== seq - 1 || subscriber.onReady || subscriber.caller.access.under !== null) {
        this.#pullSoon();
        continue;
      }
      subscriber.seq = seq;
      for (const event of events) this.#tell(subscriber, event, seq);
    }
  }

  /** An event that is never stored, about a document or about a memory of `scope`. */
  broadcast(event: WorkspaceEvent & { documentId: string }, scope: string): void {
    for (const subscriber of [...this.#subscribers]) {
      const { caller } = subscriber;
      const tell = (): void => this.#call(subscriber, () => subscriber.listener(event));
      const tellIfInside = async (): Promise<void> => {
        if ((await new Snapshot(caller).subtree())?.has(event.documentId)) tell();
      };
      if (!seesScope(caller, scope)) continue;
      if (caller.access.under === null || scope !== noScope) tell();
      // It holds text, so the tree is read as it is now. If that fails, a preview is not worth a retry.
      else this.#schedule(tellIfInside, false).catch(() => {});
    }
  }

  #pullSoon(): void {
    if (this.#isPullWaiting || this.#subscribers.size === 0) return;
    this.#isPullWaiting = true;
    const pull = (): Promise<void> => {
      this.#isPullWaiting = false;
      return this.#pull();
    };
    this.#schedule(pull, false).catch(() => this.#pullLater());
  }

  #pullLater(): void {
    const timer: unknown = setTimeout(() => this.#pullSoon(), retryMs);
    (timer as { unref?: () => void }).unref?.();
  }

  async #pull(): Promise<void> {
    const subscribers = [...this.#subscribers];
    if (!subscribers[0]) return;
    const snapshot = new Snapshot(subscribers[0].caller);
    const oldest = subscribers.reduce(
      (seq, each) => Math.min(seq, each.seq ?? seq),
      Number.MAX_SAFE_INTEGER - 1,
    );
    const [[first], newest] = await snapshot.read([
      { table: "activity", prefix: [], from: 0, limit: 1, columns: ["seq"] },
      { table: "activity", prefix: [], from: oldest + 1, reverse: true, limit: longestReplay + 1 },
    ]);
    const seq = snapshot.seq ?? 0;
    // The log starts at an erasure or a migration.
    const completeAfter = newest[longestReplay]?.seq ?? (first?.seq ?? seq + 1) - 1;
    const events = newest.toReversed().map(parseLoggedEvent);
    for (const subscriber of subscribers) {
      const subtree = await snapshot.subtree(subscriber.caller.access.under);
      this.#catchUp(subscriber, { seq, completeAfter, events, subtree });
      // If the tree is newer than the events, a document may have left it in one that is still to come.
      const { subtree: before = [] } = subscriber;
      subscriber.subtree = subtree && snapshot.seq !== seq ? new Set([...before, ...subtree]) : subtree;
    }
  }

  #catchUp(
    subscriber: Subscriber,
    log: {
      seq: number;
      completeAfter: number;
      events: LoggedEvent[];
      subtree: ReadonlySet<string> | undefined;
    },
  ): void {
    const { seq, subtree } = log;
    const { onReady, seq: after = seq, subtree: seenBefore } = subscriber;
    // Once it has started, it is ahead of a read only if a commit of this process's overtook that read.
    if (after > seq && !onReady) return;
    Object.assign(subscriber, { onReady: undefined, seq });
    if (onReady) this.#call(subscriber, () => onReady(Math.min(after, seq)));
    if (after < log.completeAfter || after > seq) {
      this.#call(subscriber, () => subscriber.listener({ type: "reset", seq }));
      return;
    }
    for (const logged of log.events) {
      const { row } = logged;
      const hasLeft = row.mark !== null && seenBefore?.has(row.documentId ?? "");
      if (row.seq > after && (hasLeft || mayHear(row, subtree))) this.#tell(subscriber, logged, row.seq);
    }
  }

  #tell(subscriber: Subscriber, logged: LoggedEvent, seq: number): void {
    if (seesScope(subscriber.caller, logged.row.scope))
      this.#call(subscriber, () => subscriber.listener(toStoredEvent(logged, seq)));
  }

  /** A listener that throws or rejects must not fail the write, stop the others or end the process. */
  #call(subscriber: Subscriber, callback: () => unknown): void {
    try {
      if (this.#subscribers.has(subscriber)) Promise.resolve(callback()).catch(reportFailure);
    } catch (error) {
      reportFailure(error);
    }
  }
}
