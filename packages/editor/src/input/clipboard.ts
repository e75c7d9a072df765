import { AgentDocsError } from "@agent-docs/core";
import { readId, serializeBlock, withLineFeeds } from "@agent-docs/core/markdown";
import { Fragment, type Node, Slice } from "prosemirror-model";
import { Selection, TextSelection, type Transaction } from "prosemirror-state";
import type { EditorProps, EditorView } from "prosemirror-view";
import type { Stored } from "../sync/plan.ts";
import { writeSource } from "../sync/source.ts";
import { addMarks, parseInline, parseText } from "./parse-text.ts";
import { preparePastedHtml } from "./pasted-html.ts";

const markdownFile = /\.(?:md|markdown|mdx|txt)$/i;

/** The text, unless it only stands in for HTML. A code editor's HTML is no more than its colours. */
function readMarkdown(data: DataTransfer | null): string {
  if (!data) return "";
  const isRich =
    data.getData("text/html") !== "" && !data.getData("vscode-editor-data").includes('"markdown"');
  return data.getData("text/markdown") || (isRich ? "" : data.getData("text/plain"));
}

/** One line joins the paragraph at the cursor, with the spaces around it and the marks that are there. */
function insertLine(tr: Transaction, line: string): void {
  const { schema } = tr.doc.type;
  const toText = (text = ""): Node[] => (text === "" ? [] : [schema.text(text)]);
  const words = parseInline(line.trim(), schema)?.content ?? toText(line.trim());
  const nodes = [...toText(/^\s*/.exec(line)?.[0]), ...words, ...toText(line.slice(line.trimEnd().length))];
  tr.replaceSelection(new Slice(addMarks(nodes, tr.selection.$from.marks()), 0, 0));
}

function insertBlocks(tr: Transaction, text: string, { codec, origins }: Stored): void {
  const { $from } = tr.selection;
  const fillsLine = $from.depth === 1 && $from.parent.content.size === 0;
  const isAtStart = fillsLine && $from.index(0) === 0;
  const { lead, blocks } = parseText(text, tr.doc.type.schema, { definitions: codec.definitions, isAtStart });
  if (blocks.length === 0) return;
  origins.addPasted(blocks, lead);
  const content = Fragment.fromArray(blocks.map(({ node }) => node));
  if (fillsLine) {
    tr.replaceWith($from.before(), $from.after(), content);
    tr.setSelection(Selection.near(tr.doc.resolve($from.before() + content.size), -1));
  } else {
    const openness = (node: Node | null): number => (node?.type.name === "paragraph" ? 1 : 0);
    tr.replaceSelection(new Slice(content, openness(content.firstChild), openness(content.lastChild)));
  }
}

/** A transaction with the cursor at the place of a drop, or with the selection as it is. */
function selectAt({ state: { tr } }: EditorView, at: number | undefined): Transaction {
  if (at === undefined) return tr;
  return tr.setSelection(TextSelection.near(tr.doc.resolve(Math.min(at, tr.doc.content.size))));
}

/** Says whether it could. The transaction is not marked as a paste, or Tiptap's rules would format the text again. */
function insertMarkdown(view: EditorView, text: string, stored: Stored | undefined, at?: number): boolean {
  const tr = selectAt(view, at);
  const isInCells = tr.selection.ranges.length > 1;
  if (!stored || text.trim() === "" || isInCells || tr.selection.$from.parent.type.spec.code) return false;
  tr.deleteSelection();
  const { parent, depth } = tr.selection.$from;
  const startsBlock = parent.type.name === "paragraph" && parent.content.size === 0 && depth === 1;
  try {
    if (parent.inlineContent && !startsBlock && !/[\r\n]/.test(text)) insertLine(tr, text);
    else insertBlocks(tr, text, stored);
  } catch (error) {
    // Text that nests past the limit goes in as plain text.
    if (error instanceof AgentDocsError) return false;
    throw error;
  }
  view.dispatch(tr.setMeta("preventAutolink", true).scrollIntoView());
  return true;
}

function insertFiles(
  view: EditorView,
  data: DataTransfer | null,
  stored: Stored | undefined,
  at?: number,
): boolean {
  const files = [...(data?.files ?? [])].filter(({ name }) => markdownFile.test(name));
  if (files.length === 0) return false;
  void Promise.all(files.map((file) => file.text())).then((texts) => {
    const text = withLineFeeds(texts.join("\n\n"));
    if (view.isDestroyed || !view.editable || insertMarkdown(view, text, stored, at)) return;
    // Where no Markdown can go, as in code, the file goes in as plain text.
    if (text !== "") view.dispatch(selectAt(view, at).insertText(text).scrollIntoView());
  });
  return true;
}

/** Markdown, in the document's own bytes as far as they go. Words from one paragraph come without its heading or bullet. */
function writeCopied({ content, openStart, openEnd }: Slice, stored: Stored | undefined): string {
  let only = content.childCount === 1 && openStart > 0 && openEnd > 0 ? content.firstChild : null;
  while (only && !only.inlineContent) only = only.childCount === 1 ? only.firstChild : null;
  const inline = only?.content ?? (content.firstChild?.isInline ? content : undefined);
  if (inline?.content.every(({ isText, marks }) => isText && marks.length === 0))
    return inline.textBetween(0, inline.size);
  const { nodes } = content.firstChild?.type.schema ?? {};
  if (!stored || !nodes) return "";
  const wrapper = inline
    ? nodes.paragraph
    : content.firstChild?.type.name === "tableRow"
      ? nodes.table
      : undefined;
  const blocks = wrapper ? [wrapper.create(null, inline ?? content)] : content.content;
  const byId = new Map(stored.saved.map((entry) => [readId(entry.node), entry]));
  // A link by reference would lose its address without its definition.
  const lacksDefinitions =
    Object.keys(stored.codec.definitions).length > 0 &&
    !blocks.some(({ type }) => type.name === "linkDefinition");
  const write = (node: Node): string => {
    const earlier = byId.get(readId(node)) ?? stored.origins.find(node, stored.codec);
    return lacksDefinitions && earlier?.block.source.includes("[")
      ? serializeBlock(node)
      : writeSource(node, earlier, stored.codec);
  };
  return blocks
    .map(write)
    .filter((text) => text !== "")
    .join("\n\n");
}

/**
 * Markdown in by paste and drop, and out by copy and drag. What is pasted into an empty document is stored byte for
 * byte, but for line endings.
 */
export function createClipboardProps(findStored: (view: EditorView) => Stored | undefined): EditorProps {
  /** The person asked to paste as plain text. ProseMirror tells only the hooks that run before `handlePaste`. */
  let isPlain = false;
  return {
    transformPastedText: (text, plain) => {
      isPlain = plain;
      return text;
    },
    transformPastedHTML: (html, view) => {
      isPlain = false;
      return preparePastedHtml(html, view.dom.ownerDocument);
    },
    handlePaste: (view, { clipboardData }) =>
      insertFiles(view, clipboardData, findStored(view)) ||
      (!isPlain && insertMarkdown(view, readMarkdown(clipboardData), findStored(view))),
    handleDrop: (view, { dataTransfer, clientX, clientY }) => {
      const at = view.posAtCoords({ left: clientX, top: clientY })?.pos;
      if (view.dragging || at === undefined) return false;
      const stored = findStored(view);
      return (
        insertFiles(view, dataTransfer, stored, at) ||
        insertMarkdown(view, readMarkdown(dataTransfer), stored, at)
      );
    },
    clipboardTextSerializer: (slice, view) => writeCopied(slice, findStored(view)),
  };
}
