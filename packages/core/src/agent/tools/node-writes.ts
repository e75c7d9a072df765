import * as z from "zod/v4";
import type { Edit } from "../../api/edits.ts";
import { type Defined, type Stored, type WriteToolResult, writeTool } from "../definition.ts";
import { cleanEdits, refuseEmpty } from "../plan/body-writes.ts";
import { planContent } from "../plan/whole-body.ts";
import { count, docId, fields, flag, looseList, optional, reviewFields, token } from "../schema.ts";

type ContentOp = "update" | "replace" | "insertBefore" | "insertAfter";
type EditTool<Input, Fields = object> = Defined<
  "nodes",
  Input,
  WriteToolResult<Fields & { action: string }>,
  false
>;

/** A body may be a memory's, and an edit may drop a fact from it. */
const bodyEffects = ["edit", "remember", "delete"] as const;

const content = z.string().describe("Markdown");

/** A tool whose whole job is to turn its input into edits. */
function editTool<Input extends { docId: string }, Fields extends object = object>(definition: {
  action: string;
  description: string;
  input: z.ZodType<Input>;
  edits(input: Input): Edit[];
  tally?(stored: Stored): Fields;
}): EditTool<Input, Fields> {
  const { action, description, input, edits, tally } = definition;
  return writeTool("nodes", {
    effects: bodyEffects,
    action,
    description,
    input,
    async plan(call, context) {
      refuseEmpty(edits(call));
      return { docId: call.docId, request: await cleanEdits(call.docId, edits(call), context) };
    },
    report: (stored) => ({ ...(tally?.(stored) as Fields), action }),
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
    input: fields({ docId, nodeRef: token, content, ...reviewFields }),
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
    input: fields({ docId, content, ...reviewFields }),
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
  input: fields({ docId, nodeRefs: looseList(token), ...reviewFields }),
  edits: ({ nodeRefs }) => [...new Set(nodeRefs)].map((ref) => ({ op: "delete", ref })),
  tally: ({ changes }): { deletedCount: number } => ({ deletedCount: changes.length }),
});

export const searchAndReplaceInDoc = editTool({
  action: "replaceText",
  description:
    "Replace literal text in a document; best for small changes, and needs no refs. The text must occur once, unless `all` is set.",
  input: fields({ docId, search: z.string(), replace: z.string(), all: optional(flag), ...reviewFields }),
  edits: ({ search, replace, all }) => [{ op: "replaceText", find: search, content: replace, all }],
  tally: ({ changes }): { replaced: number } => ({
    replaced: changes.reduce((sum, change) => sum + (change.replaced ?? 0), 0),
  }),
});

export const setDocumentFromMarkdown = writeTool("nodes", {
  effects: bodyEffects,
  action: "setContent",
  description:
    "Replace a document's whole body. Read all of it first. For anything less than a rewrite, edit the nodes instead.",
  input: fields({
    docId,
    markdown: z.string(),
    version: optional(count).describe("From a full read"),
    ...reviewFields,
  }),
  plan: ({ docId, markdown, version }, context) =>
    planContent(docId, { content: markdown }, version, context),
  report: (): { action: string } => ({ action: "setContent" }),
  draft: ({ docId, markdown }) => ({ docId, edits: [], content: markdown }),
});
