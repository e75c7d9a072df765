import { AgentDocsError, checkOptionNames } from "@agent-docs/core";
import type { Tool, ToolSet } from "ai";
import { readErrorMessage } from "../errors.ts";
import { type McpConfig, readConfig } from "./config.ts";
import { type Connected, connect } from "./connect.ts";
import { completeModelOutput } from "./model-output.ts";
import { claimName } from "./tool-names.ts";

export interface LoadMcpOptions {
  /** Milliseconds for a server to start and list its tools; 30,000 by default. Servers start in parallel. */
  timeout?: number;
  /** Milliseconds for one tool call; 120,000 by default. After that, or an abort, the server is told to stop. */
  callTimeout?: number;
  /** Tool names to keep clear of, such as those of the host's own tools. */
  reserved?: Iterable<string>;
}

export interface McpFailure {
  server: string;
  message: string;
}

export interface McpTools {
  /**
   * Named `server__tool`, in at most 64 characters. A name that a provider would refuse, or that is taken, is cleaned
   * up and ends in a short hash. No name depends on which other servers loaded. A model gets a result's
   * `structuredContent` as JSON where the result has no text, and one with `isError` as an error.
   */
  tools: ToolSet;
  /**
   * The servers that did not load, with the end of their error output. One whose process stops later is added then,
   * and its tools fail.
   */
  failures: McpFailure[];
  /**
   * Ends each server's input, then sends SIGTERM and SIGKILL, a second apart, to its whole process group. Resolves once
   * all have stopped. The servers are also ended if this process exits or is interrupted first.
   */
  close(): Promise<void>;
}

/**
 * Loads the tools of every server in a config, or in the `mcp.json` at a path. Only a bad config throws.
 *
 * A file may have comments, trailing commas and a byte order mark, and may be UTF-16. The servers of `.vscode/mcp.json`,
 * `.cursor/mcp.json` and `.mcp.json` run in the project's folder, as in the editor; all others in this process's.
 */
export async function loadMcpTools(
  config: McpConfig | string | URL,
  options: LoadMcpOptions = {},
): Promise<McpTools> {
  checkOptionNames(options, ["timeout", "callTimeout", "reserved"], "loadMcpTools");
  const timeout = timerDelay("timeout", options.timeout ?? 30_000);
  const callTimeout = timerDelay("callTimeout", options.callTimeout ?? 120_000);
  const failures: McpFailure[] = [];
  const entries = await readConfig(config);
  const outcomes = await Promise.all(
    entries.map(async ({ name, read }) => {
      try {
        const report = (message: string): unknown => failures.push({ server: name, message });
        return { name, server: await connect(read(), timeout, report) };
      } catch (error) {
        return { name, message: readErrorMessage(error) };
      }
    }),
  );

  const tools: ToolSet = {};
  const taken = new Set(options.reserved);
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

/** A timer takes a longer delay, `Infinity` included, for 1 ms. */
function timerDelay(name: string, milliseconds: number): number {
  if (typeof milliseconds === "number" && milliseconds > 0)
    return Math.min(Math.ceil(milliseconds), 2 ** 31 - 1);
  throw new AgentDocsError("invalid_input", `${name}: expected a number of milliseconds above 0.`);
}

/** Makes a call to a server that hangs or has stopped fail with the reason, which the model then sees. */
function guarded(tool: Tool, name: string, server: Connected, timeout: number): Tool {
  const execute: NonNullable<Tool["execute"]> = async (input, options) => {
    const caller = options?.abortSignal;
    caller?.throwIfAborted();
    // It aborts only while the call runs, so that the server is never told to cancel what it has answered.
    const call = new AbortController();
    const abort = (): void => call.abort(caller?.reason);
    const timer = setTimeout(abort, timeout);
    caller?.addEventListener("abort", abort);
    try {
      return await tool.execute?.(input, { ...options, abortSignal: call.signal });
    } catch (cause) {
      caller?.throwIfAborted();
      const reason = server.failure() ?? (call.signal.aborted && `It did not answer within ${timeout} ms.`);
      throw reason ? new Error(`The MCP server "${name}" failed. ${reason}`, { cause }) : cause;
    } finally {
      clearTimeout(timer);
      caller?.removeEventListener("abort", abort);
    }
  };
  const toModelOutput = tool.toModelOutput && completeModelOutput(tool.toModelOutput);
  return { ...tool, execute, toModelOutput } as Tool;
}
