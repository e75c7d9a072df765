import { type Meter, pageTokens } from "./budget.ts";

interface Visit<Node> {
  node: Node;
  parent: Node | undefined;
}

/** Each node down to `maxDepth` levels, a parent before its children. */
export function* walk<Node extends { children?: Node[] }>(
  nodes: readonly Node[],
  maxDepth = Number.POSITIVE_INFINITY,
  parent?: Node,
): Generator<Visit<Node>> {
  for (const node of nodes) {
    yield { node, parent };
    if (node.children && maxDepth > 1) yield* walk(node.children, maxDepth - 1, node);
  }
}

/**
 * Nests as many of `visits` as fit a page, and gives the first node that does not.
 * `describe` gets the parent only when that is on an earlier page.
 */
export function outlinePage<Node, Entry extends { children?: Entry[] }>(
  visits: readonly Visit<Node>[],
  meter: Meter,
  describe: (node: Node, absentParent: Node | undefined) => Entry,
): { entries: Entry[]; count: number; next: Node | undefined } {
  const entries: Entry[] = [];
  const shown = new Map<Node | undefined, Entry>();
  let left = pageTokens;
  for (const { node, parent } of visits) {
    const holder = shown.get(parent);
    const entry = describe(node, holder ? undefined : parent);
    left -= meter.countJson(entry) + (holder && !holder.children ? 5 : 0);
    if (left < 0) return { entries, count: shown.size, next: node };
    shown.set(node, entry);
    if (holder) holder.children ??= [];
    (holder?.children ?? entries).push(entry);
  }
  return { entries, count: shown.size, next: undefined };
}
