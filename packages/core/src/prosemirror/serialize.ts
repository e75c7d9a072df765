import type { Node } from "prosemirror-model";
import type { LinkDefinitions } from "../markdown/dialect.ts";
import { splitMarkdown } from "../markdown/split.ts";
import { addedNodes } from "./schema.ts";
import { serializeInline } from "./serialize-inline.ts";

export interface SerializeOptions {
  /** The document's. With them, brackets that name no link need no escape. */
  definitions?: LinkDefinitions;
  /** For a list: its bullet (`-`, `*`, `+`), or what follows its numbers (`.`, `)`). */
  marker?: string;
}

type Definitions = LinkDefinitions | undefined;

/** The markers that a list may have, the usual one first. Empty for any other node. */
export function listMarkers({ type: { name } }: Node): string[] {
  if (name === "orderedList") return [".", ")"];
  return name === "bulletList" || name === "taskList" ? ["-", "*", "+"] : [];
}

function prefixLines(text: string, first: string, rest: string): string {
  return text
    .split("\n")
    .map((line, index) => {
      const prefix = index === 0 ? first : rest;
      return line === "" ? prefix.trimEnd() : prefix + line;
    })
    .join("\n");
}

function heading(node: Node, definitions: Definitions): string {
  const level = Math.min(Math.max(Math.trunc(node.attrs.level), 1), 6);
  const breaks = node.children.some(
    (child) => child.type.name === "hardBreak" || child.textContent.includes("\n"),
  );
  const lines = breaks && level <= 2 ? serializeInline(node.children, "paragraph", definitions) : "";
  // Under a line with a pipe, more than one hyphen would make a table.
  if (lines.includes("\n")) return `${lines}\n${level === 1 ? "===" : lines.includes("|") ? "-" : "---"}`;
  const text = serializeInline(node.children, "line", definitions);
  return "#".repeat(level) + (text === "" ? "" : ` ${text}`);
}

function codeBlock({ attrs, textContent }: Node): string {
  const info = [attrs.language, attrs.meta]
    .filter(Boolean)
    .join(" ")
    .replace(/[\r\n]/g, " ");
  let fence = info.includes("`") ? "~~~" : "```";
  for (const [run] of textContent.matchAll(/`{3,}|~{3,}/g))
    if (run.startsWith(fence)) fence = run + run.charAt(0);
  const lines = textContent === "" && !attrs.blank ? "" : `${textContent}\n`;
  return `${fence}${info.startsWith("~") ? " " : ""}${info}\n${lines}${fence}`;
}

function list(node: Node, { definitions, marker }: SerializeOptions): string {
  const markers = listMarkers(node);
  const sign = marker !== undefined && markers.includes(marker) ? marker : markers[0];
  const tight = node.attrs.tight !== false;
  const start = Math.min(Math.max(Math.trunc(node.attrs.start ?? 1), 0), 999_999_999);
  const items = node.children.map((item, index) => {
    const label =
      node.type.name === "orderedList" ? `${Math.min(start + index, 999_999_999)}${sign} ` : `${sign} `;
    let content = serializeBlocks(item.children, definitions, { tight, rule: "___" });
    if (typeof item.attrs.checked === "boolean") {
      const hasText = item.firstChild !== null && serializeBlock(item.firstChild, { definitions }) !== "";
      const space = hasText ? ` ${/^ */.exec(item.firstChild?.textContent ?? "")?.[0]}` : "\n";
      content = `[${item.attrs.checked ? "x" : " "}]${content && space}${content}`;
    }
    // On the marker's line, indentation would move the item's margin, and empty items would make a rule.
    const needsOwnLine = /^[ \t]|^[-*] [-*]$/.test(content.split("\n", 1)[0] ?? "");
    return prefixLines(needsOwnLine ? `\n${content}` : content, label, " ".repeat(label.length));
  });
  return items.join(tight ? "\n" : "\n\n");
}

/** A cell holds one line, so whatever blocks an editor has put in it become their text, with breaks between. */
function cellText(node: Node, definitions: Definitions): string {
  if (node.type.name === "blockMath") return `$$${node.attrs.latex}$$`.replaceAll("\n", " ");
  if (node.inlineContent || node.isLeaf)
    return serializeInline(node.isLeaf ? [node] : node.children, "cell", definitions);
  const lines = node.children.map((child) => cellText(child, definitions));
  return lines.filter((line) => line !== "").join("<br>");
}

const alignments: Record<string, string> = { left: ":--", center: ":-:", right: "--:" };

function table(node: Node, definitions: Definitions): string {
  const rows: string[][] = node.children.map(() => []);
  const delimiters: string[] = [];
  node.forEach((row, _offset, top) => {
    let column = 0;
    for (const cell of row.children) {
      const cells = rows[top] as string[];
      while (cells[column] !== undefined) column++;
      // Markdown has no merged cells: the places that one covers are left empty.
      for (const covered of rows.slice(top, top + (cell.attrs.rowspan ?? 1))) {
        for (let across = 0; across < Math.min(cell.attrs.colspan ?? 1, 1000); across++)
          covered[column + across] = "";
      }
      cells[column] = cellText(cell, definitions).replaceAll("|", "\\|");
      delimiters[column] ??= alignments[cell.attrs.align] ?? "---";
    }
  });
  const length = rows.reduce((widest, cells) => Math.max(widest, cells.length), 1);
  const line = (cells: string[], missing = ""): string =>
    `| ${Array.from({ length }, (_, column) => cells[column] ?? missing).join(" | ")} |`;
  const [header, ...body] = rows.map((cells) => line(cells));
  return [header ?? line([]), line(delimiters, "---"), ...body].join("\n");
}

/** Whether `next` is still a block of its own on the line after `previous`. */
function mayTouch(previous: string, next: string): boolean {
  const { blocks } = splitMarkdown(`${previous}\n${next}`, {
    maxDepth: Number.POSITIVE_INFINITY,
    fragment: true,
  });
  return blocks.at(-1)?.source === next;
}

/** Sibling blocks. `tight` leaves out the blank lines that are not needed, and `rule` writes a leading rule. */
export function serializeBlocks(
  nodes: readonly Node[],
  definitions: Definitions,
  { tight = false, rule = "***" } = {},
): string {
  const parts: string[] = [];
  let marker: string | undefined;
  for (const [index, node] of nodes.entries()) {
    // Two lists in a row are one list, unless their markers differ.
    const nextMarker = listMarkers(node).find((candidate) => candidate !== marker);
    const previous = parts.at(-1);
    const isRule = node.type.name === "horizontalRule" && (previous === undefined || tight);
    let text = isRule ? rule : serializeBlock(node, { definitions, marker: nextMarker });
    if (text === "") continue;
    // Indented as far as the text of the list before it, an opaque block would join its last item.
    if (marker !== undefined && text.startsWith(".)".includes(marker) ? "   " : "  "))
      text = text.trimStart();
    marker = nextMarker;
    const touches = tight || node.attrs.touchesPrevious || nodes[index - 1]?.attrs.touchesNext;
    if (previous !== undefined) parts.push(touches && mayTouch(previous, text) ? "\n" : "\n\n");
    parts.push(text);
  }
  return parts.join("");
}

/**
 * One block as Markdown, with LF line endings and none at the end. An empty paragraph is the empty string. The node
 * may be of any schema with Tiptap's names; one that Markdown has no syntax for gives its content.
 */
export function serializeBlock(node: Node, options: SerializeOptions = {}): string {
  const { definitions } = options;
  const { name } = node.type;
  if (listMarkers(node).length > 0) return list(node, options);
  if (name === "heading") return heading(node, definitions);
  if (name === "codeBlock") return codeBlock(node);
  if (name === "table") return table(node, definitions);
  if (name === "horizontalRule") return "---";
  if (name === "blockMath") return `$$\n${node.attrs.latex}\n$$`;
  if (name === "blockquote") return prefixLines(serializeBlocks(node.children, definitions), "> ", "> ");
  if (node.isLeaf) return serializeInline([node], "paragraph", definitions);
  if (name in addedNodes) return node.textContent.trim() === "" ? "" : node.textContent;
  if (node.inlineContent) return serializeInline(node.children, "paragraph", definitions);
  return serializeBlocks(node.children, definitions);
}
