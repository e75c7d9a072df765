import type { Workspace, WorkspaceOptions } from "@agent-docs/core";
import { seeded, sentence } from "../inputs.ts";

const random = seeded(5);
export const member = { scope: "member" };
const bot = { under: "folder-0", role: "reader" } as const;

/** Each call, with the limits of the handle that makes it. */
export const workspaceCalls: Record<string, [WorkspaceOptions, (workspace: Workspace) => Promise<unknown>]> =
  {
    "documents.links": [member, (w) => w.documents.links("note-50")],
    "documents.linkEdits": [member, (w) => w.documents.linkEdits("note-50", { title: "Other" })],
    "documents.list": [member, (w) => w.documents.list({ type: "document" })],
    "documents.list, by a rare tag": [member, (w) => w.documents.list({ tag: "folder-0" })],
    "documents.list, by a tag that all have": [member, (w) => w.documents.list({ tag: "note" })],
    "documents.list, by a keyword": [member, (w) => w.documents.list({ keyword: "Note 5" })],
    "documents.tree of one folder": [member, (w) => w.documents.tree({ parentId: "folder-0" })],
    "documents.tree, whole": [member, (w) => w.documents.tree()],
    "activity.list": [member, (w) => w.activity.list()],
    "activity.list of a document": [member, (w) => w.activity.list({ documentId: "note-50" })],
    "documents.get, in a subtree": [bot, (w) => w.documents.get("note-50")],
    "documents.list, in a subtree": [bot, (w) => w.documents.list()],
    "activity.list, in a subtree": [bot, (w) => w.activity.list()],
    "search, in a subtree": [bot, (w) => w.search(sentence(random, 4))],
    "search of conversations": [member, (w) => w.search(sentence(random, 4), { type: "conversation" })],
    "search, exact": [member, (w) => w.search("[[Note 51]]", { exact: true })],
    "memory.turn, the first": [
      member,
      (w) => w.memory.turn({ sessionId: crypto.randomUUID(), messages: [sentence(random)] }),
    ],
    "memory.rememberAll of ten": [
      member,
      (w) => w.memory.rememberAll(Array.from({ length: 10 }, () => ({ content: sentence(random) }))),
    ],
    "memory.list": [member, (w) => w.memory.list()],
    "conversations.list": [member, (w) => w.conversations.list()],
    "conversations.get": [member, (w) => w.conversations.get("chat-0", { limit: 20 })],
    "conversations.append": [
      member,
      (w) => w.conversations.append("chat-new", [{ role: "user", text: sentence(random) }]),
    ],
    "Propose, revise and accept": [
      member,
      async ({ proposals }) => {
        const edit = (): Parameters<typeof proposals.create>[1] => [
          { op: "update", ref: 1, content: sentence(random) },
        ];
        const first = await proposals.create("note-7", edit());
        await proposals.accept((await proposals.create("note-7", edit(), { replaces: first.id })).id, {
          rest: "pending",
        });
      },
    ],
  };

/** Runs a tool, and gives the text that a model would read. It throws if the call is refused. */
export type CallTool = (name: string, input: Record<string, unknown>) => Promise<string>;

/** Makes a proposal and takes it back, so that each round starts from the same state. */
async function proposeAndWithdraw(call: CallTool, ...request: Parameters<CallTool>): Promise<void> {
  const { proposalId } = JSON.parse(await call(...request));
  await call("withdrawProposal", { proposalId });
}

export const toolCalls: Record<string, (call: CallTool) => Promise<unknown>> = {
  "Read a section, by the note's title": (call) => call("getDocText", { docId: "Note 50", section: "Next" }),
  "Read an outline": (call) => call("getDocText", { docId: "note-50", outline: true }),
  "Read links": (call) => call("getDocText", { docId: "note-50", links: true }),
  "List a folder": (call) => call("document", { action: "list", parentId: "folder-0" }),
  "List by a tag that all have": (call) => call("document", { action: "list", tag: "note" }),
  Search: (call) => call("searchDocuments", { query: sentence(random, 4) }),
  "Search conversations": (call) =>
    call("searchDocuments", { query: sentence(random, 4), type: "conversation" }),
  "Tell what changed": (call) => call("history", { action: "changes", since: "today" }),
  Remember: (call) => call("remember", { content: sentence(random) }),
  "Propose an edit, and withdraw": (call) =>
    proposeAndWithdraw(call, "editDocument", {
      docId: "note-8",
      edits: [{ op: "replaceText", find: "See", content: sentence(random) }],
    }),
  "Propose moving a section to another note, and withdraw": (call) =>
    proposeAndWithdraw(call, "editDocument", {
      docId: "note-9",
      edits: [{ op: "move", ref: "Next", section: true, toDocId: "note-20" }],
    }),
  "Propose renaming a linked note, and withdraw": (call) =>
    proposeAndWithdraw(call, "document", { action: "update", docId: "note-30", title: sentence(random, 3) }),
};
