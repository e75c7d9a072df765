/** Enough for many pages; a long-lived tool set forgets the oldest beyond it. */
const capacity = 20_000;

/** What one tool set has shown to its model. */
export class Shown {
  readonly #versions = new Map<string, { version: number; sinceRead: number }>();
  readonly #refs = new Set<string>();
  #reads = 0;

  /** How many full reads there have been. A call that starts now cannot know what later ones show. */
  get reads(): number {
    return this.#reads;
  }

  /** The last version of the document whose whole body the model saw, within its first `reads`, or wrote. */
  version(docId: string, reads = this.#reads): number | undefined {
    const known = this.#versions.get(docId);
    return known && known.sinceRead <= reads ? known.version : undefined;
  }

  noteRead(docId: string, version: number): void {
    if (this.version(docId) !== version) this.#versions.set(docId, { version, sinceRead: ++this.#reads });
  }

  /** The model wrote this version's whole body, or has shown that it knows it. */
  noteWhole(docId: string, version: number): void {
    this.#versions.set(docId, { version, sinceRead: 0 });
  }

  /** The model made this version. If it knew the one before, it knows this one. */
  noteOwnChange(docId: string, version: number): void {
    const known = this.#versions.get(docId);
    if (known?.version === version - 1) known.version = version;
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
