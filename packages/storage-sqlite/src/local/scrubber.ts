import { scrubTable } from "../dialect.ts";
import { readValue, type SqliteHandle } from "./handle.ts";

export interface ScrubberOptions {
  /** Runs `work` on the connection once no lock is in its way. */
  whenFree<Result>(work: (handle: SqliteHandle) => Result): Promise<Result>;
  /** Drops the tables and makes them again with the same rows. */
  rewrite(): Promise<void>;
  /** The largest database, in bytes, that is rewritten. */
  limit: number;
}

/** How long the storage must go without a commit to count as idle. */
const idleMs = 1000;
/** A rewrite waits for this many times the length of the one before, so that rewriting takes little of the time. */
const restFactor = 20;

const selectDue = (limit: number): string =>
  `select 1 from ${scrubTable}, pragma_page_count, pragma_page_size where page_count * page_size <= ${Math.min(limit, Number.MAX_SAFE_INTEGER)}`;

/** Moves the log into the database file and empties it. False if another connection still needs it. */
const emptyLog = (handle: SqliteHandle): boolean =>
  readValue(handle, "pragma wal_checkpoint(truncate)") === 0;

/** The scrubbers that have work to do before the process ends. */
const due = new Set<Scrubber>();

function finishAll(): void {
  for (const scrubber of due) void scrubber.finish();
}

/**
 * Removes what erasures leave on disk. The log is emptied at once. The tables are rewritten later, once for any
 * number of erasures: when the storage is idle or closed, or when the process runs out of work. The database
 * notes that a rewrite is due, so after a crash the next process does it.
 */
export class Scrubber {
  readonly #options: ScrubberOptions;
  /** Set while a scrub is due. */
  #timer: NodeJS.Timeout | undefined;
  #restUntil = 0;
  /** The scrub under way, which commits wait for. It never rejects. */
  running: Promise<void> | undefined;

  constructor(options: ScrubberOptions) {
    this.#options = options;
  }

  opened(handle: SqliteHandle): void {
    if (readValue(handle, selectDue(this.#options.limit))) this.#schedule();
  }

  committed(): void {
    this.#timer?.refresh();
  }

  /** The erasure stands even if the log cannot be emptied now. */
  async erased(): Promise<void> {
    await this.#options.whenFree(emptyLog).catch(() => false);
    this.#schedule();
  }

  /** Scrubs now, if that is due. */
  async finish(): Promise<void> {
    await this.running;
    if (this.#timer) await this.#scrub(true);
    this.#cancel();
  }

  #schedule(): void {
    if (this.#timer) return;
    if (due.size === 0) process.once("beforeExit", finishAll);
    due.add(this);
    this.#timer = setTimeout(() => this.#scrub(performance.now() >= this.#restUntil), idleMs).unref();
  }

  #cancel(): void {
    due.delete(this);
    if (due.size === 0) process.off("beforeExit", finishAll);
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #scrub(mayRewrite: boolean): Promise<void> {
    this.#cancel();
    this.running ??= this.#rewriteAndEmptyLog(mayRewrite)
      .catch((error: unknown) => {
        console.error(
          "Agent Docs could not clear erased text from the SQLite file. It tries again after the next erasure or start:",
          error,
        );
      })
      .finally(() => {
        this.running = undefined;
      });
    return this.running;
  }

  async #rewriteAndEmptyLog(mayRewrite: boolean): Promise<void> {
    const { whenFree, rewrite, limit } = this.#options;
    const isDue = await whenFree((handle) => readValue(handle, selectDue(limit)));
    if (isDue && mayRewrite) {
      const start = performance.now();
      await rewrite();
      this.#restUntil = performance.now() + (performance.now() - start) * restFactor;
    }
    const isLogEmpty = await whenFree(emptyLog);
    if (!isLogEmpty || (isDue && !mayRewrite)) this.#schedule();
  }
}
