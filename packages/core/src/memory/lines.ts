import { titleFromContent } from "../documents/excerpt.ts";
import type { DocumentRow } from "../documents/rows.ts";
import type { Wording } from "./wording.ts";

export const memoryColumns = [
  "id",
  "version",
  "title",
  "key",
  "category",
  "pinned",
  "expiresAt",
  "createdAt",
  "createdSeq",
  "updatedAt",
  "excerpt",
  "digest",
] as const;

export type MemoryRow = Pick<DocumentRow, (typeof memoryColumns)[number]>;

/** One version of a memory. */
export interface Note extends MemoryRow {
  content: string;
}

/** A memory as a model sees it. */
export interface Line {
  note: Note;
  clipped: boolean;
  /** Lines with the same heading stand together beneath it. */
  heading: string;
  text: string;
}

/** Categories that bear on every message, whatever its words, from the most important. */
export const standingCategories: readonly string[] = ["instruction", "identity", "preference"];

const clipBytes = 200;
const lineBreak = /\r\n|[\n\v\f\r\u0085\u2028\u2029]/g;
const ownTag = /[<＜](?=[\s/\p{Cf}]{0,16}(?:memory|proposal-outcomes))/giu;
const plainLabel = /^[\p{L}\p{N}_.:/@-]+$/u;

/** Stored text cannot start a line of its own, or open or close one of the block's tags. */
export function inert(text: string): string {
  return text.replace(lineBreak, "\\n").replace(ownTag, "&lt;");
}

export function isExpired({ expiresAt }: Pick<MemoryRow, "expiresAt">, now: number): boolean {
  return expiresAt !== null && expiresAt <= now;
}

/** The title, if it says something that the content does not. */
export function ownTitle(title: string, content: string): string | undefined {
  const words = title.endsWith("…") ? title.slice(0, -1) : title;
  return content.includes(words) || title === titleFromContent(content) ? undefined : title;
}

function label(value: string): string {
  return plainLabel.test(value) ? value : JSON.stringify(value);
}

/** A key's text dates from when it was last written. */
function learnedAt(note: Note): number {
  return note.key === null ? note.createdAt : note.updatedAt;
}

/** Pinned, then each standing category, then all that goes by date. */
function sectionOf({ pinned, category }: Note): number {
  if (pinned) return -1;
  const index = standingCategories.indexOf(category ?? "");
  return index < 0 ? standingCategories.length : index;
}

/** Several times faster than `toISOString`, and a block has a date for most lines. */
function dayOf(time: number): string {
  const date = new Date(time);
  const twoDigits = (value: number): string => (value < 10 ? `0${value}` : `${value}`);
  return `${date.getUTCFullYear()}-${twoDigits(date.getUTCMonth() + 1)}-${twoDigits(date.getUTCDate())}`;
}

function headingOf(note: Note, wording: Wording): string {
  if (note.pinned) return wording.pinned;
  return standingCategories[sectionOf(note)] ?? dayOf(learnedAt(note));
}

function clip(text: string): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(clipBytes)).read);
}

export function lineOf(note: Note, wording: Wording, clipped = false): Line {
  const heading = headingOf(note, wording);
  const key = note.key === null ? "" : ` key=${label(note.key)}`;
  const category = note.category && note.category !== heading ? ` category=${label(note.category)}` : "";
  const content = note.content.trim();
  const title = ownTitle(note.title, content);
  const words = title ? `${title}: ${content}` : content;
  const text = inert(
    `[${label(note.id)}${key}${category}] ${clipped ? clip(words) + wording.clipped : words}`,
  );
  return { note, clipped, heading: `${heading}:`, text };
}

/** The order depends on the memories alone, never on how they were chosen. */
export function inOrder(lines: readonly Line[]): Line[] {
  return lines.toSorted(
    ({ note: a }, { note: b }) =>
      sectionOf(a) - sectionOf(b) ||
      learnedAt(a) - learnedAt(b) ||
      a.createdSeq - b.createdSeq ||
      (a.id < b.id ? -1 : 1),
  );
}

/** Ordered lines, each run under its heading. */
export function withHeadings(lines: readonly Line[]): string[] {
  return lines.flatMap(({ heading, text }, index) =>
    heading === lines[index - 1]?.heading ? text : [heading, text],
  );
}

export function tagged(tag: string, lines: readonly string[]): string {
  return [`<${tag}>`, ...lines.filter(Boolean), `</${tag}>`].join("\n");
}
