import type { DocumentInfo } from "../../api/documents.ts";
import type { DocumentRequest } from "../../api/proposals.ts";
import type { Workspace } from "../../api/workspace.ts";
import { holdsCredential } from "../../common/credentials.ts";
import type { PlannedWrite } from "../definition.ts";
import type { ApprovalRequest, WriteAction } from "../options.ts";
import { listWritten } from "../plan/body-writes.ts";
import {
  dropsFact,
  forecastText,
  isSecretFact,
  rememberChangesPinned,
  rememberDeletes,
} from "./memory-effect.ts";

/** One thing that a write would do. */
export type Effect = Omit<ApprovalRequest, "tool">;

function findDocumentActions(request: DocumentRequest, document: DocumentInfo): WriteAction[] {
  if (Array.isArray(request) || "revert" in request) return ["edit"];
  const { title, tags, metadata } =
    "update" in request ? request.update : "content" in request ? request : {};
  const actions: WriteAction[] = "content" in request ? ["edit"] : [];
  if (title !== undefined && title !== document.title) actions.push("rename");
  if (tags !== undefined || metadata !== undefined) actions.push("update");
  return actions;
}

async function findMemoryEffect(
  request: DocumentRequest,
  document: DocumentInfo,
  { documents, history }: Workspace,
): Promise<Effect> {
  const { id, pinned } = document;
  const refs = Array.isArray(request) ? request.map((edit) => edit.ref ?? "@start") : [];
  const [{ content }, nodes, earlier] = await Promise.all([
    documents.get(id),
    refs.length > 0 ? documents.findNodes(id, refs) : [],
    "revert" in request ? history.get(id, request.revert) : undefined,
  ]);
  const named = nodes.map((node) => node?.markdown);
  const after = Array.isArray(request)
    ? forecastText(content, request, named)
    : ("content" in request ? request : (earlier ?? { content })).content;
  const action = dropsFact(content, after) ? "delete" : "remember";
  if (pinned) return { action, document, risk: "pinned" };
  return {
    action,
    document,
    ...(isSecretFact({ key: document.key, content: after }) && { risk: "credential" }),
  };
}

async function findPlainEffects(
  write: PlannedWrite,
  request: DocumentRequest,
  workspace: Workspace,
): Promise<Effect[]> {
  if ("create" in request)
    return [{ action: request.create.type === "memory" ? "remember" : "create", document: null }];
  if ("restore" in request) return [{ action: "restore", document: null }];
  if ("remember" in request) {
    const memory = write.target && "content" in write.target ? write.target : null;
    const action = rememberDeletes(memory, request.remember) ? "delete" : "remember";
    const pinned = rememberChangesPinned(memory, request.remember);
    return [{ action, document: memory, ...(pinned && { risk: "pinned" }) }];
  }
  // The type is the stored document's, never one that the model names.
  const document = write.target ?? (await workspace.documents.info(write.docId ?? ""));
  if ("delete" in request) return [{ action: "delete", document }];
  if ("move" in request) return [{ action: "move", document }];
  if (document.type === "memory") return [await findMemoryEffect(request, document, workspace)];
  return findDocumentActions(request, document).map((action) => ({ action, document }));
}

/** Everything that a write would do, whichever tool makes it. */
export async function findEffects(write: PlannedWrite, workspace: Workspace): Promise<Effect[]> {
  const { request } = write;
  if ("together" in request) {
    const parts = request.together.map(({ id, what }) =>
      findEffects({ docId: id, request: what }, workspace),
    );
    return (await Promise.all(parts)).flat();
  }
  const effects = await findPlainEffects(write, request, workspace);
  const leaks =
    holdsCredential(listWritten(request).join("\n")) ||
    ("remember" in request && isSecretFact(request.remember));
  return leaks ? effects.map((effect) => ({ risk: "credential", ...effect })) : effects;
}
