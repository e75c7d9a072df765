import type { DocumentInfo, DocumentPatch } from "../../api/documents.ts";
import type { Edit } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { ToolContext, Write } from "../definition.ts";
import { withoutEchoes } from "../output/echoes.ts";

const shortMemory = 200;

export async function cleanText(text: string, docId: string | null, context: ToolContext): Promise<string> {
  return (await withoutEchoes([text], docId, context))[0] ?? text;
}

/** The edits, without echoed refs in their texts. */
export async function editWrite(docId: string, edits: readonly Edit[], context: ToolContext): Promise<Write> {
  const texts = edits.flatMap((edit) => [
    "content" in edit ? edit.content : "",
    "find" in edit ? edit.find : "",
  ]);
  const clean = await withoutEchoes(texts, docId, context);
  const request = edits.map((edit, index) => {
    if (!("content" in edit)) return edit;
    const content = clean[2 * index] ?? edit.content;
    return "find" in edit
      ? { ...edit, content, find: clean[2 * index + 1] || edit.find }
      : { ...edit, content };
  });
  const insertsNothing = (edit: Edit): boolean =>
    edit.op.startsWith("insert") && "content" in edit && !edit.content.trim();
  if (request.every(insertsNothing)) {
    throw new AgentDocsError(
      "invalid_input",
      "The call holds no refs, edits or content, so nothing changed. Add them.",
    );
  }
  return { docId, request };
}

/** The prompt holds a short memory whole, so a model may rewrite one without a read, as it may by its key. */
async function injectedVersion(
  { id, type }: DocumentInfo,
  { workspace }: ToolContext,
): Promise<number | undefined> {
  if (type !== "memory") return undefined;
  const { content, version } = await workspace.documents.get(id);
  return content.length <= shortMemory ? version : undefined;
}

/** Replaces a whole body, which a model may do only to a version that it has seen whole. */
export async function contentWrite(
  docId: string,
  patch: DocumentPatch & { content: string },
  version: number | undefined,
  context: ToolContext,
): Promise<Write> {
  // Asked first, so that an unknown document is `not_found`. Neither refusal gives the current version away.
  const current = await context.workspace.documents.info(docId);
  const baseVersion =
    version ?? context.shown.version(docId, context.reads) ?? (await injectedVersion(current, context));
  if (baseVersion === undefined) {
    throw new AgentDocsError(
      "invalid_input",
      "Read the whole document first, and pass the `version` that the read gives. Nothing changed.",
    );
  }
  if (baseVersion !== current.version) {
    throw new AgentDocsError(
      "conflict",
      "The document has changed since that version; nothing was written. Read all of it again, then redo your change.",
    );
  }
  context.shown.noteWhole(docId, baseVersion);
  const content = await cleanText(patch.content, docId, context);
  return { docId, request: { ...patch, content, baseVersion } };
}
