import type { DocumentPatch } from "../../api/documents.ts";
import type { Edit } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { Origin } from "../../api/values.ts";
import type { Outcome, ToolContext, Write } from "../definition.ts";

export function originOf({ options }: ToolContext): Origin {
  return { agent: true, sessionId: options.sessionId };
}

async function editNow(docId: string, edits: Edit[], context: ToolContext): Promise<Outcome> {
  const { version, changes } = await context.workspace.documents.edit(docId, edits, originOf(context));
  if (changes.length > 0) context.shown.noteOwnChange(docId, version);
  return { docId, version, changes, unchanged: changes.length === 0 };
}

/** Tries the version that the model knows first: if that holds, it knows the next one, too. */
async function updateNow(
  docId: string,
  patch: DocumentPatch,
  given: number | undefined,
  context: ToolContext,
): Promise<number> {
  const { workspace, shown } = context;
  const baseVersion = given ?? shown.version(docId, context.reads);
  try {
    const { version } = await workspace.documents.update(docId, patch, { ...originOf(context), baseVersion });
    if (baseVersion !== undefined) shown.noteWhole(docId, version);
    return version;
  } catch (error) {
    if (given !== undefined || !(error instanceof AgentDocsError && error.code === "conflict")) throw error;
    return (await workspace.documents.update(docId, patch, originOf(context))).version;
  }
}

/** Carries out a write that needs no consent. */
export async function writeDirectly(write: Write, context: ToolContext): Promise<Outcome> {
  const { documents, memory } = context.workspace;
  const { request } = write;
  const origin = originOf(context);
  if ("create" in request) {
    const { id, version } = await documents.create(request.create, origin);
    context.shown.noteWhole(id, version);
    return { docId: id, version, changes: [] };
  }
  if ("remember" in request) {
    const remembered = await memory.remember(request.remember, origin);
    context.shown.noteWhole(remembered.id, remembered.version);
    return { docId: remembered.id, version: remembered.version, changes: [], remembered };
  }
  const docId = write.docId ?? "";
  if (Array.isArray(request)) return editNow(docId, request, context);
  if ("content" in request) {
    const { baseVersion, ...patch } = request;
    return { docId, version: await updateNow(docId, patch, baseVersion, context), changes: [] };
  }
  if ("update" in request)
    return { docId, version: await updateNow(docId, request.update, undefined, context), changes: [] };
  await ("move" in request ? documents.move(docId, request.move) : documents.delete(docId));
  return { docId, version: null, changes: [] };
}
