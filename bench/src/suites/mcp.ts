// The main tools through `agent-docs serve` over stdio, against the Workspace call behind each.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createAgentDocs } from "@agent-docs/core";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { markdownDocument, seeded, sentence, shortTexts, word } from "../inputs.ts";
import { measure, report } from "../measure.ts";

const bin = join(import.meta.dirname, "../../../packages/mcp/src/bin.ts");
const sizes = [
  { size: "5 KB, 100 memories", bytes: 5000, memories: 100 },
  { size: "1 MB, 5,000 memories", bytes: 1_000_000, memories: 5000 },
];
const scratch = mkdtempSync(join(tmpdir(), "agent-docs-bench-"));
const rows: Record<string, string | number>[] = [];

async function run({ size, bytes, memories }: (typeof sizes)[number]): Promise<void> {
  const db = join(scratch, `${bytes}.db`);
  const docs = createAgentDocs({ storage: sqliteStorage(db) });
  const workspace = docs.workspace("local");
  const { documents, proposals, memory } = workspace;
  const { id: docId } = await documents.create({ title: "Notes", content: markdownDocument(bytes) });
  for (const content of shortTexts(memories)) await memory.remember({ content });
  const paragraphs = (await documents.nodes(docId)).filter(({ type }) => type === "paragraph");
  let ref = paragraphs[paragraphs.length >> 1]?.ref ?? "";

  const client = new Client({ name: "bench", version: "1" }, { capabilities: { elicitation: {} } });
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { approve: true } }));
  const args = [...process.execArgv, bin, "serve", "--db", db];
  await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  const call = async (name: string, input: Record<string, unknown>): Promise<string> => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    const text = content[0]?.type === "text" ? content[0].text : "";
    if (isError) throw new Error(text);
    return text;
  };

  const random = seeded(2);
  const queryOf = (round: number): string => `${word(seeded(round))} ${word(seeded(round + 1000))}`;
  const cases: Record<string, Record<"api" | "mcp", (round: number) => unknown>> = {
    "getDocText, a page": {
      api: () => documents.read(docId, { maxLength: 24_000 }),
      mcp: () => call("getDocText", { docId }),
    },
    searchDocuments: {
      api: (round) => workspace.search(queryOf(round)),
      mcp: (round) => call("searchDocuments", { query: queryOf(round) }),
    },
    "editDocument, with consent": {
      async api() {
        const { id } = await proposals.create(docId, [{ op: "update", ref, content: sentence(random) }]);
        ref = (await proposals.accept(id)).changes[0]?.refs?.[0] ?? "";
      },
      async mcp() {
        [ref] = JSON.parse(
          await call("editDocument", { docId, edits: [{ op: "update", ref, content: sentence(random) }] }),
        ).refs;
      },
    },
    "remember, with its review": {
      api: async () => memory.review((await memory.remember({ content: sentence(random) })).id),
      mcp: () => call("remember", { content: sentence(random) }),
    },
  };
  try {
    for (const [tool, contenders] of Object.entries(cases)) {
      const { api, mcp } = await measure(contenders, { warmup: 20 });
      rows.push({ tool, size, "API call": api, "over stdio": mcp, added: mcp - api, ratio: mcp / api });
    }
  } finally {
    await client.close();
    await docs.close();
  }
}

try {
  for (const size of sizes) await run(size);
  report("MCP tools against the API, on SQLite", rows);
} finally {
  rmSync(scratch, { recursive: true });
}
