import { sleep } from "../common/sleep.ts";

interface Place {
  /** When the job's request last showed that it is alive. */
  seenAt: number;
}

const lookEveryMs = 3;
const beatEveryMs = 50;
/** A job that has not been seen for this long has ended with its request. */
const abandonedAfterMs = 300;

/**
 * `Queue` for Cloudflare Workers, where a job never settles once its request has ended, and no request may wait for
 * another's promise. So each job waits on a timer of its own, and passes over those whose timers have stopped.
 * Passing over a live one is safe, since every commit states what it rests on.
 */
export class RequestQueue {
  readonly #lines = new Map<string, Place[]>();

  async run<Result>(job: () => Result | Promise<Result>, key = ""): Promise<Result> {
    const place = { seenAt: Date.now() };
    this.#lines.set(key, [...this.#prune(key), place]);
    const beat = setInterval(() => {
      place.seenAt = Date.now();
    }, beatEveryMs);
    try {
      while (this.#prune(key).indexOf(place) > 0) await sleep(lookEveryMs);
      return await job();
    } finally {
      clearInterval(beat);
      place.seenAt = 0;
      this.#prune(key);
    }
  }

  async idle(): Promise<void> {
    while ([...this.#lines.keys()].some((key) => this.#prune(key).length > 0)) await sleep(lookEveryMs);
  }

  /** Drops the jobs that are over from the head of a line, and gives the rest. */
  #prune(key: string): Place[] {
    const line = this.#lines.get(key) ?? [];
    while (line[0] && Date.now() - line[0].seenAt > abandonedAfterMs) line.shift();
    if (line.length === 0) this.#lines.delete(key);
    return line;
  }
}
