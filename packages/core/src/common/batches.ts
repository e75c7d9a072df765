/** Cuts a list into runs. A run ends once its items' weights come to `most`. */
export function splitIntoBatches<Item>(
  items: readonly Item[],
  most: number,
  weigh: (item: Item) => number = () => 1,
): Item[][] {
  const batches: Item[][] = [];
  let weight = most;
  for (const item of items) {
    if (weight >= most) {
      batches.push([]);
      weight = 0;
    }
    batches.at(-1)?.push(item);
    weight += weigh(item);
  }
  return batches;
}
