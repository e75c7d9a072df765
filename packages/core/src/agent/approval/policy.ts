import type { DocumentInfo } from "../../api/documents.ts";
import type { ProposalRequest } from "../../api/proposals.ts";
import type { ToolContext, Write } from "../definition.ts";
import type { ApprovalRequest, WriteAction } from "../options.ts";

/** Whether a write to a body takes text away and puts none in its place. */
function onlyRemoves(request: ProposalRequest): boolean {
  if (!Array.isArray(request)) return "content" in request && request.content.trim() === "";
  return request.every((edit) => ("content" in edit ? edit.content.trim() === "" : edit.op === "delete"));
}

/** Everything that a request would do. The type is the stored document's, never one that the model names. */
function actionsOf(request: ProposalRequest, document: DocumentInfo | null): WriteAction[] {
  if ("delete" in request) return ["delete"];
  if ("move" in request) return ["move"];
  if ("create" in request) return [request.create.type === "memory" ? "remember" : "create"];
  if ("remember" in request) return ["remember"];
  if (document?.type === "memory") return [onlyRemoves(request) ? "delete" : "remember"];
  if (!("update" in request || "content" in request)) return ["edit"];
  const { title, tags, metadata } = "update" in request ? request.update : request;
  const actions: WriteAction[] = "content" in request ? ["edit"] : [];
  if (title !== undefined && title !== document?.title) actions.push("rename");
  if (tags !== undefined || metadata !== undefined) actions.push("update");
  return actions;
}

async function ask(request: ApprovalRequest, { options }: ToolContext): Promise<boolean> {
  const { needsApproval, onError } = options;
  try {
    const answer = typeof needsApproval === "function" ? await needsApproval(request) : undefined;
    return typeof answer === "boolean" ? answer : request.action === "edit" || request.action === "delete";
  } catch (error) {
    onError?.(error);
    return true;
  }
}

/** True if any of the write's effects needs consent, or if the policy throws. */
export async function needsConsent(
  { docId, request }: Write,
  tool: string,
  context: ToolContext,
): Promise<boolean> {
  if (typeof context.options.needsApproval === "boolean") return context.options.needsApproval;
  const document = docId === null ? null : await context.workspace.documents.info(docId);
  for (const action of actionsOf(request, document)) {
    if (await ask({ action, tool, document }, context)) return true;
  }
  return false;
}
