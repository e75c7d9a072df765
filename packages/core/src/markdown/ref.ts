import type { NodeRef } from "../api/edits.ts";
import { AgentDocsError } from "../api/errors.ts";
import { hashText } from "../common/hash.ts";

/** A node's id, with the letters that its ref had when it was read, or one end of the document. */
export type ParsedRef = { id: number; letters: string | null } | { edge: "start" | "end" };

const letter = (value: number): number => 97 + (Math.floor(value) % 26);

/** The id, and three letters that change with the node's source. */
export function refOf(id: number, source: string): string {
  const hash = hashText(source);
  return id + String.fromCharCode(letter(hash), letter(hash / 26), letter(hash / 676));
}

/** The ref that stands for a whole section, from those of its top-level nodes, the heading's first. */
export function sectionRef(refs: readonly string[]): string {
  const [heading = ""] = refs;
  return refs.length === 1 ? heading : refOf(Number.parseInt(heading, 10), refs.join());
}

/** Throws `invalid_input` for anything that is not a ref. Letter case and space around it do not matter. */
export function parseRef(ref: NodeRef): ParsedRef {
  const text = String(ref).trim().toLowerCase();
  if (text === "@start") return { edge: "start" };
  if (text === "@end") return { edge: "end" };
  const match = /^#?(\d{1,15})([a-z]{3})?$/.exec(text);
  if (match) return { id: Number(match[1]), letters: match[2] ?? null };
  throw new AgentDocsError(
    "invalid_input",
    `${JSON.stringify(text.slice(0, 40))} is not a node ref. Use one from a read of the document, such as #12kqd, or @start or @end.`,
  );
}
