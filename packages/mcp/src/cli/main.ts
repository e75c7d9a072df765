import { existsSync, mkdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type ParseArgsOptionsConfig, parseArgs } from "node:util";
import { type AgentDocs, createAgentDocs, type WorkspaceOptions } from "@agent-docs/core";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { visibleLine } from "../display.ts";
import { readErrorCode, readErrorMessage } from "../errors.ts";
import { expandHome } from "../home.ts";
import { version } from "../version.ts";
import { backup, restore } from "./backup.ts";
import { type Command, type ExitCode, exitCodes, type Flag, UsageError } from "./command.ts";
import { exportCommand, importCommand, syncCommand } from "./folder.ts";
import { commandHelp, commonFlags, overview } from "./help.ts";
import { review } from "./review.ts";
import { search } from "./search.ts";
import { serve } from "./serve.ts";

const commands: Record<string, Command> = {
  serve,
  review,
  search,
  sync: syncCommand,
  import: importCommand,
  export: exportCommand,
  backup,
  restore,
};

const defaultDatabase = join("~", ".agent-docs", "agent-docs.db");
const defaultUser = "local";

export async function main(args: string[]): Promise<ExitCode> {
  // The common options may come before the command, so find that first.
  const first = parseArgs({ args, options: optionsFor(commonFlags), strict: false });
  const [name = ""] = first.positionals;
  const command = Object.hasOwn(commands, name) ? commands[name] : undefined;
  try {
    if (first.values.version) console.log(version);
    else if (first.values.help || name === "help")
      console.log(command ? commandHelp(name, command) : overview(commands));
    else if (command) return await run(command, args);
    else
      throw new UsageError(
        `${name ? `There is no command "${name}". ` : ""}Choose one of ${Object.keys(commands).join(", ")}.`,
      );
    return exitCodes.done;
  } catch (error) {
    console.error(`agent-docs: ${visibleLine(readErrorMessage(error).replaceAll("\n", " "))}`);
    if (!(error instanceof UsageError || `${readErrorCode(error)}`.startsWith("ERR_PARSE_ARGS")))
      return exitCodes.failed;
    console.error(`See "agent-docs ${command ? `${name} ` : ""}--help".`);
    return exitCodes.usage;
  }
}

function optionsFor(flags: Record<string, Flag>): ParseArgsOptionsConfig {
  const options: ParseArgsOptionsConfig = {};
  for (const [name, { value }] of Object.entries(flags))
    options[name] = { type: value ? "string" : "boolean" };
  return { ...options, help: { type: "boolean", short: "h" } };
}

async function run(command: Command, args: string[]): Promise<ExitCode> {
  const options = optionsFor({ ...commonFlags, ...command.flags });
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const words = positionals.slice(1);
  const allowed = command.argument?.endsWith("...") ? words.length : Number(command.argument !== undefined);
  if (command.argument && words.length === 0)
    throw new UsageError(`Give the ${command.argument.replace("...", "")}.`);
  if (words.length > allowed) throw new UsageError(`"${words[allowed]}" was not expected.`);

  const text = (flag: string): string | undefined => values[flag]?.toString();
  const list = (flag: string): string[] | undefined =>
    text(flag)
      ?.split(",")
      .map((item) => item.trim());
  const db = resolve(expandHome(text("db") ?? (process.env.AGENT_DOCS_DB || defaultDatabase)));
  const user = text("user") ?? (process.env.AGENT_DOCS_USER || defaultUser);
  let docs: AgentDocs | undefined;
  try {
    return await command.run({
      argument: words.join(" "),
      text,
      list,
      has: (flag) => values[flag] !== undefined,
      count(flag) {
        const value = text(flag);
        if (value === undefined || /^[1-9]\d*$/.test(value))
          return value === undefined ? value : Number(value);
        throw new UsageError(`--${flag} takes a whole number above 0, not "${value}".`);
      },
      open({ create = false, actor, isLimited = true } = {}) {
        docs ??= openDatabase(db, create);
        const limits = {
          actor: text("actor") ?? actor,
          scope: list("scope"),
          role: text("role"),
          under: text("under"),
        };
        return docs.workspace(user, isLimited ? (limits as WorkspaceOptions) : { actor });
      },
      commandFor(name) {
        const flags = [
          db !== resolve(expandHome(defaultDatabase)) && `--db ${quote(db)}`,
          user !== defaultUser && `--user ${quote(user)}`,
          text("scope") !== undefined && `--scope ${quote(text("scope") ?? "")}`,
        ];
        return ["agent-docs", name, ...flags.filter(Boolean)].join(" ");
      },
    });
  } finally {
    await docs?.close();
  }
}

/** As one word for the user's shell. */
function quote(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  return process.platform === "win32" ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
}

function openDatabase(path: string, create: boolean): AgentDocs {
  if (create) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  else if (!existsSync(path)) throw new Error(`There is no database at ${path}. Name yours with --db.`);
  return createAgentDocs({ storage: sqliteStorage(path) });
}
