// The plain file tools of a coding agent, over texts in memory: the yardstick for tokens.
import type { Files } from "./library.ts";

export interface FileInput {
  path?: string;
  pattern?: string;
  context?: number;
  filesOnly?: boolean;
  range?: [number, number];
  old?: string;
  new?: string;
  all?: boolean;
  line?: number;
  text?: string;
}

export const fileToolGuide = `A document is a file named by its title, such as "Daily Notes.md".
grep {pattern, path?, context?, filesOnly?}: lines that match a regular expression, in any letter case, with their numbers.
find {pattern}: file names that match.
view {path, range?: [first, last]}: numbered lines.
replace {path, old, new, all?}: old must occur once, unless all.
insert {path, line, text}: after that line; 0 is the top.
create {path, text}. remove {path}.`;

const mostMatches = 100;

function grep(files: Files, { pattern = "", path, context = 0, filesOnly }: FileInput): string {
  const expression = new RegExp(pattern, "i");
  const found = [...files].flatMap(([name, text]) => {
    if (path !== undefined && name !== path) return [];
    const lines = text.split("\n");
    const matches = lines.flatMap((line, index) => (expression.test(line) ? index : []));
    if (filesOnly || matches.length === 0) return matches.length > 0 ? name : [];
    const shown = lines.flatMap((line, index) =>
      matches.some((match) => Math.abs(match - index) <= context) ? `${index + 1}:${line}` : [],
    );
    return path === undefined ? [name, ...shown] : shown;
  });
  return (
    found.slice(0, mostMatches).join("\n") + (found.length > mostMatches ? "\n[More]" : "") || "No matches"
  );
}

export function runFileTool(files: Files, tool: string, input: FileInput): string {
  const { path = "", range, old = "", line = 0, text = "" } = input;
  const write = (content: string): string => {
    files.set(path, content);
    return "Done";
  };
  if (tool === "find")
    return [...files.keys()].filter((name) => new RegExp(input.pattern ?? "", "i").test(name)).join("\n");
  if (tool === "create") return write(text);
  if (input.path !== undefined && !files.has(path)) return "No such file";
  if (tool === "grep") return grep(files, input);
  if (tool === "remove") return files.delete(path) ? "Done" : "No such file";
  const content = files.get(path) ?? "";
  const lines = content.split("\n");
  if (tool === "insert") return write(lines.toSpliced(line, 0, text.replace(/\n$/, "")).join("\n"));
  if (tool === "view") {
    const [first, last] = range ?? [1, lines.length];
    return lines
      .map((each, index) => `${index + 1}:${each}`)
      .slice(first - 1, last < 0 ? undefined : last)
      .join("\n");
  }
  const pieces = content.split(old);
  if (pieces.length === 2 || (input.all && pieces.length > 2)) return write(pieces.join(input.new));
  return `It occurs ${pieces.length - 1} times`;
}
