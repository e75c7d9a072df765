import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseEnv } from "node:util";
import { AgentDocsError } from "@agent-docs/core";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import * as z from "zod/v4";
import { expandHome } from "../home.ts";
import { fillVariables, projectFolder, readJson } from "./config-file.ts";

const word = z.union([z.string(), z.number(), z.boolean()], "expected a string").transform(String);
const switches = { disabled: z.boolean().optional(), enabled: z.boolean().optional() };

const commandServer = z.object({
  type: z.literal("stdio").optional(),
  /**
   * No shell reads it or `args`; on Windows a `.cmd` launcher such as `npx` gets its arguments escaped. A leading `~` is
   * the home folder, also in `args`, `cwd` and `envFile`.
   */
  command: z.string('expected a "command" to run, or a "url"').min(1),
  args: z.array(word).nullish(),
  /** Of the host's variables it gets only basics such as `PATH` and `HOME`. Null unsets one. It wins over `envFile`. */
  env: z.record(z.string(), word.nullable()).nullish(),
  envFile: z.string().nullish(),
  cwd: z.string().nullish(),
  ...switches,
});

const urlServer = z.object({
  /** Left out, it is `sse` for a URL that ends in `/sse`. */
  type: z.enum(["http", "streamable-http", "streamableHttp", "sse"]).optional(),
  url: z.url({ protocol: /^https?$/, error: "expected an http or https URL" }),
  headers: z.record(z.string(), word).nullish(),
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
export interface ConfigEntry {
  name: string;
  read(): Server;
}

const entries = z.record(z.string(), z.unknown()).optional();
const configFile = z
  .object({ servers: entries, mcpServers: entries })
  .refine((config) => config.servers || config.mcpServers);

export async function readConfig(source: McpConfig | string | URL): Promise<ConfigEntry[]> {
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
    .map(([name, entry]) => ({
      name,
      read: () => (path ? readServer(fillVariables(entry, path), projectFolder(path)) : readServer(entry)),
    }));
}

/** Relative paths start at `folder`, which is also where the program runs by default. */
function readServer(entry: unknown, folder = "."): Server {
  const server = (Object(entry).url ? urlServer : commandServer).safeParse(entry);
  if (server.success) return "url" in server.data ? server.data : resolveCommand(server.data, folder);
  const faults = server.error.issues.map((issue) => [...issue.path, issue.message].join(": "));
  throw new Error(`Its entry is wrong: ${faults.join("; ")}.`);
}

function resolveCommand({ envFile, ...server }: CommandServer, folder: string): CommandServer {
  const locate = (path: string): string => resolve(folder, expandHome(path));
  const fromFile = envFile ? parseEnv(legacyHookDecode(readFileSync(locate(envFile)), "utf-8")) : {};
  return {
    ...server,
    command: expandHome(server.command),
    args: server.args?.map(expandHome),
    cwd: locate(server.cwd ?? "."),
    env: { ...(fromFile as Record<string, string>), ...server.env },
  };
}
