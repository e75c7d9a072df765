import { AgentDocsError } from "../api/errors.ts";
import { sleep } from "../sleep.ts";
import { Stale } from "./transaction.ts";

// Writers in different processes race for a user's sequence number. A quick one in a loop would always beat a slow
// one, so a writer that keeps losing knocks, with an empty commit, and one whose long run is broken steps aside.

const longestBackoffMs = 40;
const patienceMs = 120_000;
const lossesPerKnock = 6;
/** Commits further apart than this are no run. */
const runGapMs = 200;
const shortestRun = 16;
const longestYieldMs = 1000;
const mostUsersTracked = 1000;

/** Runs `attempt` until it does not lose a race, with random pauses so that rivals fall out of step. */
export async function untilFresh<Result>(
  attempt: () => Promise<Result>,
  knock: () => Promise<void>,
): Promise<Result> {
  const deadline = Date.now() + patienceMs;
  for (let losses = 1; Date.now() < deadline; losses++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Stale)) throw error;
    }
    if (losses % lossesPerKnock === 0) await knock();
    else if (losses > 1) await sleep(Math.random() * Math.min(2 ** losses, longestBackoffMs));
  }
  throw new AgentDocsError(
    "storage_failed",
    "Other writers kept this call waiting for two minutes. Call again.",
  );
}

interface Run {
  seq: number;
  length: number;
  since: number;
  last: number;
}

/** This process's unbroken runs of commits, by user. */
export class Runs {
  readonly #runs = new Map<string, Run>();
  readonly #yields = new Map<string, number>();

  committed(userId: string, seq: number): void {
    const now = Date.now();
    const run = this.#runs.get(userId);
    const isRunning = run !== undefined && now - run.last < runGapMs;
    if (isRunning && run.seq === seq - 1) {
      Object.assign(run, { seq, length: run.length + 1, last: now });
      return;
    }
    if (this.#runs.size >= mostUsersTracked) for (const map of [this.#runs, this.#yields]) map.clear();
    if (isRunning && run.length >= shortestRun)
      this.#yields.set(userId, now + Math.min(now - run.since, longestYieldMs));
    this.#runs.set(userId, { seq, length: 1, since: now, last: now });
  }

  /** After a rival has broken a run, the next write waits as long as the run lasted. */
  turn(userId: string): Promise<void> | undefined {
    const until = this.#yields.get(userId);
    if (until === undefined) return undefined;
    this.#yields.delete(userId);
    return sleep(Math.max(0, until - Date.now()));
  }
}
