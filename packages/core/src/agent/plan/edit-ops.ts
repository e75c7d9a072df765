// Turns editDocument's edits into requests, one for each document that they change.
import type { Edit } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { RequestPart } from "../../api/proposals.ts";
import { groupBy } from "../../common/group-by.ts";
import type { ToolContext } from "../definition.ts";
import { isRef, refuseUnused, required } from "../schema.ts";
import { cleanEdits } from "./body-writes.ts";
import { MovedLinks } from "./moved-links.ts";
import { chooseSectionRef, findAnchor, readSection } from "./sections.ts";
import { type Cut, cut, joinParts, paste, refuseOverlap } from "./transfer.ts";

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
interface FlatEdit {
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

/** An edit that names its document. */
export type PlacedEdit = FlatEdit & { docId: string };

export async function planEdits(flats: readonly PlacedEdit[], context: ToolContext): Promise<RequestPart[]> {
  // One after another, so that only one document is held at a time.
  const cuts = new Map<PlacedEdit | undefined, Cut>();
  for (const flat of flats)
    if (flat.op === "split" || (flat.toDocId ?? flat.docId) !== flat.docId)
      cuts.set(flat, await cut(flat, context));
  const links = new MovedLinks([...cuts.values()], context.workspace);
  const parts: RequestPart[] = [];
  for (const [id, own] of groupBy(flats, ({ docId }) => docId)) {
    for (const [index, edit] of (await cleanEdits(id, own.map(toEdit), context)).entries()) {
      const taken = cuts.get(own[index]);
      if (taken) parts.push(...(await paste(taken, links, context)));
      else parts.push({ id, what: await resolveEdit(id, edit, own[index]?.section === true, context) });
    }
  }
  for (const taken of cuts.values()) refuseOverlap(taken, parts);
  return joinParts([...parts, ...(await links.mendOthers(parts))]);
}
