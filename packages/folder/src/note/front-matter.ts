// Finds the properties at the head of a note. Each is read and written alone: notes are full of YAML that is not
// quite valid, such as a template's `{{date}}`, and a change to one property must leave the others' bytes.
import { defaultLimits } from "@agent-docs/core";
import { logseq, type Syntax, toml, yaml } from "./syntaxes.ts";

export interface Property {
  /** In lower case, after the name of its TOML table. Empty for a statement that is no property. */
  key: string;
  /** Its lines, with `\n` between them and none after. */
  source: string;
  start: number;
  end: number;
}

export interface FrontMatter {
  syntax: Syntax;
  properties: Property[];
  /** It holds JSON, prose or anything else that a property cannot be added to. */
  isForeign: boolean;
  /** Where the body starts. */
  end: number;
}

const fenced = [
  { syntax: yaml, pattern: /^(\ufeff?---[ \t]*(?:\r\n?|\n))([\s\S]*?)^(?:---|\.\.\.)[ \t]*$/my },
  { syntax: toml, pattern: /^(\ufeff?\+\+\+[ \t]*(?:\r\n?|\n))([\s\S]*?)^\+\+\+[ \t]*$/my },
  { syntax: logseq, pattern: /^(\ufeff?)((?:(?:- | {2})?[\p{L}\p{N}_.-]+::(?: .*)?(?:\r\n?|\n|$))+)/uy },
];

/** Nothing, or a key of one word or in quotes, with perhaps comments right above it. */
const startsAsYaml = /^\s*($|(#.*(\r\n?|\n))*([^\s:#]+|"[^"\r\n]+") ?:(\s|$))/;

export function findFrontMatter(text: string): FrontMatter | undefined {
  const head = text.slice(0, defaultLimits.fieldBytes);
  for (const { syntax, pattern } of fenced) {
    pattern.lastIndex = 0;
    const [whole, opening = "", lines = ""] = pattern.exec(head) ?? [];
    if (whole === undefined) continue;
    // A rule, a blank line and prose is how a deck of slides starts.
    if (syntax === yaml && /^[ \t]*[\r\n]/.test(lines) && !startsAsYaml.test(lines)) return undefined;
    const properties = /^\{\s*"/.test(lines) ? [] : splitProperties(syntax, lines, opening.length);
    const isForeign = properties.every(({ key }) => key === "") && /^[ \t]*[^\s#]/m.test(lines);
    return { syntax, properties, isForeign, end: whole.length };
  }
  return undefined;
}

function splitProperties(syntax: Syntax, lines: string, offset: number): Property[] {
  const starts = syntax.findStarts(lines);
  let table = "";
  return starts.flatMap((start, index) => {
    const statement = lines.slice(start, starts[index + 1]);
    // Blank lines and comments at its end belong to whatever comes next.
    const isLoose = (line: string, at: number): boolean =>
      // In TOML a comment is a statement of its own, so a later line with `#` is inside a value.
      line.trim() === "" || (line.startsWith("#") && (syntax !== toml || at === 0));
    const last = [...statement.matchAll(/[^\r\n]+/g)].findLast(([line], at) => !isLoose(line, at));
    if (!last) return [];
    const length = last.index + last[0].length;
    const source = statement.slice(0, length).replace(/\r\n?/g, "\n");
    const header = syntax === toml && /^\s*\[+([^\]]*)/.exec(source)?.[1];
    if (header) table = `${header.trim()}.`;
    const key = table + (syntax.key.exec(source)?.[1]?.toLowerCase() ?? "");
    return { key, source, start: offset + start, end: offset + start + length };
  });
}

/** A property with another value. A comment or spaces after the old value stay. */
function rewrite(syntax: Syntax, source: string, value: string | string[]): string {
  const read = (text: string): string => `${syntax.read(text, typeof value === "string" ? "text" : "list")}`;
  const old = read(source).trim();
  const written = syntax.write(source, value);
  // Where its lines were kept, so were their comments.
  if (written.includes("\n")) return written;
  const comments = [...source.matchAll(/(?<=\S)\s+(#|$)/g)];
  const comment = comments.find(({ index }) => read(source.slice(0, index)).trim() === old);
  return written + source.slice(comment?.index ?? source.length);
}

/** The text with a property set, or added. A note that has no front matter gets YAML. */
export function setProperty(text: string, property: Property | string, value: string | string[]): string {
  const lineEnding = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  const splice = (start: number, end: number, lines: string): string =>
    text.slice(0, start) + lines.replaceAll("\n", lineEnding) + text.slice(end);
  const frontMatter = findFrontMatter(text);
  const syntax = frontMatter?.syntax ?? yaml;
  if (typeof property !== "string")
    return splice(property.start, property.end, rewrite(syntax, property.source, value));

  const added = syntax.write(property + syntax.separator, value);
  const top = Number(text.startsWith("\ufeff"));
  if (!frontMatter) return splice(top, top, `---\n${added}\n---\n`);
  if (frontMatter.isForeign) return text;
  // In TOML, what follows a table's header belongs to that table.
  const last = frontMatter.properties.findLast(({ key }) => syntax !== toml || !key.includes("."));
  const at = last?.end ?? text.search(/[\r\n]/);
  // Logseq may keep a page's properties in its first bullet.
  const indent = /^[- ] /.test(last?.source ?? "") ? "  " : "";
  return splice(at, at, `\n${indent}${added}`);
}
