// The three ways in which notes write a property.
import { parse as parseToml } from "smol-toml";
import { isMap, isScalar, isSeq, type ParsedNode, parseDocument, stringify } from "yaml";
import { type BracketList, writeAmongComments } from "./bracket-list.ts";

export interface Syntax {
  /** The offsets at which statements start: properties, and whatever else stands between them. */
  findStarts(lines: string): number[];
  /** Matches the start of a property, and captures its key. */
  key: RegExp;
  /** What follows the key of a new property. */
  separator: string;
  /** A property's value as text, so that `1.10` and `2024` stay as typed. Empty if it has none. */
  read(source: string, wanted: "text" | "list"): string | string[];
  /** The property with another value, in the style that it has. */
  write(source: string, value: string | string[]): string;
}

const findAll = (text: string, pattern: RegExp): number[] =>
  Array.from(text.matchAll(pattern), ({ index }) => index);

const yamlNull = /^(~|null|Null|NULL)$/;

const plainValue = /^\w+: +(?:([\p{L}\p{N}][\p{L}\p{N} ,./-]*)|\[([\p{L}\p{N} ,./-]*)\] *)$/u;

function yamlText(node: unknown): string {
  return !isScalar(node) || (node.type === "PLAIN" && yamlNull.test(String(node.value)))
    ? ""
    : String(node.value).trim().normalize("NFC");
}

/** Plain where every reader takes it for this text, in a list too. */
function yamlScalar(text: string): string {
  const isPlain =
    !/[,[\]{}\n]/.test(text) && stringify(text, { lineWidth: 0, version: "1.1" }) === `${text}\n`;
  return isPlain ? text : JSON.stringify(text);
}

/** A line that ends with a comment after its item, as in `idea, #why`, or else the sign of a `#tag`. */
const commentOrTagSign = /(\n[^#\n]*[^\s#-][ \t]+#[^,\]\n]*$)|(?<=[ \t,["'])#(?=[^\s#])/gm;

/** People type `#idea` in a list, which YAML would take for a comment. Offsets stay as they are. */
const blankTagSigns = (source: string): string => source.replace(commentOrTagSign, (_, line) => line ?? " ");

/** Undefined if the property is not valid YAML. Tabs, and a list in brackets that is not indented, are let through. */
function parseYamlValue(source: string): ParsedNode | undefined {
  const blank = (text: string): string => " ".repeat(text.length);
  // A list that has no key needs no indentation.
  const spaced = source.replace(/^\t+/gm, blank).replace(/^[^:]*:(?=\s*\[[^\]\n]*\n)/, blank);
  const { contents, errors } = parseDocument(spaced, { schema: "failsafe" });
  return (errors.length === 0 && (isMap(contents) ? contents.items[0]?.value : contents)) || undefined;
}

/** The items that stay keep their spelling and their comments. So do those that are not text. */
function writeYamlList(source: string, key: string, value: string[]): string {
  const old = parseYamlValue(blankTagSigns(source));
  const items = isSeq<ParsedNode>(old) ? old.items : [];
  const isKept = (item: ParsedNode): boolean => !isScalar(item) || value.includes(yamlText(item));
  const added = value.filter((text) => !items.some((item) => yamlText(item) === text)).map(yamlScalar);
  const kept = items.filter(isKept).map(({ range }) => source.slice(range[0], range[1]));
  const onOneLine = `${key} [${[...kept, ...added].join(", ")}]`;
  if (!isSeq(old)) return onOneLine;
  if (old.flow) {
    const locate = ({ range: [start, end] }: ParsedNode): BracketList["extent"] => ({ start, end });
    const located = items.map((item) => ({ ...locate(item), isKept: isKept(item) }));
    return writeAmongComments(source, { extent: locate(old), items: located }, added) ?? onOneLine;
  }
  const bullet = /\n[ \t]*-/.exec(source)?.[0];
  if (!bullet || kept.length + added.length === 0) return onOneLine;
  const cutLine = (text: string, { range }: ParsedNode): string =>
    text.slice(0, text.lastIndexOf("\n", range[0] - 1)) + text.slice(range[1]).replace(/^[^\n]*/, "");
  const left = items.filter((item) => !isKept(item)).reduceRight(cutLine, source);
  return [left, ...added].join(`${bullet} `);
}

export const yaml: Syntax = {
  // A line that is indented, a bullet, a comment or inside a list's brackets belongs to the statement above.
  findStarts: (lines) => findAll(lines, /(?<![^\r\n])(?:[^\s\]}#-]|-\S)(?:[^:\r\n]*:[ \t]*\[[^[\]:]*\])?/g),
  key: /^["']?([^:\n]*[^\s:"'])["']?[ \t]*:/,
  separator: ":",
  read(source, wanted) {
    // Most values are plain words, and the parser would take a fifth of an import's time to say so.
    const [, words, list] = plainValue.exec(source) ?? [];
    if (words !== undefined) return yamlNull.test(words.trim()) ? "" : words;
    if (list !== undefined && wanted === "list")
      return list
        .trim()
        .split(/ *, */)
        .filter((item) => !yamlNull.test(item));
    const plain = wanted === "list" ? blankTagSigns(source) : source;
    const value = parseYamlValue(plain);
    if (isScalar(value)) return yamlText(value);
    if (isSeq(value) && wanted === "list") return value.items.map(yamlText);
    // YAML does not take `Plan: Q3` or `[Draft]` for text, but their writer did.
    const typed = /:(.*)/.exec(plain)?.[1] ?? "";
    return wanted === "list" ? typed.replace(/[[\]]/g, "") : typed;
  },
  write(source, value) {
    // An anchor such as `&name` stays with the key, since other properties refer to it.
    const [, key = "", rest = ""] = /^([^:]*:(?: +&\w+(?=\s))?)([\s\S]*)/.exec(source) ?? [];
    if (typeof value === "string")
      return `${key} ${/^\s*["']/.test(rest) ? JSON.stringify(value) : yamlScalar(value)}`;
    // Lines that gave no items hold something else, such as a template's loop or one list for each language.
    const isForeign = /\n\s*[^\s#]/.test(rest) && this.read(source, "list") === "";
    return isForeign ? source : writeYamlList(source, key, value);
  },
};

/** A string, a comment, a bracket, a bare value or key, or the last character of a line's ending. */
const tomlToken =
  /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\r\n])*"|'[^'\r\n]*'|#.*|[[\]{}]|[\w.:+-]+|\r?\n|\r/g;

function writeTomlList(source: string, value: string[]): string | undefined {
  const tokens = Array.from(source.matchAll(tomlToken), ({ 0: text, index: start }) => ({
    text,
    start,
    end: start + text.length,
  }));
  const [open, close] = [
    tokens.find(({ text }) => text === "["),
    tokens.findLast(({ text }) => text === "]"),
  ];
  if (!open || !close) return undefined;
  const scalars = tokens.filter(({ text, start }) => start > open.start && /^["'\w+-]/.test(text));
  const old = scalars.map(({ text }) =>
    String(toml.read(`item = ${text}`, "text"))
      .trim()
      .normalize("NFC"),
  );
  const items = scalars.map((scalar, index) => ({ ...scalar, isKept: value.includes(old[index] ?? "") }));
  const added = value.filter((text) => !old.includes(text)).map((text) => JSON.stringify(text));
  return writeAmongComments(source, { extent: { start: open.start, end: close.end }, items }, added);
}

export const toml: Syntax = {
  findStarts(lines) {
    const starts = [0];
    let depth = 0;
    for (const { 0: token, index } of lines.matchAll(tomlToken))
      if (token === "[" || token === "{") depth++;
      else if (token === "]" || token === "}") depth--;
      else if (depth <= 0 && /^[\r\n]/.test(token)) starts.push(index + token.length);
    // A bracket that is never closed must not make one property of all the rest.
    return depth > 0 ? findAll(lines, /[^\r\n]+/g) : starts;
  },
  key: /^\s*["']?([\w.-]+)["']?\s*=/,
  separator: " =",
  read(source) {
    try {
      const { value } = parseToml(source.replace(/^[^=]*/, "value"));
      return Array.isArray(value) ? value.map(String) : String(value);
    } catch {
      return "";
    }
  },
  write(source, value) {
    const key = source.slice(0, source.indexOf("=") + 1);
    if (typeof value === "string") return `${key} ${JSON.stringify(value)}`;
    return writeTomlList(source, value) ?? `${key} [${value.map((item) => JSON.stringify(item)).join(", ")}]`;
  },
};

export const logseq: Syntax = {
  findStarts: (lines) => findAll(lines, /[^\r\n]+/g),
  key: /^(?:- | {2})?([^\s:]+)::/,
  separator: "::",
  read(source, wanted) {
    const value = source.slice(source.indexOf("::") + 2);
    if (wanted === "text") return value;
    return Array.from(
      value.matchAll(/#?\[\[(.+?)\]\]|#([^\s,，]+)|([^\s,，][^,，]*)/g),
      (found) => found[1] ?? found[2] ?? found[0],
    );
  },
  write(source, value) {
    const items =
      typeof value === "string" ? [value] : value.map((item) => (/[,，#]/.test(item) ? `[[${item}]]` : item));
    return `${source.slice(0, source.indexOf("::") + 2)} ${items.join(", ").replace(/\s+/g, " ")}`.trimEnd();
  },
};
