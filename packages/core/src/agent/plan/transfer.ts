// Text goes from one document to another as it is stored, by a move, a split or a merge. Nothing is lost, so the model
// need not have seen it. Its definitions (references.ts) and its links (moved-links.ts) follow it.
import type { DocumentNode, Edit } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { RequestPart } from "../../api/proposals.ts";
import { groupBy } from "../../common/group-by.ts";
import type { PlannedWrite, ToolContext } from "../definition.ts";
import { withDescendants } from "../output/text-page.ts";
import { isFullRef, readId } from "../schema.ts";
import { listEdits } from "./body-writes.ts";
import type { PlacedEdit } from "./edit-ops.ts";
import { type Departure, type Home, MovedLinks } from "./moved-links.ts";
import {
  divideDefinitions,
  fitDefinitions,
  joinDefinitions,
  type LabelSources,
  listDefinitions,
} from "./references.ts";
import { findAnchor, readSection } from "./sections.ts";

/** A node or a section that an edit takes out of its document. */
export interface Cut extends Departure {
  edit: PlacedEdit;
  gaps: readonly string[];
  /** Names all of the text, as it was read. */
  whole: { ref: string; section?: true };
  baseVersion?: number;
}

export async function cut(edit: PlacedEdit, context: ToolContext): Promise<Cut> {
  const { docId: fromId, op, ref = "", section, toDocId } = edit;
  if (section || op === "split") {
    const { nodes, gaps, title, document, ref: whole } = await readSection(fromId, ref, "stored", context);
    const to = toDocId ?? { parentId: fromId, title: title || "Untitled" };
    return {
      edit,
      fromId,
      to,
      nodes,
      gaps,
      whole: { ref: whole, section: true },
      baseVersion: document.version,
    };
  }
  const [node] = await context.workspace.documents.findNodes(fromId, [
    await findAnchor(fromId, ref, false, context),
  ]);
  if (!node)
    throw new AgentDocsError("not_found", `The document has no node ${ref}. Read it again for its refs.`);
  const whole = { ref: isFullRef(ref) ? ref : node.ref };
  return { edit, fromId, to: toDocId ?? fromId, nodes: [node], gaps: [], whole };
}

/** Text leaves as it is stored, so another edit of it in the same call would be lost, and a second cut would double it. */
export function refuseOverlap(taken: Cut, parts: readonly RequestPart[]): void {
  const leaving = new Set<number | undefined>(withDescendants(taken.nodes).map(({ id }) => id));
  const overlapping = listEdits(parts, taken.fromId).filter((edit) =>
    edit.ref === undefined
      ? "find" in edit && taken.nodes.some(({ markdown }) => markdown.includes(edit.find))
      : !edit.op.startsWith("insert") && leaving.has(readId(edit.ref)),
  );
  // One of them is the cut itself.
  if (overlapping.length <= 1) return;
  throw new AgentDocsError(
    "invalid_input",
    `Nothing changed: ${JSON.stringify(taken.edit.ref)} leaves its document, and another edit changes text within it. Move it first, and edit it there once that is applied.`,
  );
}

/** The leaving nodes as they should read where they go. */
function carry({ fromId, to, nodes }: Departure, links: MovedLinks): Promise<DocumentNode[]> {
  return Promise.all(
    nodes.map(async (node) => ({ ...node, markdown: await links.rewrite(node, fromId, to) })),
  );
}

function joinSource(nodes: readonly DocumentNode[], gaps: readonly string[]): string {
  return nodes.map(({ markdown }, index) => (gaps[index - 1] ?? "") + markdown).join("");
}

/** The request that takes the text out, and the one that puts it in. */
export async function paste(taken: Cut, links: MovedLinks, context: ToolContext): Promise<RequestPart[]> {
  const { edit, fromId, to, whole, baseVersion } = taken;
  const { before, after = "@end", section = false, why } = edit;
  const endsSection = section && before === undefined && after !== "@end";
  const [nodes, definitions, ref] = await Promise.all([
    carry(taken, links),
    divideDefinitions(fromId, taken.nodes, context),
    typeof to === "string" ? findAnchor(to, before ?? after, endsSection, context) : "",
  ]);
  const relink = async (sources: LabelSources, home: Home): Promise<LabelSources> => {
    const relinked: LabelSources = new Map();
    for (const [label, markdown] of sources)
      relinked.set(label, await links.rewrite({ type: "linkDefinition", markdown }, fromId, home));
    return relinked;
  };
  const kept = whole.section && joinDefinitions(await relink(definitions.kept, fromId));
  const removal: Edit = kept
    ? { op: "replace", content: kept, ...whole, why }
    : { op: "delete", ...whole, why };
  const out = { id: fromId, what: [removal], baseVersion };
  const [content, copied] = [joinSource(nodes, taken.gaps), await relink(definitions.copied, to)];
  if (typeof to !== "string") {
    const body = [content, joinDefinitions(copied)].filter(Boolean).join("\n\n");
    const create = { ...to, content: `${body}\n`, sessionId: context.options.sessionId };
    return [out, { id: null, what: { create } }];
  }
  const what: Edit[] = [{ op: before === undefined ? "insertAfter" : "insertBefore", ref, content, why }];
  const lacking = joinDefinitions(await fitDefinitions(to, listDefinitions(nodes), copied, context));
  if (lacking) what.push({ op: "insertAfter", ref: "@end", content: lacking, why });
  return [out, { id: to, what }];
}

/** One part for each document. A document that is made comes last, so that a proposal opens with one that exists. */
export function joinParts(parts: RequestPart[]): RequestPart[] {
  const edited = parts.filter(({ id }) => id !== null);
  const joined = [...groupBy(edited, ({ id }) => id)].map(([id, own]) => ({
    id,
    what: own.flatMap(({ what }) => what as Edit[]),
    baseVersion: own.find(({ baseVersion }) => baseVersion !== undefined)?.baseVersion,
  }));
  return [...joined, ...parts.filter(({ id }) => id === null)];
}

/** Appends one document's text to another and deletes it, both or neither. */
export async function planMerge(fromId: string, to: string, context: ToolContext): Promise<PlannedWrite> {
  const { workspace } = context;
  if (fromId === to) throw new AgentDocsError("invalid_input", "docId and toDocId must differ.");
  const [{ document, nodes: stored, gaps }, children] = await Promise.all([
    workspace.documents.read(fromId),
    workspace.documents.tree({ parentId: fromId, depth: 1 }),
  ]);
  if (children.length > 0)
    throw new AgentDocsError(
      "invalid_input",
      "Its child documents would be deleted with it. Move them first.",
    );
  const departure = { fromId, to, nodes: stored, isWhole: true };
  const links = new MovedLinks([departure], workspace);
  // Front matter counts only at the top of a file. Elsewhere it would read as a rule and a heading.
  const nodes = (await carry(departure, links)).map((node) =>
    node.type === "frontMatter" ? { ...node, markdown: `~~~~yaml\n${node.markdown}\n~~~~` } : node,
  );
  const [mended] = await Promise.all([
    links.mendOthers([]),
    fitDefinitions(to, listDefinitions(nodes), new Map(), context),
  ]);
  const opening = nodes.find(({ type }) => type !== "frontMatter");
  const content = (opening?.type === "heading" ? "" : `## ${document.title}\n\n`) + joinSource(nodes, gaps);
  const together: RequestPart[] = [
    ...joinParts([{ id: to, what: [{ op: "insertAfter", ref: "@end", content }] }, ...mended]),
    { id: fromId, what: { delete: true }, baseVersion: document.version },
  ];
  return { docId: null, request: { together } };
}
