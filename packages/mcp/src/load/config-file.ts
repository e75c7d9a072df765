import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, sep } from "node:path";
import { AgentDocsError } from "@agent-docs/core";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { readErrorMessage } from "../errors.ts";

/** Reads JSON as editors save it: with comments, trailing commas or a byte order mark. */
export async function readJson(path: string): Promise<unknown> {
  const bytes = await readFile(path).catch((cause: unknown) => {
    throw new AgentDocsError(
      "invalid_input",
      `Cannot read ${path}: ${readErrorMessage(cause)}.`,
      {},
      { cause },
    );
  });
  const refusal = (fault: string): AgentDocsError => new AgentDocsError("invalid_input", `${path} ${fault}`);
  const text: string = legacyHookDecode(bytes, "utf-8");
  if (/[\0\ufffd]/.test(text)) throw refusal("is not UTF-8. Save it as UTF-8.");
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first) {
    const line = text.slice(0, first.offset).split(/\r\n?|\n/).length;
    throw refusal(`is not valid JSON at line ${line} (${explain(first, text)}).`);
  }
  if (value === undefined) throw refusal('is empty. With no servers, it should hold { "servers": {} }.');
  return value;
}

function explain({ error, offset, length }: ParseError, text: string): string {
  const fault = printParseErrorCode(error);
  const found = text.slice(offset, offset + length);
  if (/Escape|Unicode/.test(fault)) return "write each backslash twice";
  if (fault !== "InvalidSymbol") return fault.replace(/\B[A-Z]/g, " $&").toLowerCase();
  if (/^(```|~~~)/.test(found)) return "remove the code fence around it";
  if (/[“”„‘’']/.test(found)) return 'JSON takes only straight quotes: "';
  // One character only: the rest may be a secret.
  const [character = ""] = found;
  return /\s/.test(character)
    ? "replace the special space with a plain one"
    : `"${character}" does not belong there`;
}

/** The project that an editor's config file belongs to; undefined for any other file. */
export function projectFolder(path: string): string | undefined {
  const folder = dirname(path);
  if ([".vscode", ".cursor"].includes(basename(folder))) return dirname(folder);
  return basename(path) === ".mcp.json" ? folder : undefined;
}

/** Fills in the variables that VS Code, Cursor and Claude Code allow in the file at `path`. */
export function fillVariables(entry: unknown, path: string): unknown {
  const folder = projectFolder(path) ?? dirname(path);
  const predefined = new Map([
    ["userHome", homedir()],
    ["workspaceFolder", folder],
    ["workspaceRoot", folder],
    ["cwd", folder],
    ["workspaceFolderBasename", basename(folder)],
    ["pathSeparator", sep],
    ["/", sep],
  ]);
  const lookUp = (written: string, name: string, fallback?: string): string => {
    const found = predefined.get(name) ?? process.env[name.replace(/^env:/, "")] ?? fallback;
    if (found !== undefined) return found;
    throw new Error(`${written} has no value. Name an environment variable that is set.`);
  };
  const variable = /\$\{((?:env:|input:)?[\w-]+|\/)(?::-([^}]*))?\}/g;
  return JSON.parse(JSON.stringify(entry), (_, value: unknown) =>
    typeof value === "string" ? value.replace(variable, lookUp) : value,
  );
}
