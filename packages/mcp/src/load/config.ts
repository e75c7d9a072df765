import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseEnv } from "node:util";
import { AgentDocsError } from "@agent-docs/core";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import * as z from "zod/v4";
import { messageOf } from "../errors.ts";

const word = z.union([z.string(), z.number(), z.boolean()], "expected a string").transform(String);
const words = z.record(z.string(), word).nullish();
const switches = { disabled: z.boolean().optional(), enabled: z.boolean().optional() };

const commandServer = z.object({
  type: z.literal("stdio").optional(),
  command: z.string('expected a "command" to run, or a "url"').min(1),
  args: z.array(word).nullish(),
  env: words,
  envFile: z.string().nullish(),
  cwd: z.string().nullish(),
  ...switches,
});

const urlServer = z.object({
  type: z.enum(["http", "streamable-http", "streamableHttp", "sse"]).optional(),
  url: z.url({ protocol: /^https?$/, error: "expected an http or https URL" }),
  headers: words,
  ...switches,
});

export type CommandServer = z.output<typeof commandServer>;
export type Server = CommandServer | z.output<typeof urlServer>;
export type McpServerConfig = z.input<typeof commandServer> | z.input<typeof urlServer>;

export interface McpConfig {
  servers?: Record<string, McpServerConfig>;
  mcpServers?: Record<string, McpServerConfig>;
}

/** A server that is switched on. `read` throws if its entry is wrong, which leaves the others usable. */
export interface Entry {
  name: string;
  read(): Server;
}

const entries = z.record(z.string(), z.unknown()).optional();
const configFile = z
  .object({ servers: entries, mcpServers: entries })
  .refine((config) => config.servers || config.mcpServers);

export async function readConfig(source: McpConfig | string | URL): Promise<Entry[]> {
  const name = source instanceof URL ? fileURLToPath(source) : source;
  const path = typeof name === "string" ? resolve(name) : undefined;
  const config = configFile.safeParse(path === undefined ? source : await readJson(path));
  if (!config.success) {
    const shape = '{ "servers": { "name": { "command": "npx", "args": [] } } }';
    const message = `${path ?? "The MCP config"} has no "servers" or "mcpServers" object. Write it as ${shape}.`;
    throw new AgentDocsError("invalid_input", message);
  }
  return Object.entries({ ...config.data.mcpServers, ...config.data.servers })
    .filter(([, entry]) => {
      const { disabled, enabled } = Object(entry);
      return disabled !== true && enabled !== false;
    })
    .map(([name, entry]) => ({ name, read: () => readServer(path ? expand(entry, path) : entry) }));
}

function readServer(entry: unknown): Server {
  const server = (Object(entry).url ? urlServer : commandServer).safeParse(entry);
  if (server.success) return "url" in server.data ? server.data : withEnvFile(server.data);
  const faults = server.error.issues.map((issue) => [...issue.path, issue.message].join(": "));
  throw new Error(`Its entry is wrong: ${faults.join("; ")}.`);
}

function withEnvFile(server: CommandServer): CommandServer {
  if (!server.envFile) return server;
  const variables = parseEnv(legacyHookDecode(readFileSync(server.envFile), "utf-8")) as Record<
    string,
    string
  >;
  return { ...server, env: { ...variables, ...server.env } };
}

/** Reads JSON as editors save it: with comments, trailing commas or a byte order mark. */
async function readJson(path: string): Promise<unknown> {
  const bytes = await readFile(path).catch((cause: unknown) => {
    throw new AgentDocsError("invalid_input", `Cannot read ${path}: ${messageOf(cause)}.`, {}, { cause });
  });
  const text: string = legacyHookDecode(bytes, "utf-8");
  if (/[\0\ufffd]/.test(text))
    throw new AgentDocsError("invalid_input", `${path} is not UTF-8. Save it as UTF-8.`);
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return value;
  const line = text.slice(0, first.offset).split(/\r\n?|\n/).length;
  const fault = printParseErrorCode(first.error);
  const advice = /Escape|Unicode/.test(fault) ? "Write each backslash twice." : "Correct it.";
  throw new AgentDocsError(
    "invalid_input",
    `${path} is not valid JSON at line ${line} (${fault}). ${advice}`,
  );
}

/** Fills in the variables that VS Code, Cursor and Claude Code allow in the file. */
function expand(value: unknown, path: string): unknown {
  if (Array.isArray(value)) return value.map((item) => expand(item, path));
  if (typeof value === "object" && value !== null) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, expand(item, path)]));
  }
  if (typeof value !== "string") return value;
  const variable = /\$\{((?:env:|input:)?[\w-]+)(?::-([^}]*))?\}/g;
  return value.replace(variable, (written: string, name: string, fallback?: string) => {
    const found = lookUp(name, path) ?? fallback;
    if (found !== undefined) return found;
    throw new Error(`${written} has no value. Name an environment variable that is set.`);
  });
}

function lookUp(name: string, path: string): string | undefined {
  if (name === "userHome") return homedir();
  if (name !== "workspaceFolder") return process.env[name.replace(/^env:/, "")];
  const folder = dirname(path);
  return [".vscode", ".cursor"].includes(basename(folder)) ? dirname(folder) : folder;
}
