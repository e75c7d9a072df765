import type { AppliedChange } from "../edit/types.ts";
import { randomId } from "../workspace/ids.ts";

/** The calls that a model made together, with no result of one in sight when it wrote the next. */
export class Step {
  readonly id: string = randomId(12);
  /** What its calls applied without a proposal, by document. */
  readonly applied = new Map<string, AppliedChange[]>();
  #last: Promise<unknown> = Promise.resolve();

  /** Runs `work` once the step's earlier work has settled. */
  inOrder<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }
}

/** Tells which step a call belongs to. Without messages, the calls that overlap in time are one step. */
export class Steps {
  /** The SDK hands one array of messages to all the calls of a step. */
  readonly #byMessages = new WeakMap<object, Step>();
  #current = new Step();
  #running = 0;

  async within<Result>(
    messages: readonly unknown[] | undefined,
    work: (step: Step) => Promise<Result>,
  ): Promise<Result> {
    if (messages?.length) {
      const step = this.#byMessages.get(messages) ?? new Step();
      this.#byMessages.set(messages, step);
      return work(step);
    }
    this.#running++;
    try {
      return await work(this.#current);
    } finally {
      if (--this.#running === 0) this.#current = new Step();
    }
  }
}
