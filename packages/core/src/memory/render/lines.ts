import { titleFromContent } from "../../documents/excerpt.ts";
import type { Row } from "../../storage/tables.ts";
import type { MemoryNote } from "../rows.ts";
import { inert } from "./inert.ts";
import type { Style } from "./style.ts";

/** Texts with the same heading stand together beneath it. */
export interface Headed {
  heading: string;
  text: string;
}

/** A memory as a model sees it. */
export interface Line extends Headed {
  note: MemoryNote;
  clipped: boolean;
}

/** A stretch of a message from another conversation. */
export interface Excerpt {
  message: Row<"messages">;
  start: number;
  end: number;
}

/** Categories that bear on every message, whatever its words, from the most important. */
const standingCategories: readonly string[] = ["instruction", "identity", "preference"];

const clipBytes = 200;
const plainLabel = /^[\p{L}\p{N}_.:/@-]+$/u;

/** The title, if it says something that the content does not. */
export function ownTitle(title: string, content: string): string | undefined {
  const words = title.endsWith("…") ? title.slice(0, -1) : title;
  return content.includes(words) || title === titleFromContent(content) ? undefined : title;
}

function label(value: string): string {
  return plainLabel.test(value) ? value : JSON.stringify(value);
}

/** A key's text dates from when it was last written. */
function learnedAt(note: MemoryNote): number {
  return note.key === null ? note.createdAt : note.updatedAt;
}

/** Pinned, then each standing category, then all that goes by date. */
function rankSection({ pinned, category }: MemoryNote): number {
  if (pinned) return -1;
  const index = standingCategories.indexOf(category ?? "");
  return index < 0 ? standingCategories.length : index;
}

function clip(text: string): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(clipBytes)).read);
}

export function writeLine({ wording, ownScope, day }: Style, note: MemoryNote, clipped = false): Line {
  const heading = note.pinned
    ? wording.pinned
    : (standingCategories[rankSection(note)] ?? day(learnedAt(note)));
  const shared = note.scope === ownScope ? "" : " shared";
  const key = note.key === null ? "" : ` key=${label(note.key)}`;
  const category = note.category && note.category !== heading ? ` category=${label(note.category)}` : "";
  const content = note.text?.trim() ?? "";
  const title = ownTitle(note.title, content);
  const words = title ? `${title}: ${content}` : content;
  const text = inert(
    `[${label(note.id)}${shared}${key}${category}] ${clipped ? clip(words) + wording.clipped : words}`,
  );
  return { note, clipped, heading: `${heading}:`, text };
}

export function writeExcerpt({ day }: Style, { message, start, end }: Excerpt): Headed {
  const { at, role, name, text } = message;
  const words = `${start > 0 ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
  const speaker = name === null ? role : `${role} ${label(name)}`;
  return { heading: `${day(at)}:`, text: inert(`${speaker}: ${words.replace(/\s+/g, " ")}`) };
}

/** In the order in which they were said. */
export function sortExcerpts(excerpts: readonly Excerpt[]): Excerpt[] {
  return excerpts.toSorted(
    ({ message: a }, { message: b }) => a.at - b.at || a.seq - b.seq || a.position - b.position,
  );
}

/** The order depends on the memories alone, never on how they were chosen. */
export function sortLines(lines: Iterable<Line>): Line[] {
  return [...lines].sort(
    ({ note: a }, { note: b }) =>
      rankSection(a) - rankSection(b) ||
      learnedAt(a) - learnedAt(b) ||
      a.createdSeq - b.createdSeq ||
      (a.id < b.id ? -1 : 1),
  );
}
