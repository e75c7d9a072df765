import type { Change, Seam } from "../api/edits.ts";
import { align, type Hunk } from "./align.ts";
import { splitLines } from "./words.ts";

const contextLines = 3;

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
  const [old, next] = [splitLines(before), splitLines(after)];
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
  renumbered: "keeps the number with which the list starts",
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
  const lines = (sign: string, text: string): string[] =>
    splitLines(asLines(text)).map((line) => sign + line);
  if (kind === "renumbered")
    return unifiedHunks(
      asLines(below),
      asLines(below.replace(/^\S+/, added)),
      ` ${changeId} ${seamNotes[kind]}`,
    );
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
