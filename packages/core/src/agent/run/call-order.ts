import type { AppliedChange, DocumentNode, Edit, NodeRef, Target } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { Workspace } from "../../api/workspace.ts";
import { parseRef } from "../../edit/index.ts";
import { anchorBetween, isAt, neighboursOf } from "../../proposals/call-order.ts";
import type { Outcome, Write } from "../definition.ts";

/** A write with its insertions put in call order, and the way to tell later calls of the step what it applied. */
export interface OrderedWrite {
  write: Write;
  note(changes: Outcome["changes"]): void;
}

async function holderOf(
  { documents }: Workspace,
  docId: string,
  ref: NodeRef,
): Promise<DocumentNode | undefined> {
  try {
    return (await documents.read(docId, { from: ref, maxLength: 1 })).nodes[0];
  } catch (error) {
    if (error instanceof AgentDocsError && error.code === "not_found") return undefined;
    throw error;
  }
}

async function targetOf(
  workspace: Workspace,
  docId: string,
  kind: Target["kind"],
  ref: NodeRef,
): Promise<Target> {
  const parsed = parseRef(ref);
  if ("id" in parsed) return { kind, nodeId: parsed.id };
  const isEdge = (parsed.edge === "start") === (kind === "insertBefore");
  return { kind, nodeId: isEdge ? null : ((await holderOf(workspace, docId, ref))?.id ?? null) };
}

/**
 * A call is compiled once the step's earlier calls are applied, though the model wrote it before them. So its
 * insertions move behind theirs at the same place, and follow an anchor that they replaced.
 */
export async function inCallOrder(
  write: Write,
  applied: Map<string, AppliedChange[]>,
  workspace: Workspace,
): Promise<OrderedWrite> {
  const { docId, request } = write;
  if (docId === null || !Array.isArray(request)) return { write, note: () => {} };
  const earlier = applied.get(docId) ?? [];
  const moved: { asked: Target; anchor: Target }[] = [];

  const place = async (edit: Edit): Promise<Edit> => {
    if (edit.op !== "insertBefore" && edit.op !== "insertAfter") return edit;
    const asked = await targetOf(workspace, docId, edit.op, edit.ref);
    const neighbours = neighboursOf(asked, { earlier, later: [] });
    if (neighbours.previous === undefined && neighbours.next === undefined) return edit;
    const holders = new Map<number, DocumentNode | undefined>();
    for (const id of [asked.nodeId, neighbours.previous, neighbours.next]) {
      if (typeof id === "number") holders.set(id, await holderOf(workspace, docId, id));
    }
    const anchor = anchorBetween(asked, edit.content, neighbours, (id) => holders.get(id));
    if (!anchor) return edit;
    moved.push({ asked, anchor });
    return { op: anchor.kind, ref: anchor.nodeId, content: edit.content };
  };

  return {
    write: earlier.length === 0 ? write : { docId, request: await Promise.all(request.map(place)) },
    note(changes) {
      const asAsked = changes.map((change) => ({
        ...change,
        ...moved.find(({ anchor }) => isAt(change, anchor))?.asked,
        refs: change.refs ?? [],
      }));
      applied.set(docId, [...earlier, ...asAsked]);
    },
  };
}
