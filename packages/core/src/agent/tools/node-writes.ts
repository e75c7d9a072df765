import * as z from "zod/v4";
import type { Edit } from "../../api/edits.ts";
import { type Defined, type Outcome, type WriteResult, writeTool } from "../definition.ts";
import { count, docId, flag, listOf, optional, required, token } from "../schema.ts";
import { contentWrite, editWrite } from "./body-writes.ts";

type ContentOp = "update" | "replace" | "insertBefore" | "insertAfter";
type EditTool<Input, Fields = object> = Defined<
  "nodes",
  Input,
  WriteResult<Fields & { action: string }>,
  false
>;

const content = z.string().describe("Markdown");

/** A tool whose whole job is to turn its input into edits. */
function editTool<Input extends { docId: string }, Fields extends object = object>(definition: {
  action: string;
  description: string;
  input: z.ZodType<Input>;
  edits(input: Input): Edit[];
  fields?(outcome: Outcome): Fields;
}): EditTool<Input, Fields> {
  const { action, description, input, edits, fields } = definition;
  return writeTool("nodes", {
    action,
    description,
    input,
    plan: (call, context) => editWrite(call.docId, edits(call), context),
    report: (outcome) => ({ ...(fields?.(outcome) as Fields), action }),
    draft: (call) => ({ docId: call.docId, edits: edits(call) }),
  });
}

function nodeTool(
  op: ContentOp,
  description: string,
): EditTool<{ docId: string; nodeRef: string; content: string }> {
  return editTool({
    action: op,
    description,
    input: z.object({ docId, nodeRef: token, content }),
    edits: ({ nodeRef, content }) => [{ op, ref: nodeRef, content }],
  });
}

function edgeTool(
  action: "append" | "prepend",
  description: string,
): EditTool<{ docId: string; content: string }> {
  return editTool({
    action,
    description,
    input: z.object({ docId, content }),
    edits: ({ content }) => [
      action === "append"
        ? { op: "insertAfter", ref: "@end", content }
        : { op: "insertBefore", ref: "@start", content },
    ],
  });
}

export const updateNodes = nodeTool(
  "update",
  "Rewrite one block, list item or table row, which keeps its id. Needs its full ref (12kqd) and all of its new text.",
);
export const replaceNodes = nodeTool(
  "replace",
  "Swap one node for different content, as new nodes. Needs its full ref. To reword a node, use updateNodes.",
);
export const insertNodesBefore = nodeTool(
  "insertBefore",
  "Insert Markdown before a block, list item or table row.",
);
export const insertNodesAfter = nodeTool(
  "insertAfter",
  "Insert Markdown after a block, list item or table row.",
);
export const appendContent = edgeTool("append", "Add Markdown at the end of a document. Needs no read.");
export const prependContent = edgeTool(
  "prepend",
  "Add Markdown at the start of a document, below its title. Needs no read.",
);

export const deleteNodes = editTool({
  action: "delete",
  description: "Delete blocks, list items or table rows, by their full refs.",
  input: z.object({ docId, nodeRefs: listOf(token) }),
  edits: ({ nodeRefs }) => [...new Set(nodeRefs)].map((ref) => ({ op: "delete", ref })),
  fields: ({ changes }): { deletedCount: number } => ({ deletedCount: changes.length }),
});

export const searchAndReplaceInDoc = editTool({
  action: "replaceText",
  description:
    "Replace literal text in a document; best for small changes, and needs no refs. The text must occur once, unless `all` is set.",
  input: z.object({ docId, search: z.string(), replace: z.string(), all: optional(flag) }),
  edits: ({ search, replace, all }) => [{ op: "replaceText", find: search, content: replace, all }],
  fields: ({ changes }): { replaced: number } => ({
    replaced: changes.reduce((sum, change) => sum + (change.replaced ?? 0), 0),
  }),
});

const flatEdit = z.object({
  op: z.enum(["update", "replace", "insertBefore", "insertAfter", "delete", "move", "replaceText"]),
  ref: optional(token),
  // Not `optional`: replacing text with "" deletes it.
  content: z.preprocess((value) => value ?? undefined, content.optional()).optional(),
  find: optional(z.string()),
  all: optional(flag),
  before: optional(token),
  after: optional(token),
});

function editOf({ op, ref, content, find, all, before, after }: z.output<typeof flatEdit>): Edit {
  if (op === "replaceText") {
    return { op, find: required(find, "find", op), content: required(content, "content", op), all, ref };
  }
  const target = required(ref, "ref", op);
  if (op === "delete") return { op, ref: target };
  if (op === "move") return { op, ref: target, before, after };
  return { op, ref: target, content: required(content, "content", op) };
}

export const editDocument = editTool({
  action: "edit",
  description:
    "Make one or more edits to a document, all or none; each refers to the text as you read it. update (the node's whole new text; keeps its id), replace, insertBefore, insertAfter: ref, content. delete: ref. move: ref, and the ref to put it before or after. replaceText (best for a few words): literal find, content to put there, all?, ref? to search only that node. A ref is like 12kqd, from reading the document; insertBefore @start and insertAfter @end need no read.",
  input: z.object({ docId, edits: listOf(flatEdit) }),
  edits: ({ edits }) => edits.map(editOf),
});

export const setDocumentFromMarkdown = writeTool("nodes", {
  action: "setContent",
  description:
    "Replace a document's whole body. Read all of it first. For anything less than a rewrite, edit the nodes instead.",
  input: z.object({ docId, markdown: z.string(), version: optional(count).describe("From a full read") }),
  plan: ({ docId, markdown, version }, context) =>
    contentWrite(docId, { content: markdown }, version, context),
  report: (): { action: string } => ({ action: "setContent" }),
  draft: ({ docId, markdown }) => ({ docId, edits: [], content: markdown }),
});
