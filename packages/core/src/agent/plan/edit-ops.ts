// Turns one of editDocument's edits into requests, on its own document and on any that it moves text to.
import type { Edit } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { RequestPart } from "../../api/proposals.ts";
import type { ToolContext } from "../definition.ts";
import { isFullRef, isRef, refuseUnused, required } from "../schema.ts";
import { type DividedDefinitions, divideDefinitions, fitDefinitions, joinDefinitions } from "./references.ts";
import { chooseSectionRef, joinSource, readSection } from "./sections.ts";

const argumentsByOp = {
  update: ["content"],
  replace: ["content"],
  insertBefore: ["content"],
  insertAfter: ["content"],
  delete: [],
  move: ["before", "after", "toDocId"],
  replaceText: ["find", "content"],
  split: [],
} as const;

export const ops = Object.keys(argumentsByOp) as (keyof typeof argumentsByOp)[];

/** An edit as a model writes it. */
export interface FlatEdit {
  op: (typeof ops)[number];
  ref?: string;
  content?: string;
  find?: string;
  all?: boolean;
  before?: string;
  after?: string;
  section?: boolean;
  toDocId?: string;
  docId?: string;
  why?: string;
}

/** The edit as the workspace takes it, with its refs as they were given. Splitting deletes what it copies. */
export function toEdit(flat: FlatEdit): Edit {
  const { op, ref, content, find, all, before, after, toDocId, why } = flat;
  refuseUnused({ content, find, before, after, toDocId }, ["ref", ...argumentsByOp[op]], op);
  if (op === "replaceText")
    return { op, find: required(find, "find", op), content: required(content, "content", op), all, ref, why };
  const common = { ref: required(ref, "ref", op), why };
  if (op === "delete" || op === "split") return { op: "delete", ...common };
  if (op === "move") return { op, ...common, before, after };
  return { op, ...common, content: required(content, "content", op) };
}

/** A ref as it is, or the id of the heading with that text. With `wholeSection`, that of its section's last block. */
async function findAnchor(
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

/** Takes a node or a section out of its document, with its text as it is stored. Nothing is lost, so none need be seen. */
async function cut(
  docId: string,
  { ref = "", section, why }: FlatEdit,
  context: ToolContext,
): Promise<{ part: RequestPart; content: string; title: string; definitions: DividedDefinitions }> {
  if (section) {
    const read = await readSection(docId, ref, "stored", context);
    const definitions = await divideDefinitions(docId, read.nodes, context);
    const kept = joinDefinitions(definitions.kept);
    const whole = { ref: read.ref, section: true, why };
    const what: Edit[] = [kept ? { op: "replace", content: kept, ...whole } : { op: "delete", ...whole }];
    const title = read.title || "Untitled";
    return {
      part: { id: docId, what, baseVersion: read.document.version },
      content: joinSource(read),
      title,
      definitions,
    };
  }
  const [node] = await context.workspace.documents.findNodes(docId, [
    await findAnchor(docId, ref, false, context),
  ]);
  if (!node)
    throw new AgentDocsError("not_found", `The document has no node ${ref}. Read it again for its refs.`);
  return {
    part: { id: docId, what: [{ op: "delete", ref: isFullRef(ref) ? ref : node.ref, why }] },
    content: node.markdown,
    title: "",
    definitions: await divideDefinitions(docId, [node], context),
  };
}

async function moveAcross(
  docId: string,
  toDocId: string,
  flat: FlatEdit,
  context: ToolContext,
): Promise<RequestPart[]> {
  const { before, after = "@end", section = false, why } = flat;
  const [{ part, content, definitions }, ref] = await Promise.all([
    cut(docId, flat, context),
    findAnchor(toDocId, before ?? after, section && before === undefined && after !== "@end", context),
  ]);
  const what: Edit[] = [{ op: before === undefined ? "insertAfter" : "insertBefore", ref, content, why }];
  const lacking = joinDefinitions(await fitDefinitions(toDocId, definitions, context));
  if (lacking) what.push({ op: "insertAfter", ref: "@end", content: lacking, why });
  return [part, { id: toDocId, what }];
}

/** A replacement within a section is one in each of its blocks that holds the text. */
async function replaceInSection(
  docId: string,
  edit: Extract<Edit, { op: "replaceText" }>,
  context: ToolContext,
): Promise<Edit[]> {
  const { nodes, heading } = await readSection(
    docId,
    `${required(edit.ref, "ref", "section")}`,
    "pending",
    context,
  );
  const holders = nodes.filter(({ markdown }) => markdown.includes(edit.find));
  if (holders.length > 1 && !edit.all) {
    const ids = holders.map(({ id }) => id).join(", ");
    throw new AgentDocsError(
      "ambiguous_match",
      `The text is in ${ids}. Quote more of it, or pass all: true.`,
    );
  }
  if (holders.length === 0)
    throw new AgentDocsError(
      "no_match",
      `The section at ${heading.id} does not hold that text as written. Read it.`,
    );
  return holders.map(({ id }) => ({ ...edit, ref: id }));
}

async function resolveEdit(
  docId: string,
  edit: Edit,
  section: boolean,
  context: ToolContext,
): Promise<Edit[]> {
  if (edit.op === "replaceText" && (section || (edit.ref !== undefined && !isRef(`${edit.ref}`))))
    return replaceInSection(docId, edit, context);
  if (edit.op === "replaceText") return [edit];
  const name = `${edit.ref}`;
  if (edit.op === "insertBefore" || edit.op === "insertAfter")
    return [{ ...edit, ref: await findAnchor(docId, name, section && edit.op === "insertAfter", context) }];
  const read = section ? await readSection(docId, name, "pending", context) : undefined;
  if (edit.op !== "move") {
    const whole = read && { section: true as const, ref: chooseSectionRef(read, name, context) };
    return [{ ...edit, ...whole }];
  }
  const [before, after] = await Promise.all(
    [edit.before, edit.after].map((place) => place && findAnchor(docId, `${place}`, false, context)),
  );
  return [{ ...edit, before, after, ...(read && { section: true, ref: read.heading.ref }) }];
}

export async function planEdit(
  docId: string,
  flat: FlatEdit,
  edit: Edit,
  context: ToolContext,
): Promise<RequestPart[]> {
  if (flat.op === "split") {
    const { part, content, title, definitions } = await cut(docId, { ...flat, section: true }, context);
    const body = [content, joinDefinitions(definitions.copied)].filter(Boolean).join("\n\n");
    const create = { title, parentId: docId, content: `${body}\n`, sessionId: context.options.sessionId };
    return [part, { id: null, what: { create } }];
  }
  if (flat.toDocId !== undefined && flat.toDocId !== docId)
    return moveAcross(docId, flat.toDocId, flat, context);
  return [{ id: docId, what: await resolveEdit(docId, edit, flat.section === true, context) }];
}
