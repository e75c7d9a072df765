import type { Change, Seam, Span } from "../api/edits.ts";
import { sharedEnds } from "../edit/whitespace.ts";
import { align, type Hunk } from "./align.ts";

/** Scripts that put no spaces between words. Each of their characters is compared on its own. */
const unspaced = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}";
const word = new RegExp(
  `(?:(?![${unspaced}])[\\p{L}\\p{N}]\\p{M}*){1,200}|\\r\\n|[ \\t]+|\\p{RI}{2}|.(?:[\\p{M}\\p{EMod}]|\\u200d.){0,30}`,
  "gsu",
);
/** What two changes may have in common by chance. It reads better as part of one change. */
const coincidence = new RegExp(`^(?:[ \\t]+|[${unspaced}])$`, "u");

/** Past this many characters in all, changed lines are shown whole and not word by word. */
const wordBudget = 200_000;
/** Of the text that two long lines share at each end, only this much is cut into words. */
const margin = 1000;
const contextLines = 3;

/** Words, runs of spaces and single signs, which join to give the text back. */
export const wordsOf = (text: string): string[] => text.match(word) ?? [];

const linesOf = (text: string): string[] => text.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];

/** Walks two sequences, and reports each stretch that is the same and each that differs. */
function walk(
  old: readonly string[],
  next: readonly string[],
  onSame: (text: string, between: boolean) => void,
  onChange: (removed: string, added: string) => void,
): void {
  let done = 0;
  align(old, next).forEach(({ oldStart, oldEnd, newStart, newEnd }, index) => {
    onSame(old.slice(done, oldStart).join(""), index > 0);
    onChange(old.slice(oldStart, oldEnd).join(""), next.slice(newStart, newEnd).join(""));
    done = oldEnd;
  });
  onSame(old.slice(done).join(""), false);
}

/** The `same` and `removed` spans join to give `before`; the `same` and `added` ones, `after`. */
export function wordSpans(before: string, after: string): Span[] {
  const spans: Span[] = [];
  const pending = { removed: "", added: "" };
  const push = (kind: Span["kind"], text: string): void => {
    const last = spans.at(-1);
    if (last?.kind === kind) last.text += text;
    else if (text !== "") spans.push({ kind, text });
  };
  const flush = (): void => {
    push("removed", pending.removed);
    push("added", pending.added);
    pending.removed = pending.added = "";
  };
  const change = (removed: string, added: string): void => {
    pending.removed += removed;
    pending.added += added;
  };
  const same = (text: string, between: boolean): void => {
    if (text === "") return;
    if (between && pending.removed !== "" && pending.added !== "" && coincidence.test(text))
      change(text, text);
    else {
      flush();
      push("same", text);
    }
  };
  let budget = wordBudget;
  const compareWords = (removed: string, added: string): void => {
    const cost = removed.length + added.length;
    if (removed === "" || added === "" || cost > budget) change(removed, added);
    else {
      budget -= cost;
      walk(wordsOf(removed), wordsOf(added), same, change);
    }
  };
  walk(linesOf(before), linesOf(after), same, (removed, added) => {
    const shared = sharedEnds(removed, added);
    const head = Math.max(shared.head - margin, 0);
    const tail = Math.max(shared.tail - margin, 0);
    same(removed.slice(0, head), false);
    compareWords(removed.slice(head, removed.length - tail), added.slice(head, added.length - tail));
    same(removed.slice(removed.length - tail), false);
  });
  flush();
  return spans;
}

/** Hunks that are close enough to share their context. */
function groupHunks(hunks: readonly Hunk[]): Hunk[][] {
  const groups: Hunk[][] = [];
  hunks.forEach((hunk, index) => {
    const previous = hunks[index - 1];
    if (previous && hunk.oldStart - previous.oldEnd <= 2 * contextLines) groups.at(-1)?.push(hunk);
    else groups.push([hunk]);
  });
  return groups;
}

function unifiedHunks(before: string, after: string, label: string): string {
  const [old, next] = [linesOf(before), linesOf(after)];
  const show = (sign: string, lines: string[]): string =>
    lines
      .map((line) => sign + line + (/[\r\n]$/.test(line) ? "" : "\n\\ No newline at end of file\n"))
      .join("");
  const range = (start: number, end: number): string => `${end > start ? start + 1 : start},${end - start}`;
  let text = "";
  for (const group of groupHunks(align(old, next))) {
    const [first, last] = [group[0] as Hunk, group.at(-1) as Hunk];
    const above = Math.min(contextLines, first.oldStart);
    const below = Math.min(contextLines, old.length - last.oldEnd);
    text += `@@ -${range(first.oldStart - above, last.oldEnd + below)} +${range(first.newStart - above, last.newEnd + below)} @@${label}\n`;
    let done = first.oldStart - above;
    for (const { oldStart, oldEnd, newStart, newEnd } of group) {
      text += show(" ", old.slice(done, oldStart));
      text += show("-", old.slice(oldStart, oldEnd)) + show("+", next.slice(newStart, newEnd));
      done = oldEnd;
    }
    text += show(" ", old.slice(done, done + below));
  }
  return text;
}

const withHeader = (hunks: string): string => (hunks === "" ? "" : `--- before\n+++ after\n${hunks}`);

/** A patch that turns one text into the other. Empty if they are equal. */
export function unifiedDiff(before: string, after: string): string {
  return withHeader(unifiedHunks(before, after, ""));
}

const seamNotes: Record<Seam["kind"], string> = {
  joined: "joins two lists into one",
  separated: "adds a comment to keep two blocks apart",
  closed: "closes a block that was left open",
  columns: "fits the delimiter row to the header",
};

function placeLabel(kind: string, nodeId: number | null): string {
  if (nodeId !== null) return `${kind} ${nodeId}`;
  return kind === "insertAfter"
    ? "insert at the end"
    : kind === "insertBefore"
      ? "insert at the start"
      : kind;
}

const asLines = (text: string): string => (text === "" ? "" : `${text}\n`);

function seamHunk(changeId: string, { kind, above, added, below }: Seam): string {
  const lines = (sign: string, text: string): string[] => linesOf(asLines(text)).map((line) => sign + line);
  const [top, middle, bottom] = [lines(" ", above), lines("+", added), lines(" ", below)];
  const kept = top.length + bottom.length;
  return `@@ -1,${kept} +1,${kept + middle.length} @@ ${changeId} ${seamNotes[kind]}\n${[...top, ...middle, ...bottom].join("")}`;
}

function changeHunks({ id, kind, nodeId, before, after, target, seams = [] }: Change): string {
  const hunks = (from: string, to: string, label: string): string =>
    unifiedHunks(asLines(from), asLines(to), ` ${id} ${label}`);
  const label = placeLabel(kind, nodeId);
  const own = target
    ? hunks(before, "", label) + hunks("", after, placeLabel(target.kind, target.nodeId))
    : hunks(before, after, label) || `@@ -0,0 +0,0 @@ ${id} ${label}: blank lines only\n`;
  return own + seams.map((seam) => seamHunk(id, seam)).join("");
}

/** Changes as unified text. Each hunk names its change and node, and counts lines from the start of that node. */
export function changesDiff(changes: readonly Change[]): string {
  return withHeader(changes.map(changeHunks).join(""));
}
