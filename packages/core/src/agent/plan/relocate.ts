import type { MoveInput } from "../../api/documents.ts";
import type { Relocation } from "../../api/links.ts";
import type { DocumentRequest } from "../../api/proposals.ts";
import type { PlannedWrite, ToolContext } from "../definition.ts";

/** A rename or a move, together with the edits that keep links working. Those need consent, so the whole then does. */
export async function keepingLinks(
  docId: string,
  request: DocumentRequest,
  change: Relocation,
  { workspace, offer }: ToolContext,
): Promise<PlannedWrite> {
  const mends = Object.values(change).some((value) => value !== undefined) && offer.allows("edit");
  const mending = mends ? await workspace.documents.linkEdits(docId, change) : [];
  // A new body has its own links as the model wrote them.
  const parts = mending
    .filter(({ documentId }) => documentId !== docId || !("content" in request))
    .map(({ documentId, edits }) => ({ id: documentId, what: edits }));
  if (parts.length === 0) return { docId, request };
  return { docId: null, request: { together: [{ id: docId, what: request }, ...parts] } };
}

export async function planMove(docId: string, move: MoveInput, context: ToolContext): Promise<PlannedWrite> {
  const sibling = move.before ?? move.after;
  const { parentId } = sibling === undefined ? move : await context.workspace.documents.info(sibling);
  return keepingLinks(docId, { move }, { parentId: parentId ?? null }, context);
}
