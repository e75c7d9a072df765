import {
  type BoundTool,
  bindTools,
  type ToolOptions,
  type ToolResult,
  type Workspace,
} from "@agent-docs/core";
import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequiredResult,
  McpServer,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { version } from "../version.ts";
import { ask, askedAbout, canAsk, decide } from "./consent.ts";

/** Those of `createTools`, but for `approve`: the client's user is asked. */
export interface McpServerOptions extends Omit<ToolOptions, "approve" | "waitTimeoutMs"> {
  /** Tokens of memory in the instructions and the resource. */
  memoryBudget?: number;
}

const memoryUri = "agent-docs://memory";

const guidance = `These tools hold the user's documents, and what you remember about the user.
Read a document before you edit it. Changing or deleting one needs the user's consent.
A "pending" result is waiting for their review: tell them so, and do not send it again.
Below is your memory as of the start of this connection. The resource ${memoryUri} always has the latest.`;

/** An MCP server for one connection to a workspace, ready for any transport. */
export async function createMcpServer(
  workspace: Workspace,
  options: McpServerOptions = {},
): Promise<McpServer> {
  const { memoryBudget, ...toolOptions } = options;
  const memory = async (): Promise<string> =>
    (await workspace.memory.context({ budget: memoryBudget, locale: options.locale })).text;
  const server = new McpServer(
    { name: "agent-docs", version },
    { instructions: `${guidance}\n\n${await memory()}`, requestState: { verify: askedAbout.verify } },
  );

  server.registerResource(
    "memory",
    memoryUri,
    { title: "Memory", description: "What the agent remembers about the user.", mimeType: "text/plain" },
    async () => ({ contents: [{ uri: memoryUri, mimeType: "text/plain", text: await memory() }] }),
  );

  /** The newer protocol sends them with each request, the older one once. */
  const capabilitiesIn = ({ mcpReq }: ServerContext): ClientCapabilities | undefined =>
    Object(mcpReq.envelope)[CLIENT_CAPABILITIES_META_KEY] ?? server.server.getClientCapabilities();

  /** Runs twice for a write that needs consent: to propose and ask, then with the answer. */
  const call = async (
    tool: BoundTool,
    input: unknown,
    context: ServerContext,
  ): Promise<CallToolResult | InputRequiredResult> => {
    const asked = context.mcpReq.requestState<string>();
    if (asked) return reply(tool, await tool.report(input, await decide(workspace, asked, context)));
    const result = await tool.run(input, { signal: context.mcpReq.signal });
    const pending = !result.success && result.status === "pending" && canAsk(capabilitiesIn(context));
    return (pending && (await ask(workspace, result.proposalId))) || reply(tool, result);
  };

  for (const tool of bindTools(workspace, { ...toolOptions, approve: undefined })) {
    const { name, description, inputSchema, readOnly } = tool;
    const annotations = { readOnlyHint: readOnly, openWorldHint: false };
    server.registerTool(name, { description, inputSchema, annotations }, (input, context) =>
      call(tool, input, context),
    );
  }
  return server;
}

/** A proposal that waits or was rejected is an answer, not an error that the model should work around. */
function reply(tool: BoundTool, result: ToolResult): CallToolResult {
  const isError = !result.success && result.status !== "pending" && result.status !== "rejected";
  return { content: [{ type: "text", text: tool.toText(result) }], isError };
}

/** Serves a workspace on this process's standard streams, until they end or `close` is called. */
export function serveMcp(workspace: Workspace, options: McpServerOptions = {}): { close(): Promise<void> } {
  // A wrong option should throw now, not when a client connects.
  bindTools(workspace, options);
  return serveStdio(() => createMcpServer(workspace, options), {
    // Room for a document at the limit, once it is escaped as JSON.
    transport: new StdioServerTransport(undefined, undefined, { maxBufferSize: 64 * 1024 * 1024 }),
    onerror: (error) => console.error(`agent-docs: ${error.message}`),
  });
}
