import { setImmediate } from "node:timers";
import { isBusy } from "../busy.ts";
import type { Commit } from "./writer.ts";

interface Waiting extends Commit {
  resolve(outcome: number | "stale"): void;
  reject(error: unknown): void;
}

/** Makes the first one or more of the commits in one transaction, and gives their outcomes. */
type CommitTogether = (commits: readonly Commit[]) => Promise<(number | "stale")[]>;

/**
 * Gathers the commits that arrive in one turn of the event loop, so that they share a sync. It sets no timer:
 * a lone commit goes as soon as the turn ends.
 */
export class CommitLine {
  readonly #commitTogether: CommitTogether;
  readonly #waiting: Waiting[] = [];
  #draining: Promise<void> | undefined;

  constructor(commitTogether: CommitTogether) {
    this.#commitTogether = commitTogether;
  }

  add({ userId, expectedSeq, writes }: Commit): Promise<number | "stale"> {
    this.#draining ??= this.#drain();
    return new Promise((resolve, reject) =>
      this.#waiting.push({ userId, expectedSeq, writes, resolve, reject }),
    );
  }

  /** Resolves once no commit is waiting. */
  async empty(): Promise<void> {
    await this.#draining;
  }

  async #drain(): Promise<void> {
    do {
      await new Promise((resolve) => setImmediate(resolve));
      this.#waiting.splice(0, await this.#settle(this.#waiting.slice()));
    } while (this.#waiting.length > 0);
    this.#draining = undefined;
  }

  /** Settles the first one or more of a group, and gives how many. */
  async #settle(group: readonly Waiting[]): Promise<number> {
    try {
      const outcomes = await this.#commitTogether(group);
      for (const [at, outcome] of outcomes.entries()) group[at]?.resolve(outcome);
      return outcomes.length;
    } catch (error) {
      // One commit's fault must not fail the others, so each gets a transaction of its own.
      if (group.length > 1 && !isBusy(error)) for (const commit of group) await this.#settle([commit]);
      else for (const commit of group) commit.reject(error);
      return group.length;
    }
  }
}
