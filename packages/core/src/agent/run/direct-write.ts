import type { DocumentPatch } from "../../api/documents.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { Origin } from "../../api/values.ts";
import type { PlannedWrite, Stored, ToolContext } from "../definition.ts";
import type { Step } from "./steps.ts";

export function agentOrigin({ options }: ToolContext): Origin {
  return { agent: true, sessionId: options.sessionId };
}

/** Tries the version that the model knows first: if that holds, it knows the next one, too. */
async function update(
  docId: string,
  patch: DocumentPatch,
  given: number | undefined,
  context: ToolContext,
): Promise<Stored> {
  const { workspace, shown, known } = context;
  const origin = agentOrigin(context);
  const baseVersion = given ?? known.version(docId);
  try {
    const { version } = await workspace.documents.update(docId, patch, { ...origin, baseVersion });
    if (baseVersion !== undefined && version > baseVersion) shown.noteOwnChange(docId, version);
    return { docId, version, changes: [] };
  } catch (error) {
    if (given !== undefined || !(error instanceof AgentDocsError && error.code === "conflict")) throw error;
    return { docId, version: (await workspace.documents.update(docId, patch, origin)).version, changes: [] };
  }
}

/** Carries out a write that needs no consent. */
export async function writeDirectly(write: PlannedWrite, step: Step, context: ToolContext): Promise<Stored> {
  const { workspace, shown } = context;
  const { request, unseen } = write;
  const docId = write.docId ?? "";
  const origin = agentOrigin(context);
  if (unseen !== undefined) throw new AgentDocsError("conflict", unseen);
  if (Array.isArray(request)) {
    const { version, changes } = await workspace.documents.edit(docId, request, {
      ...origin,
      earlier: step.listEarlier(write),
    });
    if (changes.length > 0) shown.noteOwnChange(docId, version);
    return { docId, version, changes, unchanged: changes.length === 0 };
  }
  if ("create" in request) {
    const { id, version } = await workspace.documents.create(request.create, origin);
    shown.noteOwnVersion(id, version);
    return { docId: id, version, changes: [] };
  }
  if ("remember" in request) {
    const remembered = await workspace.memory.remember(request.remember, origin);
    return { docId: remembered.id, version: remembered.version, changes: [], remembered };
  }
  if ("content" in request) {
    const { baseVersion, ...patch } = request;
    return update(docId, patch, baseVersion, context);
  }
  if ("update" in request) return update(docId, request.update, undefined, context);
  const { documentId, changes } = await workspace.proposals.apply(write.docId, request, origin);
  return { docId: documentId, version: null, changes };
}
