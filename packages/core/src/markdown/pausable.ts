/** Work that yields wherever it may be paused. */
export type Pausable<Result = void> = Generator<void, Result>;

export function runThrough<Result>(work: Pausable<Result>): Result {
  for (;;) {
    const { done, value } = work.next();
    if (done) return value;
  }
}

/** Calls `pause` wherever the work may be paused, and waits if that gives a promise. */
export async function runPaced<Result>(work: Pausable<Result>, pause: () => unknown): Promise<Result> {
  for (;;) {
    const { done, value } = work.next();
    if (done) return value;
    const pausing = pause();
    if (pausing) await pausing;
  }
}

const itemsPerPause = 1024;

/** `Array.map`, with a pause every so often. */
export function* mapPausing<Item, Mapped>(
  items: readonly Item[],
  map: (item: Item) => Mapped,
): Pausable<Mapped[]> {
  const mapped: Mapped[] = [];
  for (const item of items) if (mapped.push(map(item)) % itemsPerPause === 0) yield;
  return mapped;
}
