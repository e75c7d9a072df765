/** The usual constant of reciprocal rank fusion: the larger, the less the very first places stand out. */
const rankOffset = 60;

/** Merges rankings whose scores do not compare, by place alone. Equal scores share a place. Best first. */
export function fuse<Item extends { score: number }>(
  rankings: readonly (readonly Item[])[],
  identify: (item: Item) => string,
): Item[] {
  const fused = new Map<string, Item>();
  for (const ranking of rankings) {
    let place = 0;
    for (const [index, item] of ranking.entries()) {
      if (item.score !== ranking[index - 1]?.score) place = index + 1;
      const id = identify(item);
      fused.set(id, { ...item, score: (fused.get(id)?.score ?? 0) + 1 / (rankOffset + place) });
    }
  }
  return [...fused.values()].sort((a, b) => b.score - a.score);
}
