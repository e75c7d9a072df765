import { closeHistory } from "prosemirror-history";
import type { Node } from "prosemirror-model";
import { TextSelection, type Transaction } from "prosemirror-state";
import type { EditorView } from "prosemirror-view";
import { addMarks, parseInline } from "./parse-text.ts";

/** Syntax that the typed character may have completed. The parser then says whether it is any. */
interface Rule {
  /** Matches up to the cursor. Its group, if it has one, is the text between the delimiters. */
  pattern: RegExp;
  /** The length of the delimiter before that text. */
  opener?: number;
}

/** Stands for an inline node, or for a character of code, neither of which is syntax. */
const opaque = "\uFFFC";
const lookBack = 1000;

const rules: Rule[] = [
  { pattern: /!?\[\[[^[\]\uFFFC]+\]\]$/ },
  { pattern: /\[\^[^\s[\]\uFFFC]+\]$/ },
  // `$5 or US$` and `$5-$` are prices so far, so what starts with a digit needs a sign of TeX.
  { pattern: /(?<![$\\])\$(?:[^\s$\d\uFFFC]|\d(?=.*[\\^_={]))[^$\uFFFC]*\$$/ },
  { pattern: /!\[[^[\]\uFFFC]*\]\([^\uFFFC]+\)$/ },
  { pattern: /\[([^[\]]+)\]\((?:[^()\uFFFC]|\([^()\uFFFC]*\))+\)$/, opener: 1 },
  { pattern: /(?<!\*)\*\*([^*]+)\*\*$/, opener: 2 },
  { pattern: /(?<!~)~~([^~]+)~~$/, opener: 2 },
  // After a Latin letter or a digit, one star is more often a product.
  { pattern: /(?<![*\w)])\*([^*]+)\*$/, opener: 1 },
  { pattern: /(?<![\w/@.])(?:https?:\/\/|www\.)[^\s\uFFFC]+(?= $)/ },
];

function readBefore(parent: Node, offset: number): string {
  const pieces = parent.content.cut(Math.max(offset - lookBack, 0), offset).content;
  const isText = (node: Node): boolean =>
    node.isText && !node.marks.some(({ type }) => type.spec.code || type.name === "link");
  return pieces.map((node) => (isText(node) ? node.text : opaque.repeat(node.nodeSize))).join("");
}

/** Makes the matched syntax, which starts at `from`, the node or mark that it stands for. */
function convertInline(tr: Transaction, from: number, [source, words]: RegExpExecArray, opener = 0): boolean {
  const parsed = parseInline(source.replaceAll(opaque, "x"), tr.doc.type.schema);
  const first = parsed?.firstChild;
  if (!parsed || !first || (first.isText && first.marks.length === 0)) return false;
  const end = from + source.length;
  const around = tr.doc.resolve(end).nodeBefore?.marks ?? [];
  const [mark] = first.marks;
  if (words !== undefined && mark) {
    // The words stay as they are, with any marks and nodes that are among them.
    tr.delete(from + opener + words.length, end).delete(from, from + opener);
    tr.addMark(from, from + words.length, mark);
  } else tr.replaceWith(from, end, addMarks(parsed.content, around));
  tr.setStoredMarks(around);
  return true;
}

/** `[ ] ` at the start of an item makes it a task. A bullet list that has no other item becomes a task list. */
function convertTask(tr: Transaction, before: string): boolean {
  const { $from } = tr.selection;
  const box = /^\[([ xX]?)\] $/.exec(before);
  if (!box || $from.depth < 3 || $from.node(-1).type.name !== "listItem" || $from.index(-1) > 0) return false;
  const checked = box[1]?.toLowerCase() === "x";
  const { taskList, taskItem } = tr.doc.type.schema.nodes;
  const [start, listStart] = [$from.start(), $from.before(-2)];
  tr.delete(start, $from.pos).setNodeAttribute($from.before(-1), "checked", checked);
  const list = tr.doc.nodeAt(listStart) as Node;
  const { attrs, content } = list.child(0);
  if (
    list.type.name === "bulletList" &&
    list.childCount === 1 &&
    taskList &&
    taskItem?.validContent(content)
  ) {
    tr.replaceWith(
      listStart,
      listStart + list.nodeSize,
      taskList.create(list.attrs, taskItem.create(attrs, content)),
    );
    tr.setSelection(TextSelection.create(tr.doc, start));
  }
  return true;
}

/** `$$ ` opens a formula, and `[^1]: ` a footnote's text. */
function convertBlock(tr: Transaction, before: string): boolean {
  const { $from } = tr.selection;
  const { parent } = $from;
  const { schema } = tr.doc.type;
  if (parent.type.name !== "paragraph" || $from.parentOffset < parent.content.size) return false;
  const isFootnote = before === `${opaque}: ` && parent.firstChild?.type.name === "footnoteReference";
  const type = isFootnote
    ? schema.nodes.footnoteDefinition
    : before === "$$ "
      ? schema.nodes.mathBlock
      : undefined;
  if (!type || !$from.node(-1).canReplaceWith($from.index(-1), $from.indexAfter(-1), type)) return false;
  const source = isFootnote ? parent.textContent : "$$\n\n$$";
  tr.replaceWith($from.before(), $from.after(), type.create(parent.attrs, schema.text(source)));
  tr.setSelection(TextSelection.create(tr.doc, $from.start() + (isFootnote ? source.length : 3)));
  return true;
}

function convert(tr: Transaction): boolean {
  const { parent, parentOffset, pos } = tr.selection.$from;
  const before = readBefore(parent, parentOffset);
  const isInOpenCode = before.split("`").length % 2 === 0;
  if (isInOpenCode) return false;
  if (convertTask(tr, before) || convertBlock(tr, before)) return true;
  return rules.some(({ pattern, opener }) => {
    const match = pattern.exec(before);
    return (
      match !== null &&
      before[match.index - 1] !== "\\" &&
      convertInline(tr, pos - before.length + match.index, match, opener)
    );
  });
}

/** Turns Markdown into what it means as its last character is typed. Undo gives the typed characters back. */
export function convertTyped(view: EditorView, from: number, to: number, text: string): boolean {
  if (view.composing || !/[\])$*~ ]$/.test(text) || view.state.doc.resolve(from).parent.type.spec.code)
    return false;
  const type = (): Transaction => view.state.tr.insertText(text, from, to);
  const trial = type();
  if (!trial.selection.empty || trial.selection.from !== from + text.length || !convert(trial)) return false;
  view.dispatch(type());
  const { tr } = view.state;
  if (convert(tr)) view.dispatch(closeHistory(tr).setMeta("preventAutolink", true).scrollIntoView());
  return true;
}
