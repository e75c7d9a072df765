import type { DocumentNode } from "../../api/edits.ts";
import { refOf } from "../../edit/index.ts";
import type { Outcome, ToolContext } from "../definition.ts";
import type { Applied, ShownNode } from "../results.ts";
import { fittingItems } from "./budget.ts";

const listedRefs = 100;
const nodeTokens = 3000;

/** As many of the nodes as a write's result has room for, each whole. */
export function fittingNodes(nodes: readonly DocumentNode[]): ShownNode[] {
  const short = nodes.filter(({ markdown }) => markdown.length <= nodeTokens);
  return fittingItems(
    short.map(({ ref, markdown }) => ({ ref, markdown })),
    nodeTokens,
  );
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value.trim()];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/**
 * The refs that a write made. A node can hold text that the model did not write: the rest of a paragraph, a list
 * that it joined, a person's amendment. Such a node comes with its text, or else as a bare id.
 */
export async function madeRefs(
  { docId, changes }: Outcome,
  input: unknown,
  { workspace, shown }: ToolContext,
): Promise<Pick<Applied, "refs" | "nodes">> {
  const made = [...new Set(changes.flatMap((change) => change.refs ?? []))].slice(0, listedRefs);
  const written = stringsIn(input);
  const [only] = made;
  if (made.length === 1 && written.some((text) => refOf(Number.parseInt(only ?? "", 10), text) === only)) {
    shown.noteRefs(made);
    return { refs: made };
  }
  const found = (await workspace.documents.findNodes(docId, made)).filter((node) => node !== null);
  const own = new Set(found.filter((node) => written.some((text) => text.includes(node.markdown.trim()))));
  const nodes = fittingNodes(found.filter((node) => !own.has(node)));
  const refs = found.map((node) =>
    own.has(node) || nodes.some(({ ref }) => ref === node.ref) ? node.ref : `${node.id}`,
  );
  shown.noteRefs(refs);
  return nodes.length > 0 ? { refs, nodes } : { refs };
}
