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

/**
 * Watches any number of users with one query for each interval. It compares sequence numbers rather than
 * listening for messages, so an outage can delay a wake but never lose it.
 */
export class Poller {
  readonly #watchers = new Set<Watcher>();
  readonly #readSeqs: ReadSeqs;
  readonly #intervalMs: number;
  #timer: ReturnType<typeof setInterval> | undefined;
  #waitingSince: number | undefined;

  constructor(readSeqs: ReadSeqs, intervalMs: number) {
    this.#readSeqs = readSeqs;
    this.#intervalMs = intervalMs;
  }

  watch(userId: string, wake: () => void): () => void {
    const watcher = { userId, wake };
    this.#watchers.add(watcher);
    if (this.#timer === undefined) {
      this.#timer = setInterval(() => this.#poll(), this.#intervalMs);
      (this.#timer as { unref?: () => void }).unref?.();
    }
    return () => {
      this.#watchers.delete(watcher);
      if (this.#watchers.size === 0) this.stop();
    };
  }

  stop(): void {
    this.#watchers.clear();
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  async #poll(): Promise<void> {
    if (this.#waitingSince !== undefined && performance.now() - this.#waitingSince < patienceMs) return;
    this.#waitingSince = performance.now();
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
      watcher.wake();
    }
  }
}
