// A list in brackets, as both YAML and TOML write it.

import type { Extent } from "@agent-docs/core/diff";

export interface BracketList {
  /** From its opening bracket to its closing one. */
  extent: Extent;
  items: (Extent & { isKept: boolean })[];
}

/**
 * The list with its kept items and the added ones, each on a line, and all that follows it in `source`. A comment
 * stays, unless it is beside an item that goes. Undefined if there is no comment, so that one line will do.
 */
export function writeAmongComments(
  source: string,
  { extent, items }: BracketList,
  added: readonly string[],
): string | undefined {
  const gaps = [{ end: extent.start + 1 }, ...items].map(({ end }, index) =>
    source.slice(end, items[index]?.start ?? extent.end - 1),
  );
  // A lone sign before an item is that of a `#tag`.
  const comments = gaps.map((gap) => gap.split("\n").map((line) => /\s*#.+/.exec(line)?.[0] ?? ""));
  const opening = source.slice(0, extent.start + 1) + comments[0]?.[0];
  if (!opening.includes("#") && comments.flat().join("") === "") return undefined;
  const lines = comments.flatMap(([beside = "", ...below], index) => {
    const item = items[index - 1];
    const own = item?.isKept ? [`${source.slice(item.start, item.end)},${beside}`] : [];
    return [...own, ...below.filter(Boolean).map((comment) => comment.trimStart())];
  });
  const newLine = /\n[ \t]+/.exec(source.slice(extent.start))?.[0] ?? "\n  ";
  const beforeEnd = /\n[ \t]*$/.exec(gaps.at(-1) ?? "")?.[0] ?? newLine;
  return (
    [opening, ...lines, ...added.map((text) => `${text},`)].join(newLine) +
    beforeEnd +
    source.slice(extent.end - 1)
  );
}
