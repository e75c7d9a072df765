// The three ways in which notes write a property.
import { parse as parseToml } from "smol-toml";
import { isMap, isScalar, isSeq, parseDocument, stringify } from "yaml";

export interface Syntax {
  /** Matches a property's first line, and captures its key. */
  key: RegExp;
  /** What follows the key of a new property. */
  separator: string;
  /** A property's value as text, so that `1.10` and `2024` stay as typed. Empty if it has none. */
  read(source: string, wanted: "text" | "list"): string | string[];
  /** The property with another value, in the style that it has. */
  write(source: string, value: string | string[]): string;
}

const yamlNull = /^(~|null|Null|NULL)$/;

const plainValue = /^\w+: +(?:([\p{L}\p{N}][\p{L}\p{N} ,./-]*)|\[([\p{L}\p{N} ,./-]*)\] *)$/u;

function yamlText(node: unknown): string {
  return !isScalar(node) || (node.type === "PLAIN" && yamlNull.test(String(node.value)))
    ? ""
    : String(node.value);
}

/** Plain where every reader takes it for this text, in a list too. */
function yamlScalar(text: string): string {
  const isPlain =
    !/[,[\]{}\n]/.test(text) && stringify(text, { lineWidth: 0, version: "1.1" }) === `${text}\n`;
  return isPlain ? text : JSON.stringify(text);
}

export const yaml: Syntax = {
  key: /^["']?([^\s#\]"'-][^:"']*?)["']?[ \t]*:/,
  separator: ":",
  read(source, wanted) {
    // Most values are plain words, and the parser would take a fifth of an import's time to say so.
    const [, words, list] = plainValue.exec(source) ?? [];
    if (words !== undefined) return yamlNull.test(words.trim()) ? "" : words;
    if (list !== undefined && wanted === "list")
      return list.split(",").filter((item) => !yamlNull.test(item.trim()));
    // People type `#idea` in a list, which YAML would take for a comment.
    const plain = wanted === "list" ? source.replace(/(?<=[ \t,["'])#(?=[^\s#])/g, "") : source;
    const { contents, errors } = parseDocument(plain.replace(/^\t+/gm, "  "), { schema: "failsafe" });
    const value = errors.length === 0 && isMap(contents) ? contents.items[0]?.value : undefined;
    if (isScalar(value)) return yamlText(value);
    if (isSeq(value) && wanted === "list") return value.items.map(yamlText);
    // YAML does not take `Plan: Q3` or `[Draft]` for text, but their writer did.
    const typed = /:(.*)/.exec(plain)?.[1] ?? "";
    return wanted === "list" ? typed.replace(/[[\]]/g, "") : typed;
  },
  write(source, value) {
    const [, key = "", rest = ""] = /^([^:]*:)([\s\S]*)/.exec(source) ?? [];
    if (typeof value === "string")
      return `${key} ${/^\s*["']/.test(rest) ? JSON.stringify(value) : yamlScalar(value)}`;
    const bullet = /\n[ \t]*- /.exec(rest)?.[0];
    const items = value.map(yamlScalar);
    return bullet && items.length > 0 ? key + bullet + items.join(bullet) : `${key} [${items.join(", ")}]`;
  },
};

export const toml: Syntax = {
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
    const written =
      typeof value === "string"
        ? JSON.stringify(value)
        : `[${value.map((item) => JSON.stringify(item)).join(", ")}]`;
    return `${source.slice(0, source.indexOf("=") + 1)} ${written}`;
  },
};

export const logseq: Syntax = {
  key: /^(?:- | {2})?([\w-]+)::/,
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
