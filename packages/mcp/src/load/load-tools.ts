import type { Tool, ToolSet } from "ai";
import { messageOf } from "../errors.ts";
import { type McpConfig, readConfig } from "./config.ts";
import { type Connected, connect } from "./connect.ts";
import { forInstalledSdk } from "./model-output.ts";
import { claimName } from "./tool-names.ts";

export interface LoadMcpOptions {
  /** Milliseconds for a server to start and list its tools; 30,000 by default. */
  timeout?: number;
  /** Milliseconds for one tool call; 120,000 by default. */
  callTimeout?: number;
  /** Tool names to keep clear of, such as those of the host's own tools. */
  reserved?: Iterable<string>;
}

export interface McpFailure {
  server: string;
  message: string;
}

export interface McpTools {
  /** Named `server__tool`. */
  tools: ToolSet;
  /** The servers that did not load. One whose process stops later is added then. */
  failures: McpFailure[];
  /** Resolves once every server that was started, and all that it started, has stopped. */
  close(): Promise<void>;
}

/** Loads the tools of every server in a config, or in the `mcp.json` at a path. Only a bad config throws. */
export async function loadMcpTools(
  config: McpConfig | string | URL,
  { timeout = 30_000, callTimeout = 120_000, reserved = [] }: LoadMcpOptions = {},
): Promise<McpTools> {
  const failures: McpFailure[] = [];
  const entries = await readConfig(config);
  const outcomes = await Promise.all(
    entries.map(async ({ name, read }) => {
      try {
        const report = (message: string): unknown => failures.push({ server: name, message });
        return { name, server: await connect(read(), timeout, report) };
      } catch (error) {
        return { name, message: messageOf(error) };
      }
    }),
  );

  const tools: ToolSet = {};
  const taken = new Set(reserved);
  for (const { name, server, message } of outcomes) {
    if (!server) {
      failures.push({ server: name, message });
      continue;
    }
    for (const [toolName, tool] of Object.entries(server.tools)) {
      tools[claimName(name, toolName, taken)] = guarded(tool, name, server, callTimeout);
    }
  }
  const close = async (): Promise<void> => {
    await Promise.all(outcomes.map(({ server }) => server?.close()));
  };
  return { tools, failures, close };
}

/** Makes a call to a server that hangs or has stopped fail with the reason, which the model then sees. */
function guarded(tool: Tool, name: string, server: Connected, timeout: number): Tool {
  const execute: NonNullable<Tool["execute"]> = async (input, options) => {
    const deadline = AbortSignal.timeout(timeout);
    const abortSignal = options?.abortSignal ? AbortSignal.any([options.abortSignal, deadline]) : deadline;
    try {
      return await tool.execute?.(input, { ...options, abortSignal });
    } catch (cause) {
      const reason = server.failure() ?? (deadline.aborted && `It did not answer within ${timeout} ms.`);
      throw reason ? new Error(`The MCP server "${name}" failed. ${reason}`, { cause }) : cause;
    }
  };
  const toModelOutput = tool.toModelOutput && forInstalledSdk(tool.toModelOutput);
  return { ...tool, execute, toModelOutput } as Tool;
}
