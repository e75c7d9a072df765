// The built `agent-docs serve` over stdio: its main tools against the Workspace call behind each, and its start.
import { execSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createAgentDocs } from "@agent-docs/core";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { markdownDocument, seeded, sentence, shortTexts, word } from "../inputs.ts";
import { measure, median, report } from "../measure.ts";

const root = join(import.meta.dirname, "../../..");
execSync("turbo run build --filter=@agent-docs/mcp --output-logs=errors-only", {
  cwd: root,
  stdio: ["ignore", "ignore", "inherit"],
});

const sizes = [
  { size: "5 KB, 100 memories", bytes: 5000, memories: 100 },
  { size: "1 MB, 5,000 memories", bytes: 1_000_000, memories: 5000 },
];
const scratch = mkdtempSync(join(tmpdir(), "agent-docs-bench-"));
const rows: Record<string, string | number>[] = [];
const vaultRows: typeof rows = [];

interface Session {
  call(name: string, input: Record<string, unknown>): Promise<string>;
  close(): Promise<void>;
}

async function serve(flags: string[]): Promise<Session> {
  const client = new Client({ name: "bench", version: "1" }, { capabilities: { elicitation: {} } });
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { approve: true } }));
  const args = [join(root, "packages/mcp/dist/bin.js"), "serve", ...flags];
  await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  return {
    async call(name, input) {
      const { content, isError } = await client.callTool({ name, arguments: input }, { timeout: 600_000 });
      const text = content[0]?.type === "text" ? content[0].text : "";
      if (isError) throw new Error(text);
      return text;
    },
    close: () => client.close(),
  };
}

async function time(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Starts the server on a folder of 4 KB notes, first with a new database and then with the one that it made. */
async function serveVault(notes: number): Promise<void> {
  const vault = join(scratch, `vault-${notes}`);
  for (let index = 0; index < notes; index++) {
    mkdirSync(join(vault, `${index % 100}`), { recursive: true });
    writeFileSync(join(vault, `${index % 100}/Note ${index}.md`), markdownDocument(4000, index));
  }
  for (const database of ["new", "kept"]) {
    const start = performance.now();
    const { call, close } = await serve(["--db", `${vault}.db`, "--folder", vault]);
    try {
      const connected = performance.now() - start;
      const docId = "Note 7";
      await call("getDocText", { docId });
      const answered = performance.now() - start;
      const search = await time(() => call("searchDocuments", { query: word(seeded(notes)) }));
      const [reads, edits] = [[], []] as [number[], number[]];
      for (let round = 0; round < 9; round++) {
        reads.push(await time(() => call("getDocText", { docId })));
        const edit = { op: "insertAfter", ref: "@end", content: `Round ${round} on a ${database} database.` };
        edits.push(await time(() => call("editDocument", { docId, edits: [edit] })));
      }
      vaultRows.push({
        notes,
        database,
        "start to connected": connected,
        "start to first answer": answered,
        "first search": search,
        "a read": median(reads),
        "an edit, to disk": median(edits),
      });
    } finally {
      await close();
    }
  }
}

async function run({ size, bytes, memories }: (typeof sizes)[number]): Promise<void> {
  const db = join(scratch, `${bytes}.db`);
  const docs = createAgentDocs({ storage: sqliteStorage(db) });
  const workspace = docs.workspace("local");
  const { documents, proposals, memory } = workspace;
  const { id: docId } = await documents.create({ title: "Notes", content: markdownDocument(bytes) });
  const facts = shortTexts(memories).map((content) => ({ content }));
  while (facts.length > 0) await memory.rememberAll(facts.splice(0, 500));
  const paragraphs = (await documents.nodes(docId)).filter(({ type }) => type === "paragraph");
  let ref = paragraphs[paragraphs.length >> 1]?.ref ?? "";

  const { call, close } = await serve(["--db", db]);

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
    await close();
    await docs.close();
  }
}

try {
  for (const size of sizes) await run(size);
  report("MCP tools against the API, on SQLite", rows);
  for (const notes of [100, 10_000]) await serveVault(notes);
  report("A folder served over MCP", vaultRows);
} finally {
  rmSync(scratch, { recursive: true });
}
