import type { DocumentType, WorkspaceEvent } from "@agent-docs/core";

/** Whether the event is a change to a document, of `type` if one is given. */
export function changesDocuments(
  event: WorkspaceEvent,
  type?: DocumentType,
): event is Extract<WorkspaceEvent, { documentType: DocumentType }> {
  return "documentType" in event && (type === undefined || event.documentType === type);
}

export function changesDocument(event: WorkspaceEvent, id: string): boolean {
  return changesDocuments(event) && event.documentId === id;
}

export function changesConversations(event: WorkspaceEvent, sessionId?: string): boolean {
  const isOfOne = event.type === "conversation.updated" || event.type === "conversation.deleted";
  return isOfOne && (sessionId === undefined || event.sessionId === sessionId);
}
