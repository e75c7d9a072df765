import { refOf } from "../../markdown/ref.ts";
import { splitMarkdown } from "../../markdown/split.ts";
import type { Stored, ToolContext } from "../definition.ts";
import type { Applied, WrittenNode } from "../results.ts";
import { listStrings } from "../words.ts";
import type { Meter } from "./budget.ts";

const listedRefs = 100;
const nodeTokens = 1000;

/** As many of the nodes as a write's result has room for, each whole. */
export function takeNodes(nodes: readonly WrittenNode[], meter: Meter): WrittenNode[] {
  const short = nodes.filter(({ markdown }) => markdown.length <= nodeTokens * 3);
  return meter.take(
    short.map(({ ref, markdown }) => ({ ref, markdown })),
    nodeTokens,
  );
}

/** The source of each node that a change made, as far as its own text tells. A ref's letters prove a match. */
function findSources(refs: readonly string[], after: string): (string | undefined)[] {
  const isSource = (ref = "", source: string): boolean => refOf(Number.parseInt(ref, 10), source) === ref;
  if (refs.length === 1 && isSource(refs[0], after)) return [after];
  const { blocks } = splitMarkdown(after, { maxDepth: Number.POSITIVE_INFINITY, fragment: true });
  const candidates = blocks
    .flatMap(({ source, inner = [] }) => [source, ...inner.map(({ start, end }) => source.slice(start, end))])
    .slice(0, listedRefs * 2);
  let next = 0;
  return refs.map((ref) => {
    const index = candidates.findIndex((source, at) => at >= next && isSource(ref, source));
    next = Math.max(next, index + 1);
    return candidates[index];
  });
}

/**
 * The refs that a write made in its document. A node can hold text that the model did not write: the rest of a
 * paragraph, a list that it joined, a person's amendment. Such a node comes with its text, or else as a bare id.
 */
export function describeMadeNodes(
  { docId, changes }: Stored,
  input: unknown,
  { shown, meter }: ToolContext,
): Pick<Applied, "refs" | "nodes"> {
  const sources = new Map<string, string | undefined>();
  for (const change of changes) {
    const made = change.refs?.slice(0, listedRefs - sources.size) ?? [];
    if (made.length === 0 || ("documentId" in change && change.documentId !== docId)) continue;
    const found = findSources(made, ("amended" in change && change.amended) || change.after);
    for (const [index, ref] of made.entries()) sources.set(ref, found[index]);
  }
  if (sources.size === 0) return {};
  const written = listStrings(input);
  const found = [...sources].flatMap(([ref, markdown]) => (markdown === undefined ? [] : { ref, markdown }));
  const own = found.filter(({ markdown }) => written.some((text) => text.includes(markdown.trim())));
  const nodes = takeNodes(
    found.filter((node) => !own.includes(node)),
    meter,
  );
  const whole = new Set([...own, ...nodes].map(({ ref }) => ref));
  const refs = [...sources.keys()].map((ref) => (whole.has(ref) ? ref : `${Number.parseInt(ref, 10)}`));
  shown.note(whole);
  return nodes.length > 0 ? { refs, nodes } : { refs };
}
