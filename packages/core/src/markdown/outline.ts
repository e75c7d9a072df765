import type { StateBlock } from "markdown-it";
import type { InnerNode } from "./block.ts";
import { checkbox, dialect, type Environment } from "./dialect.ts";
import { checkTextLimit, type SplitLimits } from "./limits.ts";
import { indentOf, lastFilledLine, lineText, textStart } from "./lines.ts";
import type { Pausable } from "./pausable.ts";
import { countLines } from "./whitespace.ts";

/** Where a top-level block lies in the text. Its inner nodes have offsets into the text too, and no ids yet. */
export interface BlockOutline {
  type: string;
  start: number;
  end: number;
  inner: InnerNode[];
  /** The lines that the block lacks to be closed, if it is a fence or the like that runs on. */
  closer: string;
}

const blockTypes: Record<string, string> = {
  paragraph_close: "paragraph",
  heading_close: "heading",
  blockquote_close: "blockquote",
  bullet_list_close: "bulletList",
  ordered_list_close: "orderedList",
  table_close: "table",
  code_block: "codeBlock",
  fence: "codeBlock",
  hr: "horizontalRule",
};

const linesPerPause = 20_000;
/** A line that starts an item whatever is below it, and the sign that the items of its list share. */
const plainItem = /^(?:\d{1,9}(?=[.)])|(?=[-+*]))(.) [^|]*$/;

/** markdown-it's tables of lines, outside the heap: its own arrays exhaust 512 MB on a file of ten million lines. */
function* indexLines(state: StateBlock, text: string): Pausable {
  const count = countLines(text);
  const size = count + 1;
  const cells = new Int32Array(size * 5);
  const column = (index: number): number[] =>
    cells.subarray(index * size, (index + 1) * size) as unknown as number[];
  state.src = text;
  state.lineMax = count;
  state.bMarks = column(0);
  state.eMarks = column(1);
  state.tShift = column(2);
  state.sCount = column(3);
  state.bsCount = column(4);
  state.bMarks[count] = state.eMarks[count] = text.length;
  for (let line = 0; line < count; line += linesPerPause) {
    if (line > 0) yield;
    measureLines(state, line, Math.min(line + linesPerPause, count));
  }
}

function measureLines(state: StateBlock, first: number, limit: number): void {
  const { src: text, lineMax: count } = state;
  for (let line = first, start = (state.eMarks[first - 1] ?? -1) + 1; line < limit; line++) {
    let at = start;
    let width = 0;
    for (let unit = text.charCodeAt(at); unit === 32 || unit === 9; unit = text.charCodeAt(++at)) {
      width += unit === 9 ? 4 - (width % 4) : 1;
    }
    const end = line + 1 < count ? text.indexOf("\n", at) : text.length;
    state.bMarks[line] = start;
    state.eMarks[line] = end;
    state.tShift[line] = at - start;
    state.sCount[line] = width;
    start = end + 1;
  }
}

/** What the fenced code on these lines lacks. */
function fenceCloser(state: StateBlock, first: number, last: number, fence: string): string {
  const text = lineText(state, last).trimEnd();
  const isClosed =
    last > first && indentOf(state, last) < 4 && text.startsWith(fence) && /^(`+|~+)$/.test(text);
  return isClosed ? "" : fence;
}

/**
 * Runs markdown-it's block rules over text with LF line endings, and reports each top-level block. It keeps no
 * tokens and copies no text, so its memory is a few numbers a line.
 */
export function* outlineBlocks(
  text: string,
  { maxDepth, maxNodes, startOfFile }: SplitLimits & { startOfFile: boolean },
  onBlock: (block: BlockOutline) => void,
): Pausable {
  let inner: InnerNode[] = [];
  let nodes = 0;
  let pausedAt = 0;
  let isSuspended = false;
  const addInner = (type: string, line: number): void => {
    checkTextLimit("nodes", maxNodes, ++nodes);
    inner.push({ id: 0, type, start: textStart(state, line), end: state.eMarks[line] as number });
  };
  const environment: Environment = {
    startOfFile,
    extentsOnly: true,
    onTableRow: (line) => addInner("tableRow", line),
    suspendsList(line) {
      isSuspended =
        open.length === 0 &&
        line - pausedAt >= linesPerPause &&
        plainItem.exec(lineText(state, line))?.[1] === token.markup;
      return isSuspended;
    },
  };
  const state = new (dialect().block.State)("", dialect(), environment, []);
  yield* indexLines(state, text);

  /** The open quotes and items: the line of each, and how many inner nodes came before it. */
  const open: { line: number; index: number; isCallout: boolean }[] = [];
  const token = new state.Token("", "", 0);
  let onlyTasks = true;
  state.getLines = () => "";
  state.push = (type) => {
    if (type === "list_item_open" || type === "blockquote_open") {
      open.push({
        line: state.line,
        index: inner.length,
        isCallout: type === "blockquote_open" && environment.opensCallout === true,
      });
      checkTextLimit("depth", maxDepth, open.length);
      if (type === "list_item_open") addInner("listItem", state.line);
    } else if (type === "paragraph_open" && token.type === "list_item_open") {
      const { line, index } = open.at(-1) as (typeof open)[number];
      if (checkbox.test(lineText(state, line))) (inner[index] as InnerNode).type = "taskItem";
    } else if (type === "list_item_close") {
      const { line, index } = open.pop() as (typeof open)[number];
      const item = inner[index] as InnerNode;
      item.end = state.eMarks[lastFilledLine(state, line, state.line)] as number;
      if (open.length === 0 && item.type !== "taskItem") onlyTasks = false;
    } else if (type === "blockquote_close") {
      const { index, isCallout } = open.pop() as (typeof open)[number];
      if (isCallout) inner.length = index;
    }
    token.type = type;
    return token;
  };

  const rules = dialect().block.ruler.getRules("");
  const readFrom = (line: number): void => {
    isSuspended = false;
    for (const rule of rules) if (rule(state, line, state.lineMax, false)) break;
  };
  const report = (first: number): void => {
    const last = lastFilledLine(state, first, state.line);
    const type = token.type === "bullet_list_close" && onlyTasks ? "taskList" : blockTypes[token.type];
    const closer =
      token.type === "fence" ? fenceCloser(state, first, last, token.markup) : type ? "" : token.info;
    onBlock({
      type: type ?? token.type,
      start: state.bMarks[first] as number,
      end: state.eMarks[last] as number,
      inner,
      closer,
    });
    if (inner.length > 0) inner = [];
    onlyTasks = true;
    token.type = "";
  };
  for (let first = state.skipEmptyLines(0); first < state.lineMax; first = state.skipEmptyLines(state.line)) {
    checkTextLimit("nodes", maxNodes, ++nodes);
    state.line = first;
    do {
      if (state.line - pausedAt >= linesPerPause) {
        pausedAt = state.line;
        yield;
      }
      readFrom(state.line);
    } while (isSuspended);
    report(first);
  }
}
