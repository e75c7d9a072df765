// Each hook that reads, on SQLite, beside the Workspace call beneath it: from its mount to its data, from a change to
// its new render, and the calls that it makes. The changes' own time is left out.
import { createRequire } from "node:module";
import { setTimeout as sleep, setImmediate as tick } from "node:timers/promises";
import { createAgentDocs, type Workspace } from "@agent-docs/core";
import * as hooks from "@agent-docs/react";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { Scratch } from "../../../test/support/databases.ts";
import { fill } from "../features/fill.ts";
import { measure, median, report } from "../measure.ts";

// The peers bring a second React into this package, and hooks work only under the copy that they import.
const load = createRequire(import.meta.resolve("@agent-docs/react"));
const { createElement }: typeof import("react") = load("react");
const { createRoot }: typeof import("react-dom/client") = load("react-dom/client");

// The probes draw nothing, so React needs a window and a container but never touches them.
Object.assign(globalThis, { window: { HTMLIFrameElement: class {} } });
const createContainer = (): never =>
  ({ nodeType: 1, tagName: "DIV", addEventListener(): void {}, ownerDocument: null }) as never;

type Call = (workspace: Workspace) => Promise<unknown>;
type Case = [useHook: () => { data: unknown }, beneath: Call, change: Call];

let serial = 0;
const unique = (): string => `walrus ${++serial}`;
const append = (content: string): [{ op: "insertAfter"; ref: string; content: string }] => [
  { op: "insertAfter", ref: "@end", content },
];
const edit: Call = (w) => w.documents.edit("note-50", append(unique()));
const rename: Call = (w) => w.documents.update("note-60", { title: unique() });
const remember: Call = (w) => w.memory.remember({ content: `Saw ${unique()}` });
const say: Call = (w) => w.conversations.append("chat-0", [{ role: "user", text: unique() }]);
const editElsewhere: Call = (w) => w.documents.edit("note-150", append(`Line ${++serial}`));
const folder = { parentId: "folder-0", depth: 1 };

const cases: Record<string, Case> = {
  useDocument: [() => hooks.useDocument("note-50"), (w) => w.documents.get("note-50"), edit],
  useHistory: [() => hooks.useHistory("note-50"), (w) => w.history.list("note-50"), edit],
  useDocuments: [() => hooks.useDocuments(), (w) => w.documents.list(), edit],
  "useTree, one folder": [() => hooks.useTree(folder), (w) => w.documents.tree(folder), rename],
  "useTree, whole": [() => hooks.useTree(), (w) => w.documents.tree(), rename],
  useLinks: [
    () => hooks.useLinks("note-70"),
    (w) => w.documents.links("note-70"),
    (w) => w.documents.edit("note-80", append("[[Note 70]]")),
  ],
  useActivity: [() => hooks.useActivity(), (w) => w.activity.list(), edit],
  useSearch: [
    () => hooks.useSearch("narwhal", { limit: 20 }),
    (w) => w.search("narwhal", { limit: 20 }),
    (w) => w.documents.create({ title: unique(), content: "narwhal" }),
  ],
  useMemoryList: [() => hooks.useMemoryList(), (w) => w.memory.list(), remember],
  useMemories: [() => hooks.useMemories(), (w) => w.documents.list({ type: "memory" }), remember],
  useConversations: [() => hooks.useConversations(), (w) => w.conversations.list(), say],
  useConversation: [() => hooks.useConversation("chat-0"), (w) => w.conversations.get("chat-0"), say],
  useProposals: [
    () => hooks.useProposals({ status: "pending" }),
    (w) => w.proposals.list({ status: "pending" }),
    (w) => w.proposals.create("note-90", append(unique())),
  ],
};

/** The workspace, with each call of one of its groups, and each search, counted. */
function countCalls(workspace: Workspace, count: () => void): Workspace {
  const counted =
    (call: (...input: unknown[]) => unknown) =>
    (...input: unknown[]): unknown => {
      count();
      return call(...input);
    };
  const groups = (["documents", "history", "activity", "memory", "conversations", "proposals"] as const).map(
    (name) => [
      name,
      Object.fromEntries(Object.entries(workspace[name]).map(([key, call]) => [key, counted(call)])),
    ],
  );
  return { ...workspace, ...Object.fromEntries(groups), search: counted(workspace.search as never) };
}

function Probe({ useHook, onRender }: { useHook: Case[0]; onRender(data: unknown): void }): null {
  onRender(useHook().data);
  return null;
}

async function timeHook(
  workspace: Workspace,
  [useHook, beneath, change]: Case,
): Promise<Record<string, number>> {
  let calls = 0;
  let shown: unknown;
  let onData = (): void => {};
  const onRender = (data: unknown): void => {
    if (data !== undefined && data !== shown) onData();
    shown = data;
  };
  const nextData = (): Promise<number> =>
    new Promise((resolve) => (onData = () => resolve(performance.now())));
  const page = createElement(
    hooks.AgentDocsProvider,
    { workspace: countCalls(workspace, () => calls++) },
    createElement(Probe, { useHook, onRender }),
  );
  const { call } = await measure({ call: () => beneath(workspace) }, { rounds: 9, warmup: 2 });
  const settle = (): Promise<void> => sleep(10 + 4 * call);
  /** The calls that the hook makes in all for this many changes, one after another. */
  const countFor = async (changes: number, work: Call): Promise<number> => {
    const before = calls;
    for (let done = 0; done < changes; done++) await work(workspace).then(tick);
    await settle();
    return calls - before;
  };

  const [mounts, renders]: [number[], number[]] = [[], []];
  const counts = { other: 0, burst: 0 };
  const rounds = 5;
  for (let round = 1; round <= rounds; round++) {
    const root = createRoot(createContainer());
    const [start, mounted] = [performance.now(), nextData()];
    root.render(page);
    mounts.push((await mounted) - start);
    await settle();
    const rendered = nextData();
    await change(workspace);
    const changed = performance.now();
    renders.push(Math.max((await rendered) - changed, 0));
    await settle();
    if (round === rounds) {
      counts.other = await countFor(1, editElsewhere);
      counts.burst = await countFor(20, change);
    }
    root.unmount();
  }
  return {
    "The call (ms)": call,
    "Mount to data (ms)": median(mounts),
    "Change to render (ms)": median(renders),
    "Calls for a mount and a change": (calls - counts.other - counts.burst) / rounds,
    "For an edit of another note": counts.other,
    "For 20 changes in a row": counts.burst,
  };
}

const scratch = new Scratch();
try {
  for (const size of [200, 20_000]) {
    const docs = createAgentDocs({ storage: sqliteStorage(scratch.path()) });
    scratch.defer(() => docs.close());
    const workspace = docs.workspace("user");
    await fill(workspace, size);
    const rows = [];
    for (const [name, own] of Object.entries(cases))
      rows.push({ Hook: name, ...(await timeHook(workspace, own)) });
    report(`Hooks among ${size.toLocaleString("en")} notes`, rows);
  }
} finally {
  await scratch.close();
}
