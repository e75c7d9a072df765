// What every tool that writes text does to it first.
import type { Edit } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { ProposalRequest, RequestPart } from "../../api/proposals.ts";
import type { ToolContext } from "../definition.ts";
import { withoutEchoes } from "../output/echoes.ts";
import { listStrings } from "../words.ts";

/** Code and formulas, where a backslash before an n is meant as it stands. */
const verbatim = /`[^`]*`|\$[^$]*\$/g;
/** An escaped blank line, or an escaped line break before what opens a block. */
const escapedBreak = /(?:\\r)?\\n(?:(?:\\r)?\\n| *(?:[-*+>] |#{1,6} |\d+\. |\| ))/;

/** A model sometimes escapes its JSON twice, which would store several blocks as one line. */
function refuseEscapedTwice(text: string): void {
  if (/[\r\n]/.test(text.trim()) || !escapedBreak.test(text.replace(verbatim, ""))) return;
  throw new AgentDocsError(
    "invalid_input",
    "The text has a backslash and an n where line breaks belong: it was escaped twice. Send real line breaks, or put a literal one in `code`. Nothing changed.",
  );
}

export async function cleanText(text: string, docId: string | null, context: ToolContext): Promise<string> {
  refuseEscapedTwice(text);
  return (await withoutEchoes([text], docId, context))[0] ?? text;
}

/** The edits, without echoed refs in their texts. */
export async function cleanEdits(
  docId: string,
  edits: readonly Edit[],
  context: ToolContext,
): Promise<Edit[]> {
  const texts = edits.flatMap((edit) => [
    "content" in edit ? edit.content : "",
    "find" in edit ? edit.find : "",
  ]);
  const clean = await withoutEchoes(texts, docId, context);
  return edits.map((edit, index) => {
    if (!("content" in edit)) return edit;
    const content = clean[2 * index] ?? edit.content;
    // Within a line of code, as when the text to find has one too, an escaped break is the document's own.
    if (!("find" in edit && /\\n|^["'].*["']$/.test(edit.find))) refuseEscapedTwice(content);
    return "find" in edit
      ? { ...edit, content, find: clean[2 * index + 1] || edit.find }
      : { ...edit, content };
  });
}

/** The text that a request would store. What it only looks for, or removes, does not count. */
export function listWritten(request: ProposalRequest): string[] {
  if (Array.isArray(request)) return request.flatMap((edit) => ("content" in edit ? edit.content : []));
  return "update" in request ? [JSON.stringify(request.update)] : listStrings(request);
}

/** The edits that the parts make to one document. */
export function listEdits(parts: readonly RequestPart[], docId: string): Edit[] {
  return parts.flatMap(({ id, what }) => (id === docId && Array.isArray(what) ? what : []));
}

export function refuseEmpty(edits: readonly Edit[]): void {
  if (!edits.every((edit) => edit.op.startsWith("insert") && "content" in edit && !edit.content.trim()))
    return;
  throw new AgentDocsError(
    "invalid_input",
    "The call holds no refs, edits or content, so nothing changed. Add them.",
  );
}
