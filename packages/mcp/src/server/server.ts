import {
  AgentDocsError,
  type BoundTool,
  bindTools,
  defaultLimits,
  type ToolOptions,
  type Workspace,
} from "@agent-docs/core";
import { CLIENT_CAPABILITIES_META_KEY, McpServer, type ToolAnnotations } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { version } from "../version.ts";
import { type CallSettings, callTool } from "./call-tool.ts";
import { askedAbout } from "./consent.ts";

/** Those of `createTools`, but for its ways to approve: the client's user is asked. */
export interface McpServerOptions extends Omit<ToolOptions, "approve" | "waitTimeoutMs">, CallSettings {
  /**
   * Tokens of memory in the resource `agent-docs://memory`; 2,000 by default. The instructions hold as much of it as
   * fits in 2,048 characters, as of the start of the connection, and say how much was left out.
   */
  memoryBudget?: number;
}

const memoryUri = "agent-docs://memory";

/** Claude Code cuts a server's instructions here, without a word. */
const maxInstructionsLength = 2048;

const guidance = `The user's documents, and your memory of the user. Read before you edit. Changes need the user's consent: a "waiting" result is in review, so say so and do not send it again. ${memoryUri} has the latest memory, and more of it.

`;

/** Throws `invalid_input` for a wrong option. */
function bindForMcp(workspace: Workspace, options: McpServerOptions): BoundTool[] {
  const { memoryBudget, approve, folder, whereToReview, ...toolOptions } = options;
  const refuse = (message: string): never => {
    throw new AgentDocsError("invalid_input", message);
  };
  if (approve !== undefined && approve !== "ask" && approve !== "client")
    refuse('approve: an MCP server takes "ask" or "client".');
  if ("waitTimeoutMs" in toolOptions) refuse('An MCP server has no option "waitTimeoutMs". Leave it out.');
  if (memoryBudget !== undefined && !(Number.isInteger(memoryBudget) && memoryBudget > 0))
    refuse("memoryBudget: expected a whole number above 0.");
  if (folder !== undefined && typeof folder?.flush !== "function")
    refuse("folder: pass what syncFolder gives with watch: true.");
  return bindTools(workspace, toolOptions);
}

/** Their effect is `edit`, but they only add text. */
const additiveEdit = /(?:insertNodes(?:Before|After)|appendContent|appendToDocument|prependContent)$/;

function annotate({ name, readOnly, effects }: BoundTool): ToolAnnotations {
  // A client assumes the worst of a hint that is not set.
  const destructiveHint =
    !additiveEdit.test(name) && effects.some((effect) => effect !== "create" && effect !== "restore");
  return { readOnlyHint: readOnly, destructiveHint, openWorldHint: false };
}

/** An MCP server for one connection to a workspace, ready for any transport. */
export async function createMcpServer(
  workspace: Workspace,
  options: McpServerOptions = {},
): Promise<McpServer> {
  const permissions = await workspace.permissions();
  // A remote workspace has no hints, by which the tools leave out what it may not do.
  const hints = workspace.hints ?? { permissions, limits: defaultLimits, countTokens: undefined };
  const tools = bindForMcp({ ...workspace, hints }, options);
  const readMemory = async (maxLength?: number): Promise<string> => {
    const { memoryBudget: budget, locale, timeZone } = options;
    const { text, versions } = await workspace.memory.context({ budget, maxLength, locale, timeZone });
    tools[0]?.noteShown(versions);
    return text;
  };
  const instructions = guidance + (await readMemory(maxInstructionsLength - guidance.length));
  const server = new McpServer(
    { name: "agent-docs", version },
    { instructions, requestState: { verify: askedAbout.verify } },
  );

  server.registerResource(
    "memory",
    memoryUri,
    { title: "Memory", description: "What the agent remembers about the user.", mimeType: "text/plain" },
    async () => ({ contents: [{ uri: memoryUri, mimeType: "text/plain", text: await readMemory() }] }),
  );

  for (const tool of tools) {
    const { name, description, inputSchema } = tool;
    server.registerTool(name, { description, inputSchema, annotations: annotate(tool) }, (input, context) => {
      // The newer protocol sends them with each request, the older one once.
      const capabilities =
        Object(context.mcpReq.envelope)[CLIENT_CAPABILITIES_META_KEY] ??
        server.server.getClientCapabilities();
      return callTool({ workspace, tool, input, context, capabilities, permissions }, options);
    });
  }
  return server;
}

/** Serves a workspace on this process's standard streams, until they end or `close` is called. */
export function serveMcp(workspace: Workspace, options: McpServerOptions = {}): { close(): Promise<void> } {
  // A wrong option should throw now, not when a client connects.
  bindForMcp(workspace, options);
  return serveStdio(() => createMcpServer(workspace, options), {
    // Room for a document at the limit, once it is escaped as JSON.
    transport: new StdioServerTransport(undefined, undefined, { maxBufferSize: 64 * 1024 * 1024 }),
    onerror: (error) => console.error(`agent-docs: ${error.message}`),
  });
}
