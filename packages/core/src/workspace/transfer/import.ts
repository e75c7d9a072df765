import { AgentDocsError } from "../../api/errors.ts";
import { checkLimit } from "../../api/limits.ts";
import { parseInput } from "../../api/values.ts";
import { type Draft, draftDocument, idTaken, storeDraft } from "../../documents/create.ts";
import { pickFields } from "../../documents/fields.ts";
import {
  checkpointIsDue,
  costOf,
  type State,
  type Undo,
  type VersionRow,
  versionRow,
} from "../../documents/history/log.ts";
import { undoAll } from "../../documents/history/states.ts";
import { checkKeysFree } from "../../documents/memory-digests.ts";
import { lastChild, positionAfter } from "../../documents/places.ts";
import type { Handle } from "../../kernel/handle.ts";
import { fromIso } from "../../kernel/time.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { type ProposalRow, pendingDigestOf } from "../../proposals/record.ts";
import type { Row } from "../../storage/tables.ts";
import { claimTokens } from "../shares.ts";
import {
  type ExportedDocument,
  type ExportedProposal,
  exportFormat,
  type WorkspaceExport,
  workspaceExport,
} from "./format.ts";

interface Arrival extends Draft {
  order: number;
  arrival: number;
  versions: VersionRow[];
  checkpoints: Row<"checkpoints">[];
}

function damaged(fault: string): AgentDocsError {
  return new AgentDocsError("invalid_input", `The export is damaged: ${fault}. Export it again.`);
}

function checkDistinct(values: readonly unknown[], what: string): void {
  if (new Set(values).size < values.length) throw damaged(`${what} occurs twice`);
}

function checkLinks({ limits }: Handle, { documents, proposals, shares }: WorkspaceExport): void {
  for (const records of [documents, proposals, shares])
    checkDistinct(
      records.map(({ id }) => id),
      "an id",
    );
  checkDistinct(
    shares.map(({ token }) => token),
    "a share token",
  );
  const inTree = new Map(
    documents.filter(({ type }) => type === "document").map((document) => [document.id, document]),
  );
  if (shares.some((share) => !inTree.has(share.documentId))) throw damaged("a share has no document");
  for (const document of inTree.values()) {
    let depth = 1;
    for (let child = document; child.parentId !== null; ) {
      const parent = inTree.get(child.parentId);
      if (!parent || (parent.deletedAt && !child.deletedAt)) throw damaged(`${child.id} has no parent`);
      if (++depth > inTree.size) throw damaged("the tree has a cycle");
      checkLimit(limits, "depth", depth, "Raise the limit to import this tree.");
      child = parent;
    }
  }
}

function restoreIds({ body }: Draft, { id, nodeIds, nextId }: ExportedDocument): void {
  const nodes = body.blocks.flatMap((block) => [block, ...(block.inner ?? [])]);
  checkDistinct(nodeIds, `a node id of ${id}`);
  if (nodes.length !== nodeIds.length || nodeIds.some((nodeId) => nodeId >= nextId))
    throw damaged(`the node ids of ${id} do not fit its content`);
  for (const [index, node] of nodes.entries()) node.id = nodeIds[index] as number;
  body.nextId = nextId;
}

/** Walks the history back from today, keeping a checkpoint wherever one is due. */
function checkpointsOf(
  { row }: Draft,
  document: ExportedDocument,
  versions: readonly VersionRow[],
): Row<"checkpoints">[] {
  const checkpoints = [];
  let state = { ...pickFields(row), content: document.content } as State;
  let undos: Undo[] = [];
  let cost = 0;
  for (const entry of versions.slice(1).reverse()) {
    undos.push(JSON.parse(entry.undo) as Undo);
    cost += costOf(entry);
    if (checkpoints.length === 0) row.deltaCost = cost;
    if (!checkpointIsDue(cost, state.content.length)) continue;
    state = undoAll(state, undos);
    checkpoints.push({ documentId: row.id, version: entry.version - 1, state: JSON.stringify(state) });
    undos = [];
    cost = 0;
  }
  return checkpoints;
}

function arrivalOf(handle: Handle, document: ExportedDocument, ordinal: number): Arrival {
  const { id, order, arrival, history } = document;
  const input = { ...document, tags: [...new Set(document.tags)], expiresAt: fromIso(document.expiresAt) };
  const draft = draftDocument(handle, input, Date.parse(document.createdAt));
  const deletedAt = fromIso(document.deletedAt);
  const updatedAt = Date.parse(document.updatedAt);
  draft.row = {
    ...draft.row,
    ordinal,
    version: history.length,
    updatedAt,
    deletedAt,
    deleted: Number(deletedAt !== null),
  };
  restoreIds(draft, document);
  const versions = history.map(({ at, undo, actor, byAgent, sessionId, proposalId }, index) => {
    const author = {
      actor,
      agent: byAgent,
      sessionId: sessionId ?? undefined,
      proposalId: proposalId ?? undefined,
    };
    return versionRow(handle, { id, version: index + 1, updatedAt: Date.parse(at) }, undo, author);
  });
  return { ...draft, order, arrival, versions, checkpoints: checkpointsOf(draft, document, versions) };
}

function proposalRowOf(proposal: ExportedProposal, seq: number): ProposalRow {
  const action = JSON.stringify(proposal.action);
  return {
    ...proposal,
    seq,
    action,
    createdAt: Date.parse(proposal.createdAt),
    byAgent: Number(proposal.byAgent),
    pendingDigest:
      proposal.status === "pending"
        ? pendingDigestOf(proposal.action.type, proposal.documentId, action)
        : null,
    decidedSeq: null,
    decidedAt: fromIso(proposal.decidedAt),
    outcome: proposal.outcome && JSON.stringify(proposal.outcome),
  };
}

async function checkIdsFree(transaction: Transaction, data: WorkspaceExport): Promise<void> {
  for (const table of ["documents", "proposals", "shares"] as const) {
    if (data[table].length === 0) continue;
    const [taken] = await transaction.rows({
      table,
      keys: data[table].map(({ id }) => [id]),
      columns: ["id"],
    });
    if (taken) throw idTaken(taken.id);
  }
  const keys = data.documents.flatMap(({ key, deletedAt }) => (key === null || deletedAt ? [] : [key]));
  checkDistinct(keys, "a memory's key");
  await checkKeysFree(
    transaction,
    keys.map((key) => ({ scope: "", key })),
  );
}

async function storeArrivals(transaction: Transaction, arrivals: readonly Arrival[]): Promise<void> {
  const lastUnder = new Map([
    ["", (await transaction.rows(lastChild("")))[0] as { position: string | null } | undefined],
  ]);
  for (const { row } of arrivals.toSorted((a, b) => a.order - b.order)) {
    if (row.type === "document") {
      row.position = positionAfter(lastUnder.get(row.parentId));
      lastUnder.set(row.parentId, row);
    }
  }
  for (const [index, arrival] of arrivals.toSorted((a, b) => a.arrival - b.arrival).entries()) {
    storeDraft(transaction, arrival, index);
    transaction.put("versions", arrival.versions);
    transaction.put("checkpoints", arrival.checkpoints);
  }
}

export async function importWorkspace(
  handle: Handle,
  input: WorkspaceExport,
): Promise<{ documents: number }> {
  if (Number(input?.format) > exportFormat) {
    throw new AgentDocsError(
      "invalid_input",
      `This export has format ${input.format}, from a newer release. Upgrade Agent Docs.`,
    );
  }
  const data = parseInput(workspaceExport, input, "data");
  checkLinks(handle, data);
  const arrivals = data.documents.map((document, ordinal) => arrivalOf(handle, document, ordinal));
  const tokens = await claimTokens(
    handle,
    data.shares.map(({ token }) => token),
  );
  const shares = data.shares.map((share, index) => ({
    ...share,
    token: tokens[index] as string,
    createdAt: Date.parse(share.createdAt),
    expiresAt: fromIso(share.expiresAt),
  }));
  return handle.write(async (transaction) => {
    await checkIdsFree(transaction, data);
    await storeArrivals(transaction, arrivals);
    // Imported proposals keep their order, and list as older than any that are here.
    const [oldest] = await transaction.rows({
      table: "proposals",
      index: "recent",
      prefix: [],
      limit: 1,
      columns: ["seq"],
    });
    const firstSeq = Math.min(oldest?.seq ?? 0, 0) - data.proposals.length;
    transaction.put(
      "proposals",
      data.proposals.map((proposal, index) => proposalRowOf(proposal, firstSeq + index)),
    );
    transaction.put("shares", shares);
    transaction.emit({ type: "reset" });
    return { documents: arrivals.length };
  });
}
