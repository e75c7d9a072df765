// Each call of teams, links, conversations and review, in a small and a large workspace. On SQLite it goes through
// the API, HTTP, the tools and MCP; on a Postgres that is 20 ms away, through the API and the tools.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import {
  type AgentDocs,
  bindTools,
  createAgentDocs,
  type Workspace,
  type WorkspaceOptions,
} from "@agent-docs/core";
import { createClient, createHandler } from "@agent-docs/http";
import { postgresStorage } from "@agent-docs/storage-postgres";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { getRequestListener } from "@hono/node-server";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Scratch } from "../../../test/support/databases.ts";
import { type CallTool, member, toolCalls, workspaceCalls } from "../features/calls.ts";
import { fill } from "../features/fill.ts";
import { measure, report } from "../measure.ts";
import { scratchPostgres } from "../postgres.ts";
import { delayedPostgres } from "../postgres-delay.ts";

type Row = Record<string, string | number>;

// Each user's id is the number of notes in their workspace.
const [small, large] = ["200", "20000"];
const [near, far] = [
  { rounds: 50, seconds: 0.5 },
  { rounds: 3, warmup: 1 },
];
const scratch = new Scratch();

async function httpClient(docs: AgentDocs, limits: WorkspaceOptions): Promise<Workspace> {
  const handler = createHandler(docs, { authenticate: () => ({ userId: large, ...limits }) });
  const server = createServer(getRequestListener(handler)).listen(0, "127.0.0.1");
  await once(server, "listening");
  scratch.defer(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  return createClient({ baseUrl: `http://127.0.0.1:${port}/api/agent-documents` });
}

function localTools(workspace: Workspace): CallTool {
  const tools = bindTools(workspace, { sessionId: "bench" });
  return async (name, input) => {
    const tool = tools.find((each) => each.name === name);
    const output = await tool?.run(input);
    if (!tool || !output || !(output.success || output.code === "pending"))
      throw new Error(`${name}: ${JSON.stringify(output)}`);
    return tool.toText(output);
  };
}

async function mcpTools(db: string): Promise<CallTool> {
  const bin = join(import.meta.dirname, "../../../packages/mcp/src/bin.ts");
  const args = [...process.execArgv, bin, "serve", "--db", db, "--user", large, "--scope", member.scope];
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  scratch.defer(() => client.close());
  return async (name, input) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    if (isError || content[0]?.type !== "text") throw new Error(`${name}: ${JSON.stringify(content)}`);
    return content[0].text;
  };
}

async function remoteDocs(): Promise<AgentDocs | undefined> {
  const url = await scratchPostgres(scratch);
  if (!url) return undefined;
  const open = (at: string): AgentDocs => createAgentDocs({ storage: postgresStorage(scratch.pool(at)) });
  await fill(open(url).workspace(small, member), Number(small));
  return open(await delayedPostgres(scratch, url));
}

async function timeWorkspaceCalls(local: AgentDocs, remote: AgentDocs | undefined): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [name, [limits, call]] of Object.entries(workspaceCalls)) {
    const client = await httpClient(local, limits);
    const contenders = {
      "200 notes": () => call(local.workspace(small, limits)),
      "20,000 notes": () => call(local.workspace(large, limits)),
      "20,000, over HTTP": () => call(client),
    };
    rows.push({
      call: name,
      ...(await measure(contenders, near)),
      ...(remote && (await measure({ "200, 20 ms away": () => call(remote.workspace(small, limits)) }, far))),
    });
  }
  return rows;
}

async function timeToolCalls(local: AgentDocs, remote: AgentDocs | undefined, db: string): Promise<Row[]> {
  const overMcp = await mcpTools(db);
  const rows: Row[] = [];
  for (const [name, job] of Object.entries(toolCalls)) {
    const contenders = {
      "200 notes": () => job(localTools(local.workspace(small, member))),
      "20,000 notes": () => job(localTools(local.workspace(large, member))),
      "20,000, over MCP": () => job(overMcp),
    };
    rows.push({
      job: name,
      ...(await measure(contenders, near)),
      ...(remote &&
        (await measure({ "200, 20 ms away": () => job(localTools(remote.workspace(small, member))) }, far))),
    });
  }
  return rows;
}

try {
  const db = scratch.path();
  const local = createAgentDocs({ storage: sqliteStorage(db) });
  scratch.defer(() => local.close());
  for (const user of [small, large]) await fill(local.workspace(user, member), Number(user));
  const remote = await remoteDocs();
  report("Calls by the size of the workspace", await timeWorkspaceCalls(local, remote));
  report("Tools by the size of the workspace", await timeToolCalls(local, remote, db));
} finally {
  await scratch.close();
}
