import { createMCPClient, type MCPClient, type MCPClientConfig, type MCPTransport } from "@ai-sdk/mcp";
import type { ToolSet } from "ai";
import { readErrorCode, readErrorMessage } from "../errors.ts";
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
      if (child && readErrorCode(error) === unsupportedProtocolVersion) return start(true);
      throw error;
    });
    const tools = await listTools(client, signal);
    sendCancellations(client, child !== undefined);
    ready = true;
    return { tools, failure: () => child?.failure?.reason, close };
  } catch (cause) {
    const late = signal.aborted && `It did not answer within ${timeout} ms.`;
    const underneath = cause instanceof Error && cause.cause ? ` (${readErrorMessage(cause.cause)})` : "";
    const reason = child?.failure?.detail ?? (late || readErrorMessage(cause) + underneath);
    await close();
    throw new Error(reason, { cause });
  }
}

/** `@ai-sdk/mcp` stops waiting for an aborted call, but does not tell the server to stop working on it. */
function sendCancellations(client: MCPClient, overStdio: boolean): void {
  // The client makes its HTTP transports itself, and has no public way to send a notification.
  const { transport } = client as unknown as { transport: MCPTransport };
  const send = transport.send.bind(transport);
  // Over HTTP, from this version on, closing the response is the cancellation.
  if (!overStdio && client.initializeResult.protocolVersion >= "2026-07-28") return;
  transport.send = (message, options) => {
    if ("method" in message && "id" in message) {
      const params = { requestId: message.id, reason: "The client stopped waiting." };
      const cancel = (): Promise<void> =>
        send({ jsonrpc: "2.0", method: "notifications/cancelled", params }).catch(() => {});
      options?.signal?.addEventListener("abort", cancel, { once: true });
    }
    return send(message, options);
  };
}

async function listTools(client: MCPClient, signal: AbortSignal): Promise<ToolSet> {
  if (!client.initializeResult.capabilities.tools) return {};
  let page = await client.listTools({ options: { signal } });
  const tools = [...page.tools];
  // Any string is a cursor, the empty one too. A server that means "no more" by it sends it again.
  for (const used = new Set<string>(); page.nextCursor !== undefined && !used.has(page.nextCursor); ) {
    used.add(page.nextCursor);
    page = await client.listTools({ params: { cursor: page.nextCursor }, options: { signal } });
    tools.push(...page.tools);
  }
  return client.toolsFromDefinitions({ tools }) as ToolSet;
}
