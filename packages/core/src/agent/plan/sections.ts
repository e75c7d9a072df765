// A section is a heading with all that stands under it, up to the next heading of its level or above.
import type { NodePage, ReadInput } from "../../api/documents.ts";
import type { DocumentNode, Edit } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { Workspace } from "../../api/workspace.ts";
import { sectionRef } from "../../markdown/ref.ts";
import { headingOf } from "../../markdown/text.ts";
import type { ToolContext } from "../definition.ts";
import { layOutPage, withDescendants } from "../output/text-page.ts";
import { isFullRef, isRef, readId } from "../schema.ts";

export interface Section extends NodePage {
  heading: DocumentNode;
  /** The heading's visible text. */
  title: string;
  /** Stands for all of the section's text, as a node's ref does for the node's. */
  ref: string;
}

/** Unseen text that a refusal quotes. More is read with a tool. */
const quotedLength = 4000;

/** A model names a section by a ref or by its heading's text. A number alone is an id, unless it has its `#` marks. */
export function locateSection(name: string | undefined): Pick<ReadInput, "section" | "heading"> {
  return name === undefined || isRef(name) ? { section: name } : { heading: name };
}

/** With `pending`, the section as the model reads it: with its own waiting edits. */
export async function readSection(
  docId: string,
  name: string,
  view: "stored" | "pending",
  { workspace, options }: ToolContext,
): Promise<Section> {
  const place = locateSection(name);
  const page = await (view === "stored"
    ? workspace.documents.read(docId, place)
    : workspace.proposals.read(docId, { ...place, sessionId: options.sessionId }));
  const [heading] = page.nodes;
  // A write never widens a paragraph's ref to its section, as a read does.
  const named = place.section === undefined || readId(name) === heading?.id;
  if (heading?.type !== "heading" || !named)
    throw new AgentDocsError("invalid_input", `${name} is not a heading. Give the heading's ref or text.`);
  const title = headingOf({ type: heading.type, source: heading.markdown })?.text ?? "";
  return { ...page, heading, title, ref: sectionRef(page.nodes.map(({ ref }) => ref)) };
}

/** The stored nodes that edits name, sections whole. A ref that is not stored is left for the write itself to judge. */
export async function readNamedNodes(
  docId: string,
  edits: readonly Edit[],
  { documents }: Workspace,
): Promise<DocumentNode[]> {
  const refs = edits.flatMap(({ ref }) => ref ?? []);
  const sections = edits
    .filter((edit) => "section" in edit && edit.section)
    .map(({ ref }) => documents.read(docId, { section: ref }).catch(() => undefined));
  const [nodes, pages] = await Promise.all([
    refs.length > 0 ? documents.findNodes(docId, refs) : [],
    Promise.all(sections),
  ]);
  return [...nodes, ...pages.flatMap((page) => page?.nodes ?? [])].filter((node) => node !== null);
}

/** A ref as it is, or the id of the heading with that text. With `wholeSection`, that of its section's last block. */
export async function findAnchor(
  docId: string,
  name: string,
  wholeSection: boolean,
  context: ToolContext,
): Promise<string> {
  if (isRef(name) && !wholeSection) return name;
  if (isRef(name)) {
    const [node] = await context.workspace.documents.findNodes(docId, [name]);
    if (node?.type !== "heading") return name;
  }
  const { heading, nodes } = await readSection(docId, name, "pending", context);
  return `${(wholeSection ? (nodes.at(-1) ?? heading) : heading).id}`;
}

/**
 * The ref by which to overwrite a section: its own if the model has seen all of it. If the model never read it, it
 * is the heading's, which serves only for a proposal, where a person reads it instead. If the model read it and has
 * not seen what it holds now, this throws `conflict` with that text.
 */
export function chooseSectionRef(section: Section, given: string, context: ToolContext): string {
  const { known, shown, meter } = context;
  const { document, nodes, heading, ref } = section;
  if (given.endsWith(ref) || known.version(document.id) === document.version) return ref;
  // A list that took several pages was shown item by item.
  const isSeen = (node: DocumentNode): boolean =>
    known.has(node.ref) || (node.children?.every(isSeen) ?? false);
  const unseen = nodes.filter((node) => !isSeen(node) && !(node === heading && given === section.title));
  if (unseen.length === 0) return ref;
  const wasRead = withDescendants(nodes).some((node) => known.hasRead(node.ref));
  // A heading with nothing under it has the section's ref for its own.
  if (!wasRead && nodes.length > 1) return isFullRef(given) ? given : heading.ref;
  const layout = { meter, limit: quotedLength, pending: new Set<string>() };
  const page = layOutPage({ nodes: unseen, gaps: unseen.map(() => "\n\n"), next: null }, undefined, layout);
  if (!page.next) shown.noteRead(page.refs);
  throw new AgentDocsError(
    "conflict",
    page.next
      ? "Nothing was written: the section holds text that you have not seen. Read all of it, then call again."
      : `Nothing was written: the section also holds this, which you had not seen. Call again if it should go too.\n${page.marked.trimEnd()}`,
  );
}
