import type { z } from "zod/v4";
import type { Change, Edit } from "../api/edits.ts";
import { AgentDocsError } from "../api/errors.ts";
import { type ProposalOptions, proposalRequests } from "../api/proposals.ts";
import { parseInput } from "../api/values.ts";
import { draftDocument } from "../documents/create.ts";
import {
  byteLength,
  changedFields,
  checkBodySize,
  checkFields,
  type FieldPatch,
  type Fields,
  pickFields,
  storedFields,
} from "../documents/fields.ts";
import { checkDepth, resolveMove } from "../documents/places.ts";
import { liveSubtree } from "../documents/removal.ts";
import {
  checkVersion,
  type InfoRow,
  liveDocument,
  type OpenDocument,
  openDocument,
  parseId,
} from "../documents/rows.ts";
import { editOptions, idsInEdits, measurePatch, parseEdits } from "../documents/write.ts";
import { applyChanges, compileContent, compileEdits } from "../edit/index.ts";
import type { Handle } from "../kernel/handle.ts";
import { randomId } from "../kernel/ids.ts";
import type { Snapshot, Transaction } from "../kernel/transaction.ts";
import {
  type Action,
  changeIdsOf,
  type FieldChange,
  makesDocument,
  type ProposalRow,
  pendingDigestOf,
  proposalEvent,
} from "./record.ts";

type RequestKind = keyof typeof proposalRequests;
export type Request = Edit[] | z.output<(typeof proposalRequests)[RequestKind]>;

export function parseRequest(handle: Handle, what: unknown): Request {
  if (Array.isArray(what)) return parseEdits(handle, what);
  const kinds = Object.keys(proposalRequests) as RequestKind[];
  const kind = kinds.find((name) => typeof what === "object" && what !== null && name in what);
  if (kind) return parseInput<Request>(proposalRequests[kind], what, "what");
  throw new AgentDocsError(
    "invalid_input",
    `Propose a list of edits, or an object with one of: ${kinds.join(", ")}.`,
  );
}

function fieldChanges(handle: Handle, row: InfoRow, patch: FieldPatch, earlier: number): FieldChange[] {
  const fields = storedFields(row, patch);
  const changed = changedFields(row, fields);
  checkFields(handle.limits, { ...row, ...pickFields(fields as Fields, changed) });
  return changed.map((field, index) => ({
    id: `c${earlier + index + 1}`,
    field,
    before: row[field],
    after: fields[field] ?? null,
  }));
}

/** Refuses now what could never be accepted, rather than after a person has read it. */
async function checkSize(handle: Handle, document: OpenDocument, changes: Change[]): Promise<void> {
  const { row, body } = document;
  const limit = row.type === "memory" ? handle.limits.memoryBytes : handle.limits.documentBytes;
  // Far from the limit, there is no need to apply the changes again to measure them.
  if (changes.reduce((size, { after }) => size + byteLength(after), row.size) < limit / 2) return;
  await measurePatch(
    handle,
    document,
    await body.run(() => applyChanges(body, changes, editOptions(handle))),
  );
}

async function compile(
  handle: Handle,
  snapshot: Snapshot,
  id: string | null,
  request: Request,
  options: ProposalOptions,
): Promise<Action> {
  if ("create" in request) {
    const { row } = draftDocument(handle, request.create, snapshot.now);
    await checkDepth(handle, snapshot, row.parentId, { id: row.id, height: 1 });
    return { type: "create", input: request.create };
  }
  if ("remember" in request) {
    checkBodySize(handle.limits, "memory", byteLength(request.remember.content));
    return { type: "remember", input: request.remember };
  }
  if (Array.isArray(request)) {
    const document = await openDocument(snapshot, parseId(id));
    const { body } = document;
    const { changes } = await body.run(
      () => compileEdits(body, request, editOptions(handle, options)),
      idsInEdits(request),
    );
    await checkSize(handle, document, changes);
    return { type: "edit", changes, fields: [] };
  }
  if ("content" in request) {
    const { content, baseVersion, ...patch } = request;
    const { row, body } = await openDocument(snapshot, parseId(id));
    checkVersion(row, baseVersion);
    checkBodySize(handle.limits, row.type, byteLength(content));
    const { changes } = await body.run(
      () => compileContent(body, content, editOptions(handle, options)),
      "all",
    );
    return { type: "content", changes, fields: fieldChanges(handle, row, patch, changes.length) };
  }
  const row = await liveDocument(snapshot, parseId(id));
  if ("update" in request)
    return { type: "update", changes: [], fields: fieldChanges(handle, row, request.update, 0) };
  if ("move" in request) {
    const { parentId } = await resolveMove(handle, snapshot, row, request.move);
    return { type: "move", from: row.parentId, parentId, to: request.move };
  }
  const subtree = await liveSubtree(snapshot, row);
  return { type: "delete", subtree: subtree.map((each) => ({ id: each.id, version: each.version })) };
}

/** Stores the request as a pending proposal, or finds the same one pending. One that changes nothing is `applied` at once. */
export async function propose(
  handle: Handle,
  transaction: Transaction,
  id: string | null,
  request: Request,
  options: ProposalOptions,
): Promise<ProposalRow> {
  const compiled = await compile(handle, transaction, id, request, options);
  const isNew = makesDocument(compiled.type);
  const documentId = isNew ? randomId() : parseId(id);
  const action = JSON.stringify(compiled);
  const pendingDigest = pendingDigestOf(compiled.type, documentId, action);
  const twins = await transaction.rows({ table: "proposals", index: "pending", keys: [[pendingDigest]] });
  const { callKey = null, sessionId = null } = options;
  const twin = twins.find(
    (row) =>
      row.action === action &&
      (isNew || row.documentId === id) &&
      (callKey === null || (row.callKey === callKey && row.sessionId === sessionId)),
  );
  if (twin) return twin;

  const isEmpty = changeIdsOf(compiled).length === 0;
  const row: ProposalRow = {
    id: randomId(12),
    documentId,
    status: isEmpty ? "applied" : "pending",
    seq: transaction.nextSeq,
    createdAt: transaction.now,
    actor: handle.actor,
    byAgent: Number(options.agent === true),
    sessionId,
    toolCallId: options.toolCallId ?? null,
    callKey,
    step: options.step ?? null,
    pendingDigest: isEmpty ? null : pendingDigest,
    decidedSeq: null,
    decidedAt: isEmpty ? transaction.now : null,
    decidedBy: null,
    outcome: isEmpty ? JSON.stringify({ accepted: { only: [], amend: {} } }) : null,
    action,
  };
  transaction.put("proposals", [row]);
  transaction.emit(proposalEvent("proposal.created", row));
  return row;
}
