import type { Command, Flag } from "./command.ts";

export const commonFlags: Record<string, Flag> = {
  db: { value: "FILE", help: "The SQLite file ($AGENT_DOCS_DB, or ~/.agent-docs/agent-docs.db)" },
  user: { value: "ID", help: 'Whose workspace ($AGENT_DOCS_USER, or "local")' },
  actor: { value: "NAME", help: "Who history names" },
  scope: { value: "NAMES", help: "Whose memories, with commas between. New ones go to the first" },
  role: { value: "ROLE", help: "reader, suggester, editor or owner (owner)" },
  under: { value: "ID", help: "Only this document and those below it" },
  help: { help: "Show this help" },
};

function columns(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}

function flagList(flags: Record<string, Flag>): string {
  return columns(Object.entries(flags).map(([name, { value = "", help }]) => [`--${name} ${value}`, help]));
}

export function overview(commands: Record<string, Command>): string {
  return `Memory and documents for AI agents, with your approval.

Usage: agent-docs COMMAND [options]

Commands:
${columns(Object.entries(commands).map(([name, { argument = "", summary }]) => [`${name} ${argument}`, summary]))}

Options:
${flagList({ ...commonFlags, version: { help: "Show the version" } })}

"agent-docs COMMAND --help" lists a command's own options.
Only serve, sync, import and restore create the database. Colours follow the terminal, NO_COLOR and FORCE_COLOR.
Exit codes: 0 done, 1 failed, 2 wrong usage, 3 done but for a skipped file or a conflict.`;
}

export function commandHelp(name: string, { summary, argument, flags }: Command): string {
  return `${summary}.

Usage: agent-docs ${name}${argument ? ` ${argument}` : ""} [options]

Options:
${flagList({ ...flags, ...commonFlags })}`;
}
