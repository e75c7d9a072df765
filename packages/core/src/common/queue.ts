/** Runs jobs one at a time for each key, in the order given. A job that fails does not stop the next. */
export class Queue {
  /** The last job of each key that still has one. It never rejects. */
  readonly #tails = new Map<string, Promise<void>>();

  run<Result>(job: () => Result | Promise<Result>, key = ""): Promise<Result> {
    const result = (this.#tails.get(key) ?? Promise.resolve()).then(job);
    const leave = (): void => {
      if (this.#tails.get(key) === tail) this.#tails.delete(key);
    };
    const tail = result.then(leave, leave);
    this.#tails.set(key, tail);
    return result;
  }

  /** Resolves once no job is left, those added meanwhile included. */
  async idle(): Promise<void> {
    while (this.#tails.size > 0) await Promise.all(this.#tails.values());
  }
}
