// Each main tool, called as the AI SDK calls it, against the Workspace call that does the same work.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { allTools, createAgentDocs, createTools, type Edit, type ToolOptions } from "@agent-docs/core";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import type { ToolSet } from "ai";
import { markdownDocument, seeded, sentence } from "../inputs.ts";
import { measure, report } from "../measure.ts";

type Result = { success: boolean; message?: string; refs?: string[] };
type Row = Record<string, string | number>;

const sizes = { "5 KB": 5_000, "100 KB": 100_000, "1 MB": 1_000_000 };
const timing = { rounds: 300, seconds: 2, warmup: 20 };
const random = seeded(7);
const scratch = mkdtempSync(join(tmpdir(), "agent-docs-"));
const docs = createAgentDocs({ storage: sqliteStorage(join(scratch, "tools.db")) });

function caller(
  user: string,
  options: Pick<ToolOptions, "approve" | "needsApproval">,
): (name: string, input: object) => Promise<Result> {
  const tools: ToolSet = createTools(docs.workspace(user), {
    include: allTools,
    sessionId: "bench",
    ...options,
  });
  return async (name, input) => {
    const call = { toolCallId: "call", messages: [{ role: "user" as const, content: "Go" }], context: {} };
    const tool = tools[name];
    await tool?.onInputAvailable?.({ ...call, input: input as never });
    const output: Result = await tool?.execute?.(input as never, call);
    if (!output.success) throw new Error(`${name}: ${output.message}`);
    await tool?.toModelOutput?.({ toolCallId: "call", input: input as never, output: output as never });
    return output;
  };
}

/** Rewrites a paragraph in the middle of a document of its own, through the ref that the last rewrite gave. */
async function editor(
  user: string,
  content: string,
  write: (docId: string, edit: Edit & { op: "update" }) => Promise<string[] | undefined>,
): Promise<() => Promise<void>> {
  const { documents } = docs.workspace(user);
  const { id } = await documents.create({ title: "Notes", content });
  const paragraphs = (await documents.nodes(id)).filter((node) => node.type === "paragraph");
  let ref = paragraphs[paragraphs.length >> 1]?.ref ?? "";
  return async () => {
    ref = (await write(id, { op: "update", ref, content: sentence(random) }))?.[0] ?? "";
  };
}

async function edits(size: string, content: string): Promise<Row> {
  const user = `edits ${size}`;
  const { documents, proposals } = docs.workspace(user);
  const origin = { agent: true, sessionId: "bench" };
  const through = (call: ReturnType<typeof caller>): Promise<() => Promise<void>> =>
    editor(user, content, async (docId, edit) => (await call("editDocument", { docId, edits: [edit] })).refs);
  const times = await measure(
    {
      edit: await editor(
        user,
        content,
        async (id, edit) => (await documents.edit(id, [edit], origin)).changes[0]?.refs,
      ),
      free: await through(caller(user, { needsApproval: false })),
      accept: await editor(user, content, async (id, edit) => {
        const proposal = await proposals.create(id, [edit], { ...origin, toolCallId: "call" });
        return (await proposals.accept(proposal.id)).changes[0]?.refs;
      }),
      hook: await through(caller(user, { approve: () => true })),
    },
    timing,
  );
  return {
    Document: size,
    "documents.edit": times.edit,
    "Tool, consent off": times.free,
    "Ratio to edit": times.free / times.edit,
    "Propose and accept": times.accept,
    "Tool, approving hook": times.hook,
    "Hook's ratio to propose and accept": times.hook / times.accept,
    "Hook's ratio to edit": times.hook / times.edit,
  };
}

async function others(size: string, content: string, count: number): Promise<Row[]> {
  const user = `others ${size}`;
  const workspace = docs.workspace(user);
  const { documents, memory } = workspace;
  const { id: docId } = await documents.create({ title: "Notes", content: `${content}\nMarker 0\n` });
  for (let index = 0; index < count; index++)
    await documents.create({ title: sentence(random, 4), content: sentence(random) });
  const call = caller(user, { needsApproval: false });
  let marker = 0;
  const swap = (): { find: string; content: string } => ({
    find: `Marker ${marker}`,
    content: `Marker ${++marker}`,
  });
  const query = sentence(seeded(7), 4);
  const pairs: Record<string, [input: () => object, api: () => unknown]> = {
    getDocText: [() => ({ docId }), () => documents.read(docId, { maxLength: 25_000 })],
    getDocStructure: [() => ({ docId }), () => documents.read(docId, { maxLength: 25_000 })],
    searchDocuments: [() => ({ query }), () => workspace.search(query)],
    getDocumentTree: [() => ({}), () => documents.tree()],
    document: [() => ({ action: "list" }), () => documents.list()],
    appendContent: [
      () => ({ docId, content: sentence(random) }),
      () => documents.edit(docId, [{ op: "insertAfter", ref: "@end", content: sentence(random) }]),
    ],
    editDocument: [
      () => ({ docId, edits: [{ op: "replaceText", ...swap() }] }),
      () => documents.edit(docId, [{ op: "replaceText", ...swap() }]),
    ],
    remember: [() => ({ content: sentence(random) }), () => memory.remember({ content: sentence(random) })],
    "remember, against remember and compare": [
      () => ({ content: sentence(random) }),
      () => {
        const content = sentence(random);
        return Promise.all([memory.compare({ content }), memory.remember({ content })]);
      },
    ],
  };
  const rows: Row[] = [];
  for (const [name, [input, api]] of Object.entries(pairs)) {
    const times = await measure(
      { api, tool: () => call(name.split(",")[0] ?? name, input()) },
      { ...timing, rounds: 50, seconds: 1 },
    );
    rows.push({
      Tool: name,
      Workspace: `${size}, ${count} others`,
      API: times.api,
      "Through the tool": times.tool,
      Ratio: times.tool / times.api,
    });
  }
  return rows;
}

try {
  const rows: Row[] = [];
  for (const [size, bytes] of Object.entries(sizes)) rows.push(await edits(size, markdownDocument(bytes)));
  report("An edit through a tool, on SQLite (ms)", rows);
  report("Other tools against their API calls, on SQLite (ms)", [
    ...(await others("5 KB", markdownDocument(5_000), 20)),
    ...(await others("1 MB", markdownDocument(1_000_000), 2000)),
  ]);
} finally {
  await docs.close();
  rmSync(scratch, { recursive: true });
}
