import type { Role, Workspace } from "@agent-docs/core";

/** The things that a call may name. */
export interface Targets {
  document: string;
  deleted: string;
  memory: string;
  proposal: string;
  share: string;
  session: string;
}

type Call = (workspace: Workspace, targets: Targets) => unknown;

const append = [{ op: "insertAfter" as const, ref: "@end", content: "More" }];
const future = "2999-01-01";
const record = { path: "a.md", hash: "h", version: 1, title: "T", tags: [], parentId: null, stamp: "" };
const nothing = { format: 2 as const, documents: [], proposals: [], shares: [] };

/** Runs a call on a document, and on a memory. */
const onBoth = (call: (workspace: Workspace, id: string) => unknown): Call[] => [
  (workspace, { document }) => call(workspace, document),
  (workspace, { memory }) => call(workspace, memory),
];

/** Every Workspace call but `subscribe`: the least role that may make it with no scope, and ways to make it. */
export const calls: Record<string, [Role, ...Call[]]> = {
  "documents.get": ["reader", ...onBoth((w, id) => w.documents.get(id))],
  "documents.info": ["reader", ...onBoth((w, id) => w.documents.info(id)), (w) => w.documents.info("folder")],
  "documents.summary": ["reader", ...onBoth((w, id) => w.documents.summary(id))],
  "documents.nodes": ["reader", ...onBoth((w, id) => w.documents.nodes(id))],
  "documents.read": ["reader", ...onBoth((w, id) => w.documents.read(id))],
  "documents.findNodes": ["reader", ...onBoth((w, id) => w.documents.findNodes(id, [1]))],
  "documents.outline": ["reader", ...onBoth((w, id) => w.documents.outline(id))],
  "documents.blocks": ["reader", ...onBoth((w, id) => w.documents.blocks(id))],
  "documents.blocksSince": ["reader", ...onBoth((w, id) => w.documents.blocksSince(id, 0))],
  "documents.links": ["reader", ...onBoth((w, id) => w.documents.links(id))],
  "documents.linkEdits": [
    "reader",
    (w, t) => w.documents.linkEdits(t.document, { title: "Other" }),
    (w, t) => w.documents.linkEdits("note", { parentId: t.document }),
  ],
  "documents.list": [
    "reader",
    ...[
      {},
      { keyword: "plan" },
      { tag: "plan" },
      { deleted: true },
      { type: "memory" as const },
      { pageSize: 1 },
    ].map(
      (input): Call =>
        (w) =>
          w.documents.list(input),
    ),
  ],
  "documents.tree": [
    "reader",
    (w) => w.documents.tree(),
    (w) => w.documents.tree({ depth: 1 }),
    (w, t) => w.documents.tree({ parentId: t.document }),
  ],
  "documents.findByTitle": ["reader", (w) => w.documents.findByTitle("plan")],
  "history.list": ["reader", ...onBoth((w, id) => w.history.list(id))],
  "history.get": ["reader", ...onBoth((w, id) => w.history.get(id, 1))],
  "history.diff": ["reader", ...onBoth((w, id) => w.history.diff(id, 1, 1))],
  "proposals.list": [
    "reader",
    (w) => w.proposals.list(),
    ...onBoth((w, documentId) => w.proposals.list({ documentId })),
  ],
  "proposals.get": ["reader", (w, t) => w.proposals.get(t.proposal)],
  "proposals.read": ["reader", ...onBoth((w, id) => w.proposals.read(id))],
  "memory.list": [
    "reader",
    (w) => w.memory.list(),
    (w) => w.memory.list({ key: "plan" }),
    (w) => w.memory.list({ tag: "plan" }),
  ],
  "memory.review": ["reader", (w, t) => w.memory.review(t.memory)],
  "memory.compare": ["reader", (w) => w.memory.compare({ content: "Has a plan" })],
  "memory.inspect": [
    "reader",
    (w, t) => w.memory.inspect({ id: t.memory }),
    (w) => w.memory.inspect({ key: "plan", content: "Has a plan" }),
  ],
  "memory.context": ["reader", (w) => w.memory.context({ query: "plan" })],
  "memory.turn": ["reader", (w, t) => w.memory.turn({ messages: ["plan"], sessionId: t.session })],
  "conversations.list": ["reader", (w) => w.conversations.list()],
  "conversations.get": ["reader", (w, t) => w.conversations.get(t.session)],
  "files.list": [
    "reader",
    (w) => w.files.list("vault"),
    (w, t) => w.files.list("vault", { ids: [t.document] }),
  ],
  "activity.list": [
    "reader",
    (w) => w.activity.list(),
    ...onBoth((w, documentId) => w.activity.list({ documentId })),
  ],
  search: [
    "reader",
    (w) => w.search("plan"),
    (w) => w.search("plan", { type: "conversation" }),
    (w, t) => w.search("plan", { documentId: t.document }),
    (w, t) => w.search("plan", { under: t.document }),
  ],
  searchPage: [
    "reader",
    (w) => w.searchPage("plan", { exact: true }),
    (w) => w.searchPage("plan", { tag: "plan" }),
  ],
  permissions: ["reader", (w) => w.permissions()],

  "proposals.create": [
    "suggester",
    ...[
      append,
      { delete: true as const },
      { update: { title: "U" } },
      { content: "New", baseVersion: 1 },
    ].flatMap((what) => onBoth((w, id) => w.proposals.create(id, what))),
    (w, t) => w.proposals.create("note", { move: { parentId: t.document } }),
    (w, t) => w.proposals.create(t.deleted, { restore: true }),
    (w, t) => w.proposals.create(null, { create: { title: "T", parentId: t.document } }),
    (w, t) => w.proposals.create(null, { together: [{ id: t.document, what: append }] }),
  ],
  "proposals.preview": [
    "suggester",
    ...onBoth((w, documentId) =>
      w.proposals.preview({ toolCallId: "c", documentId, edits: append, done: false }),
    ),
  ],
  "proposals.withdraw": ["suggester", (w, t) => w.proposals.withdraw(t.proposal)],

  "proposals.accept": ["editor", (w, t) => w.proposals.accept(t.proposal)],
  "proposals.reject": ["editor", (w, t) => w.proposals.reject(t.proposal)],
  "proposals.apply": ["editor", ...onBoth((w, id) => w.proposals.apply(id, append))],
  "documents.create": [
    "editor",
    (w) => w.documents.create({ title: "T" }),
    (w, t) => w.documents.create({ title: "T", parentId: t.document }),
  ],
  "documents.createAll": ["editor", (w, t) => w.documents.createAll([{ title: "T", parentId: t.document }])],
  "documents.update": ["editor", ...onBoth((w, id) => w.documents.update(id, { tags: ["new"] }))],
  "documents.edit": ["editor", ...onBoth((w, id) => w.documents.edit(id, append))],
  "history.revert": ["editor", ...onBoth((w, id) => w.history.revert(id, 1))],
  "documents.move": [
    "editor",
    (w, t) => w.documents.move(t.document),
    ...["parentId", "before", "after"].map(
      (key): Call =>
        (w, t) =>
          w.documents.move("note", { [key]: t.document }),
    ),
  ],
  "documents.restore": ["editor", (w, t) => w.documents.restore(t.deleted)],
  "files.record": ["editor", (w, t) => w.files.record("vault", [{ id: t.document, record }])],
  "memory.remember": ["editor", (w) => w.memory.remember({ key: "plan", content: "Has a new plan" })],
  "memory.rememberAll": ["editor", (w) => w.memory.rememberAll([{ content: "Has another plan" }])],
  "memory.unlearned": ["editor", (w, t) => w.memory.unlearned({ messages: ["plan"], sessionId: t.session })],
  "memory.saveLearned": [
    "editor",
    (w, t) =>
      w.memory.saveLearned({ sessionId: t.session, digests: ["d"], memories: [{ content: "Learned" }] }),
  ],
  "conversations.append": [
    "editor",
    (w, t) => w.conversations.append(t.session, [{ id: "m", role: "user", text: "Hi" }]),
  ],
  "conversations.record": [
    "editor",
    (w, t) => w.conversations.record(t.session, { messages: [{ role: "user", text: "Hi" }] }),
  ],
  "conversations.delete": ["editor", (w, t) => w.conversations.delete(t.session)],

  "shares.create": ["owner", (w, t) => w.shares.create(t.document)],
  "shares.list": ["owner", (w, t) => w.shares.list(t.document)],
  "shares.revoke": ["owner", (w, t) => w.shares.revoke(t.share)],
  export: ["owner", (w) => w.export()],
  exportRecords: ["owner", (w) => Array.fromAsync(w.exportRecords())],
  import: ["owner", (w) => w.import(nothing)],
  importRecords: [
    "owner",
    (w) =>
      w.importRecords([
        { type: "start", format: 2 },
        { type: "end", records: 0 },
      ]),
  ],
  "history.prune": [
    "owner",
    (w) => w.history.prune({ before: future }),
    (w, t) => w.history.prune({ before: future, documentId: t.document }),
  ],
  "proposals.prune": ["owner", (w) => w.proposals.prune({ before: future })],
  "documents.delete": ["editor", ...onBoth((w, id) => w.documents.delete(id))],
  "documents.purge": ["owner", ...onBoth((w, id) => w.documents.purge(id))],
};
