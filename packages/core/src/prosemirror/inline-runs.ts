import type { Mark, Node } from "prosemirror-model";
import { type InlineRun, markKey, type OpenMark } from "./inline-tokens.ts";
import { markOrder, opaqueInlineTypes } from "./schema.ts";

interface MarkedRun extends Omit<InlineRun, "marks"> {
  marks: readonly Mark[];
}

const toOpenMark = ({ type, attrs }: Mark): OpenMark => ({ type: type.name, attrs });
const toKey = (mark: Mark): string => markKey(toOpenMark(mark));

function toRun(node: Node): MarkedRun {
  const { name } = node.type;
  const marks = node.marks.filter(({ type }) => type.name !== "code" && markOrder.includes(type.name));
  if (name === "hardBreak") return { type: name, text: "", marks };
  if (name === "image") return { type: name, text: "", attrs: node.attrs, marks };
  if (opaqueInlineTypes.includes(name)) return { type: name, text: node.attrs.source, marks };
  if (name === "inlineMath" && node.attrs.latex.trim() !== "")
    return { type: "mathInline", text: `$${node.attrs.latex.trim()}$`, marks };
  const isCode = node.isText && node.marks.some(({ type }) => type.name === "code");
  const text = node.textContent || (node.type.spec.toText?.({ node }) ?? "");
  return { type: isCode ? "code" : "text", text: isCode ? text.replaceAll("\n", " ") : text, marks };
}

/** Gives each run its marks in nesting order: those already open, then the longest first. */
function nest(runs: readonly MarkedRun[]): InlineRun[] {
  /** For each run, the index of the last run that each of its marks reaches. */
  const ends: Map<string, number>[] = [];
  for (let index = runs.length - 1; index >= 0; index--) {
    const keys = (runs[index] as MarkedRun).marks.map(toKey);
    ends[index] = new Map(keys.map((key) => [key, ends[index + 1]?.get(key) ?? index]));
  }
  let open: OpenMark[] = [];
  return runs.map((run, index) => {
    const reach = ends[index] as Map<string, number>;
    let wanted: OpenMark[];
    if (run.marks.every(({ attrs }) => Array.isArray(attrs.levels))) {
      const places = run.marks.flatMap((mark) => mark.attrs.levels.map((level: number) => ({ level, mark })));
      wanted = places.sort((a, b) => a.level - b.level).map(({ mark }) => toOpenMark(mark));
    } else {
      const closed = open.findIndex((mark) => !reach.has(markKey(mark)));
      const kept = closed < 0 ? open : open.slice(0, closed);
      const opened = run.marks
        .map(toOpenMark)
        .filter((mark) => !kept.some((other) => markKey(other) === markKey(mark)));
      const findEnd = (mark: OpenMark): number => reach.get(markKey(mark)) ?? index;
      opened.sort((a, b) => findEnd(b) - findEnd(a) || markOrder.indexOf(a.type) - markOrder.indexOf(b.type));
      wanted = [...kept, ...opened];
    }
    let isShared = true;
    open = wanted.map((mark, level) => {
      const earlier = open[level];
      isShared &&= earlier !== undefined && markKey(earlier) === markKey(mark);
      return isShared && earlier ? earlier : mark;
    });
    return { ...run, marks: open };
  });
}

const isBlank = (run: InlineRun): boolean =>
  run.type === "hardBreak" || (run.type === "text" && run.text.trim() === "");

/** Emphasis cannot start or end with white space, so that moves outside it. */
function expelSpace(runs: readonly InlineRun[]): InlineRun[] {
  const pieces = runs.flatMap((run) => {
    if (run.type !== "text" || run.marks.length === 0 || isBlank(run)) return [run];
    const start = run.text.length - run.text.trimStart().length;
    const end = run.text.trimEnd().length;
    return [run.text.slice(0, start), run.text.slice(start, end), run.text.slice(end)]
      .filter((text) => text !== "")
      .map((text) => ({ ...run, text }));
  });
  for (let pass = 0; pass < 2; pass++) {
    pieces.reverse().forEach((run, index) => {
      if (!isBlank(run)) return;
      const neighbour = pieces[index - 1]?.marks ?? [];
      const level = run.marks.findLastIndex(
        (mark, at) => mark === neighbour[at] || mark.type === "link" || mark.type === "underline",
      );
      run.marks = run.marks.slice(0, level + 1);
    });
  }
  return pieces;
}

/** Joins neighbouring runs of text, or of code, that lie within the same marks. */
export function mergeRuns(runs: readonly InlineRun[]): InlineRun[] {
  const merged: InlineRun[] = [];
  for (const run of runs) {
    const last = merged.at(-1);
    const joins = last?.type === run.type && (run.type === "text" || run.type === "code");
    if (joins && last.marks.at(-1) === run.marks.at(-1)) last.text += run.text;
    else merged.push({ ...run });
  }
  return merged;
}

/** Drops what Markdown cannot hold and a reader cannot see: spaces at the ends of lines, and breaks at the end. */
function trim(runs: InlineRun[]): InlineRun[] {
  const isSpace = (run: InlineRun): boolean =>
    run.type === "hardBreak" || (run.type === "text" && /^[ \n]*$/.test(run.text));
  const kept = runs.slice(
    0,
    runs.findLastIndex((run) => !isSpace(run) || run.marks.some(({ type }) => type === "link")) + 1,
  );
  kept.forEach((run, index) => {
    if (run.type !== "text") return;
    const isPlain = run.marks.length === 0;
    run.text = run.text.replace(/\r\n?/g, "\n").replace(/(?<! ) *\n */g, "\n");
    if (kept[index - 1]?.type === "hardBreak") run.text = run.text.replace(/^ +/, "");
    if (isPlain && index === 0) run.text = run.text.replace(/^[ \n]+/, "");
    if (isPlain && index === kept.length - 1) run.text = run.text.replace(/(?<![ \n])[ \n]+$/, "");
  });
  return kept.filter((run) => run.type !== "text" || run.text !== "");
}

/** Inline nodes, of any schema with Tiptap's names, as the runs that their Markdown must parse back to. */
export function toRuns(nodes: readonly Node[]): InlineRun[] {
  return trim(mergeRuns(expelSpace(nest(nodes.map(toRun)))));
}
