/** Enough for many pages; a long-lived tool set forgets the oldest beyond it. */
const capacity = 20_000;

/** What one tool set has shown to its model. */
export class Shown {
  readonly #versions = new Map<string, number>();
  readonly #refs = new Set<string>();

  /** The last version of the document whose whole body the model saw or wrote. */
  version(docId: string): number | undefined {
    return this.#versions.get(docId);
  }

  noteWhole(docId: string, version: number): void {
    this.#versions.set(docId, version);
  }

  /** The model made this version. If it knew the one before, it knows this one. */
  noteOwnChange(docId: string, version: number): void {
    if (this.#versions.get(docId) === version - 1) this.#versions.set(docId, version);
  }

  hasRef(ref: string): boolean {
    return this.#refs.has(ref);
  }

  noteRefs(refs: Iterable<string>): void {
    for (const ref of refs) this.#refs.add(ref);
    for (const oldest of this.#refs) {
      if (this.#refs.size <= capacity) break;
      this.#refs.delete(oldest);
    }
  }
}
