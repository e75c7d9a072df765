import { createMCPClient, type MCPClient, type MCPClientConfig } from "@ai-sdk/mcp";
import type { ToolSet } from "ai";
import { codeOf, messageOf } from "../errors.ts";
import { ChildTransport } from "./child-transport.ts";
import type { Server } from "./config.ts";

export interface Connected {
  tools: ToolSet;
  /** Why the server's process stopped, if it has. */
  failure(): string | undefined;
  close(): Promise<void>;
}

const unsupportedProtocolVersion = -32022;

/** Starts a server and lists its tools. If that fails or passes `timeout`, nothing is left running. */
export async function connect(
  server: Server,
  timeout: number,
  onFailure: (failure: string) => void,
): Promise<Connected> {
  const signal = AbortSignal.timeout(timeout);
  let child: ChildTransport | undefined;
  let client: MCPClient | undefined;
  let ready = false;

  const close = async (): Promise<void> => {
    await client?.close().catch(() => {});
    await child?.close();
  };
  const open = (transport: MCPClientConfig["transport"], discover: boolean): Promise<MCPClient> =>
    createMCPClient({
      transport,
      clientName: "agent-docs",
      protocolVersionDiscovery: discover,
      initializationOptions: { signal },
    });
  const start = async (discover: boolean): Promise<MCPClient> => {
    if ("url" in server) {
      const sse = server.type ? server.type === "sse" : /\/sse\/?$/.test(new URL(server.url).pathname);
      return open({ type: sse ? "sse" : "http", url: server.url, headers: server.headers ?? {} }, true);
    }
    child = new ChildTransport(server, (failure) => ready && onFailure(failure));
    return open(child, discover);
  };

  try {
    // Some older programs exit on any first message but `initialize`, so the newer handshake comes second.
    client = await start(false).catch((error: unknown) => {
      if (child && codeOf(error) === unsupportedProtocolVersion) return start(true);
      throw error;
    });
    const tools = await listTools(client, signal);
    ready = true;
    return { tools, failure: () => child?.failure, close };
  } catch (cause) {
    const late = signal.aborted && `It did not answer within ${timeout} ms.`;
    const underneath = cause instanceof Error && cause.cause ? ` (${messageOf(cause.cause)})` : "";
    const reason = child?.failure ?? (late || messageOf(cause) + underneath);
    await close();
    throw new Error(reason, { cause });
  }
}

async function listTools(client: MCPClient, signal: AbortSignal): Promise<ToolSet> {
  if (!client.initializeResult.capabilities.tools) return {};
  let page = await client.listTools({ options: { signal } });
  const tools = [...page.tools];
  while (page.nextCursor) {
    page = await client.listTools({ params: { cursor: page.nextCursor }, options: { signal } });
    tools.push(...page.tools);
  }
  return client.toolsFromDefinitions({ tools }) as ToolSet;
}
