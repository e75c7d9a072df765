import { isOnWorkers } from "../../common/workers.ts";

/** Gives `[userId, seq]` for each of the users who has ever committed. */
export type ReadSeqs = (userIds: string[]) => Promise<[string, number][]>;

interface Watcher {
  userId: string;
  wake: () => void;
  /** The sequence number at the last wake. */
  seen?: number;
}

/** A poll that has had no answer for this long is taken for lost, as on a connection that died silently. */
const patienceMs = 10_000;

/** After this long with no news, polls come only every `idleIntervalMs`, which spares a database that bills by use. */
const idleAfterMs = 55_000;
const idleIntervalMs = 5000;
/** A longer timer would fire at once. */
const longestTimerMs = 2 ** 31 - 1;

/**
 * Watches any number of users with one query for each interval. It compares sequence numbers rather than
 * listening for messages, so an outage can delay a wake but never lose it.
 */
export class Poller {
  readonly #watchers = new Set<Watcher>();
  readonly #readSeqs: ReadSeqs;
  readonly #intervalMs: number;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #waitingSince: number | undefined;
  #newsAt = 0;
  #idle = true;

  constructor(readSeqs: ReadSeqs, intervalMs: number) {
    this.#readSeqs = readSeqs;
    this.#intervalMs = intervalMs;
  }

  watch(userId: string, wake: () => void): () => void {
    // On Workers a timer serves only the request that set it.
    const poller = isOnWorkers ? new Poller(this.#readSeqs, this.#intervalMs) : this;
    const watcher = { userId, wake };
    poller.#watchers.add(watcher);
    poller.expectNews();
    return () => {
      poller.#watchers.delete(watcher);
      if (poller.#watchers.size === 0) poller.stop();
    };
  }

  /** Goes back to the short interval, as after any sign that a watched user is active. */
  expectNews(): void {
    this.#newsAt = Date.now();
    if (this.#idle && this.#watchers.size > 0) this.#schedule();
  }

  /** Tells of this process's own commit, which a poll would find only after the long interval. */
  committed(userId: string): void {
    if (!this.#idle) return;
    for (const watcher of this.#watchers) if (watcher.userId === userId) this.expectNews();
  }

  stop(): void {
    this.#watchers.clear();
    clearTimeout(this.#timer);
    this.#idle = true;
  }

  #schedule(): void {
    clearTimeout(this.#timer);
    this.#idle = Date.now() - this.#newsAt >= idleAfterMs;
    const tick = (): void => {
      this.#schedule();
      void this.#poll();
    };
    const interval = Math.max(this.#intervalMs, this.#idle ? idleIntervalMs : 0);
    this.#timer = setTimeout(tick, Math.min(interval, longestTimerMs));
    (this.#timer as { unref?: () => void }).unref?.();
  }

  async #poll(): Promise<void> {
    if (this.#waitingSince !== undefined && Date.now() - this.#waitingSince < patienceMs) return;
    this.#waitingSince = Date.now();
    const watchers = [...this.#watchers];
    const userIds = new Set(watchers.map((watcher) => watcher.userId));
    const rows = await this.#readSeqs([...userIds]).catch(() => undefined);
    this.#waitingSince = undefined;
    if (!rows) return;
    const seqs = new Map(rows);
    for (const watcher of watchers) {
      const seq = seqs.get(watcher.userId) ?? 0;
      if (seq === watcher.seen || !this.#watchers.has(watcher)) continue;
      watcher.seen = seq;
      this.expectNews();
      watcher.wake();
    }
  }
}
