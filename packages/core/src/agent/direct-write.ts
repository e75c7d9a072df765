import { parseRef } from "../edit/ref.ts";
import type { AppliedChange, Edit } from "../edit/types.ts";
import { AgentDocsError } from "../errors.ts";
import type { DocumentPatch, Origin } from "../workspace/inputs.ts";
import { anchorAmong } from "../workspace/proposals/siblings.ts";
import type { Outcome, ToolContext, Write } from "./definition.ts";
import type { Step } from "./steps.ts";

export function originOf({ options }: ToolContext): Origin {
  return { agent: true, sessionId: options.sessionId };
}

/** Moves an insertion behind what earlier calls of the step put at the same place. */
function behindEarlier(edit: Edit, earlier: AppliedChange[]): Edit {
  if (edit.op !== "insertBefore" && edit.op !== "insertAfter") return edit;
  const ref = parseRef(edit.ref);
  const atOwnEdge = "edge" in ref && ref.edge === (edit.op === "insertBefore" ? "start" : "end");
  if ("edge" in ref && !atOwnEdge) return edit;
  const anchor = anchorAmong({ kind: edit.op, nodeId: "id" in ref ? ref.id : null }, { earlier, later: [] });
  return anchor ? { op: anchor.kind, ref: anchor.nodeId, content: edit.content } : edit;
}

async function editNow(docId: string, edits: Edit[], step: Step, context: ToolContext): Promise<Outcome> {
  const earlier = step.applied.get(docId) ?? [];
  const placed = earlier.length > 0 ? edits.map((edit) => behindEarlier(edit, earlier)) : edits;
  const { version, changes } = await context.workspace.documents.edit(docId, placed, originOf(context));
  step.applied.set(docId, [...earlier, ...changes]);
  if (changes.some(({ before, after }) => before !== after)) context.shown.noteOwnChange(docId, version);
  return { docId, version, changes };
}

/** Tries the version that the model knows first: if that holds, it knows the next one, too. */
async function updateNow(
  docId: string,
  patch: DocumentPatch,
  given: number | undefined,
  context: ToolContext,
): Promise<number> {
  const { workspace, shown } = context;
  const baseVersion = given ?? shown.version(docId);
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
export async function writeDirectly(write: Write, step: Step, context: ToolContext): Promise<Outcome> {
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
  if (Array.isArray(request)) return editNow(docId, request, step, context);
  if ("content" in request) {
    const { baseVersion, ...patch } = request;
    return { docId, version: await updateNow(docId, patch, baseVersion, context), changes: [] };
  }
  if ("update" in request)
    return { docId, version: await updateNow(docId, request.update, undefined, context), changes: [] };
  await ("move" in request ? documents.move(docId, request.move) : documents.delete(docId));
  return { docId, version: null, changes: [] };
}
