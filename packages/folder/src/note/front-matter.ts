// Finds the properties at the head of a note. Each is read and written alone: notes are full of YAML that is not
// quite valid, such as a template's `{{date}}`, and a change to one property must leave the others' bytes.
import { defaultLimits } from "@agent-docs/core";
import { logseq, type Syntax, toml, yaml } from "./syntaxes.ts";

export interface Property {
  /** In lower case. */
  key: string;
  /** Its lines, with `\n` between them and none after. */
  source: string;
  start: number;
  end: number;
}

export interface FrontMatter {
  syntax: Syntax;
  properties: Property[];
  /** Where the body starts. */
  end: number;
}

const fenced = [
  { syntax: yaml, pattern: /^(\ufeff?---[ \t]*(?:\r\n?|\n))([\s\S]*?)^(?:---|\.\.\.)[ \t]*$/my },
  { syntax: toml, pattern: /^(\ufeff?\+\+\+[ \t]*(?:\r\n?|\n))([\s\S]*?)^\+\+\+[ \t]*$/my },
  { syntax: logseq, pattern: /^(\ufeff?)((?:(?:- | {2})?[\w-]+::(?: .*)?(?:\r\n?|\n|$))+)/y },
];

export function findFrontMatter(text: string): FrontMatter | undefined {
  const head = text.slice(0, defaultLimits.fieldBytes);
  for (const { syntax, pattern } of fenced) {
    pattern.lastIndex = 0;
    const [whole, opening = "", lines = ""] = pattern.exec(head) ?? [];
    if (whole === undefined) continue;
    const properties = splitProperties(syntax, lines, opening.length);
    // A rule, a blank line and prose is how a deck of slides starts.
    const isProse = /^\s*[\r\n]/.test(lines) && !/^\s*[\w-]+ ?[:=](\s|$)/.test(lines);
    return isProse ? undefined : { syntax, properties, end: whole.length };
  }
  return undefined;
}

function splitProperties(syntax: Syntax, lines: string, offset: number): Property[] {
  const properties: Property[] = [];
  let table = "";
  for (const { 0: line, index } of lines.matchAll(/[^\r\n]+/g)) {
    const key = syntax.key.exec(line)?.[1]?.toLowerCase();
    const [start, end] = [offset + index, offset + index + line.length];
    const last = properties.at(-1);
    if (syntax === toml && /^\[.*\]\s*$/.test(line)) {
      table = `${line.replace(/[[\]\s]/g, "")}.`;
      properties.push({ key: table, source: line, start, end });
    } else if (key !== undefined) properties.push({ key: table + key, source: line, start, end });
    else if (last && !/^\s*(#|$)/.test(line)) Object.assign(last, { source: `${last.source}\n${line}`, end });
  }
  return properties;
}

/** The text with a property set, or added. A note that has no front matter gets YAML. */
export function setProperty(text: string, property: Property | string, value: string | string[]): string {
  const lineEnding = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  const splice = (start: number, end: number, lines: string): string =>
    text.slice(0, start) + lines.replaceAll("\n", lineEnding) + text.slice(end);
  const frontMatter = findFrontMatter(text);
  const syntax = frontMatter?.syntax ?? yaml;
  if (typeof property !== "string")
    return splice(property.start, property.end, syntax.write(property.source, value));

  const added = syntax.write(property + syntax.separator, value);
  const top = Number(text.startsWith("\ufeff"));
  if (!frontMatter) return splice(top, top, `---\n${added}\n---\n`);
  // In TOML, what follows a table's header belongs to that table.
  const last = frontMatter.properties.findLast(({ key }) => syntax !== toml || !key.includes("."));
  const at = last?.end ?? text.search(/[\r\n]/);
  return splice(at, at, `\n${added}`);
}
