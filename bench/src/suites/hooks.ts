import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import {
  AgentDocsProvider,
  useDocument,
  useDocuments,
  useHistory,
  useMemories,
  useProposals,
  useTree,
} from "@agent-docs/react";
import { markdownDocument } from "../inputs.ts";
import { report } from "../measure.ts";

// The peers bring a second React into this package, and hooks work only under the copy that they import.
const load = createRequire(import.meta.resolve("@agent-docs/react"));
const { createElement }: typeof import("react") = load("react");
const { createRoot }: typeof import("react-dom/client") = load("react-dom/client");

// The probes draw nothing, so React needs a window and a container but never touches them.
Object.assign(globalThis, { window: { HTMLIFrameElement: class {} } });
const container = { nodeType: 1, tagName: "DIV", addEventListener(): void {}, ownerDocument: null };

interface Group {
  name: string;
  showsEdit: boolean;
  hooks: (() => { loading: boolean })[];
}

const ids = Array.from({ length: 200 }, (_, index) => `doc-${index}`);
const [edited = "", ...others] = ids;
const each = (use: (id: string) => { loading: boolean }, list: string[]): Group["hooks"] =>
  list.map((id) => () => use(id));
const groups: Group[] = [
  { name: "useDocument, the edited one", showsEdit: true, hooks: each(useDocument, [edited]) },
  { name: "useHistory, the edited one", showsEdit: true, hooks: each(useHistory, [edited]) },
  { name: "useDocuments", showsEdit: true, hooks: [useDocuments] },
  { name: "useDocument, the others", showsEdit: false, hooks: each(useDocument, others) },
  { name: "useHistory, the others", showsEdit: false, hooks: each(useHistory, others) },
  {
    name: "useTree, useMemories, useProposals",
    showsEdit: false,
    hooks: [useTree, useMemories, useProposals],
  },
];

const renders = new Map<Group, number>();
const loading = new Set(groups.flatMap(({ hooks }) => hooks));

function Probe({ group, useHook }: { group: Group; useHook: Group["hooks"][number] }): null {
  if (!useHook().loading) loading.delete(useHook);
  renders.set(group, (renders.get(group) ?? 0) + 1);
  return null;
}

const docs = createAgentDocs({ storage: inMemoryStorage() });
const workspace = docs.workspace("user");
for (const [seed, id] of ids.entries())
  await workspace.documents.create({ id, title: id, content: markdownDocument(2000, seed) });

const probes = groups.flatMap((group) =>
  group.hooks.map((useHook) => createElement(Probe, { group, useHook })),
);
const root = createRoot(container as never);
root.render(createElement(AgentDocsProvider, { workspace }, ...probes));
while (loading.size > 0) await sleep(20);

renders.clear();
const edits = 20;
for (let round = 0; round < edits; round++) {
  await workspace.documents.edit(edited, [{ op: "insertAfter", ref: "@end", content: `Line ${round}.` }]);
  await sleep(50);
}
report(
  "React renders for each edit (the target: none for a hook that does not show it)",
  groups.map((group) => ({
    Hook: group.name,
    Mounted: group.hooks.length,
    "Shows the edit": group.showsEdit ? "yes" : "no",
    "Renders an edit": (renders.get(group) ?? 0) / edits,
  })),
);
root.unmount();
await docs.close();
