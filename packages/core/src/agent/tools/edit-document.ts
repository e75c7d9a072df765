import * as z from "zod/v4";
import { AgentDocsError } from "../../api/errors.ts";
import { withLineFeeds } from "../../markdown/split.ts";
import { type PlannedWrite, type ToolContext, writeTool } from "../definition.ts";
import { withinPageSize } from "../page-size.ts";
import { refuseEmpty } from "../plan/body-writes.ts";
import { ops, type PlacedEdit, planEdits, toEdit } from "../plan/edit-ops.ts";
import { docId, fields, flag, looseList, optional, required, reviewFields, token } from "../schema.ts";

const everyDocument = "*";
/** As many as a person can review at once. */
const mostDocuments = 100;
const mostWideEdits = 100;

const flatEdit = fields({
  op: z.enum(ops),
  ref: optional(token),
  // Not `optional`: replacing text with "" deletes it.
  content: z.preprocess((value) => value ?? undefined, z.string().optional()).optional(),
  find: optional(z.string()),
  all: optional(flag),
  section: optional(flag),
  before: optional(token),
  after: optional(token),
  toDocId: optional(docId),
  docId: optional(docId).describe("If another"),
  why: optional(z.string()).describe("Briefly, if not plain"),
});

const input = fields({ docId: optional(docId), edits: looseList(flatEdit), ...reviewFields });

/** The documents that hold a text just as it is written, but for line endings. Memories are corrected one by one. */
async function findHolders(text: string, { workspace }: ToolContext): Promise<string[]> {
  // The search goes by any letter case, and a replacement does not. A hit's own text mostly settles it.
  const holds = (source: string): boolean => withLineFeeds(source).includes(withLineFeeds(text));
  const found = new Map<string, boolean>();
  for (let offset = 0, more = true; more && found.size <= mostDocuments; ) {
    const page = await withinPageSize(200, (limit) =>
      workspace.searchPage(text, { type: "document", exact: true, limit, offset }),
    );
    for (const { documentId, snippet } of page.hits)
      found.set(documentId, found.get(documentId) || holds(snippet));
    offset += page.hits.length;
    more = page.more;
  }
  if (found.size > mostDocuments) {
    const message = `More than ${mostDocuments} documents hold that text. Search, and name some of them at a time.`;
    throw new AgentDocsError("limit_exceeded", message);
  }
  const holders: string[] = [];
  for (const [id, isSettled] of found)
    if (isSettled || holds((await workspace.documents.get(id)).content)) holders.push(id);
  return holders;
}

async function spreadEdit(flat: PlacedEdit, context: ToolContext): Promise<PlacedEdit[]> {
  if (flat.docId !== everyDocument) return [flat];
  if (flat.op !== "replaceText" || flat.ref !== undefined)
    throw new AgentDocsError("invalid_input", 'docId "*" is only for replaceText, with no ref.');
  const holders = await findHolders(required(flat.find, "find", flat.op), context);
  if (holders.length > 0) return holders.map((docId) => ({ ...flat, docId, all: true }));
  throw new AgentDocsError("no_match", `No document holds ${JSON.stringify(flat.find)} in that letter case.`);
}

function readsWidely({ op, section, toDocId, docId }: PlacedEdit): boolean {
  return section === true || op === "split" || toDocId !== undefined || docId === everyDocument;
}

async function plan(call: z.output<typeof input>, context: ToolContext): Promise<PlannedWrite> {
  const named = call.edits.map((flat) => ({
    ...flat,
    docId: required(flat.docId ?? call.docId, "docId", flat.op),
  }));
  refuseEmpty(named.map(toEdit));
  if (named.filter(readsWidely).length > mostWideEdits) {
    const message = `A call may have ${mostWideEdits} edits of sections or across documents. Send fewer at a time.`;
    throw new AgentDocsError("limit_exceeded", message);
  }
  const flats: PlacedEdit[] = [];
  for (const flat of named) flats.push(...(await spreadEdit(flat, context)));
  const parts = await planEdits(flats, context);
  const [only] = parts;
  return only && parts.length === 1
    ? { docId: only.id, request: only.what }
    : { docId: null, request: { together: parts } };
}

export const editDocument = writeTool("nodes", {
  effects: ["edit", "delete", "create", "remember"],
  action: "edit",
  description: `Edit documents: all the edits or none, each against the text as you read it. Content is Markdown. Give a summary. Ops:
replaceText (best for a few words; needs no read): literal, case-sensitive find, content; all for every match; ref to look only there. With docId "*", in every document.
update or replace (all its new text, with any sub-items; read it first), insertBefore, insertAfter: ref, content. @start and @end are refs.
delete: ref. move (never retype): ref; before, after or toDocId (default: its end).
split: ref of a heading, whose section becomes a child document.
With section, ref is a heading (or its text) and stands for all under it.
A "waiting" edit is not a failure: tell the user, and do not resend it. To change it, edit its text or pass replaces.`,
  input,
  plan,
  report: (): { action: string } => ({ action: "edit" }),
  draft: ({ docId, edits }) => {
    const plain = edits.filter(
      (edit) => !edit.section && !edit.toDocId && !edit.docId && edit.op !== "split",
    );
    return docId === undefined || docId === everyDocument ? undefined : { docId, edits: plain.map(toEdit) };
  },
});
