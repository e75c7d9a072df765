import type { z } from "zod/v4";
import type { createInput } from "../api/documents.ts";
import { AgentDocsError } from "../api/errors.ts";
import { checkLimit } from "../api/limits.ts";
import { byteLength } from "../common/byte-length.ts";
import { pace } from "../common/pace.ts";
import { noScope, requireWritable, writeScope } from "../kernel/access.ts";
import type { Handle } from "../kernel/handle.ts";
import { randomId } from "../kernel/ids.ts";
import { mostRowConditions, Stale, type Transaction, thisCommit } from "../kernel/transaction.ts";
import type { Body } from "../markdown/block.ts";
import { type SplitOptions, splitMarkdown, splitMarkdownPaced } from "../markdown/split.ts";
import { blankMemoryColumns } from "../storage/tables/memory.ts";
import { encodeLayout } from "./body/layout.ts";
import { layOut } from "./body/rewrite.ts";
import { writeExcerpt } from "./excerpt.ts";
import { checkBodySize, checkFields, writeTags } from "./fields.ts";
import { type Author, versionRow } from "./history/log.ts";
import { memoryDigests } from "./memory-digests.ts";
import { checkDepth, lastChild, positionAfter, topOfTree } from "./places.ts";
import { type DocumentRow, deleteBodies, documentNotFound, emitDocumentEvent } from "./rows.ts";

/** `create`'s input, and what only `remember` sets. Times are in milliseconds. */
export interface NewDocument extends z.output<typeof createInput> {
  /** A memory goes to the handle's first scope by default. */
  scope?: string | null;
  key?: string | null;
  category?: string | null;
  pinned?: boolean;
  expiresAt?: number | null;
  at?: number;
}

/** A document that is checked and split, and not yet placed or stored. */
export interface DocumentDraft {
  /** With no layout, position or sequence numbers yet. */
  row: DocumentRow;
  body: Body;
}

function splitLimits({ limits }: Handle): SplitOptions {
  return { maxDepth: limits.depth, maxNodes: limits.nodes };
}

/** `draftDocument` for a body of any size: other calls get their turns while it is split. */
export async function draftDocumentPaced(
  handle: Handle,
  input: NewDocument,
  now: number,
): Promise<DocumentDraft> {
  const { type = "document", content = "" } = input;
  checkBodySize(handle.limits, type, content.length);
  return draftDocument(handle, input, now, await splitMarkdownPaced(content, splitLimits(handle), pace));
}

/** `split` is the content, if it has been split already. */
export function draftDocument(handle: Handle, input: NewDocument, now: number, split?: Body): DocumentDraft {
  const { limits } = handle;
  const { id = randomId(), type = "document", title, content = "", at = now } = input;
  const isMemory = type === "memory";
  if (isMemory && input.parentId) {
    throw new AgentDocsError("invalid_input", "A memory is not part of the tree. Leave out parentId.");
  }
  const size = byteLength(content);
  checkBodySize(limits, type, size);
  const fields = {
    title,
    summary: input.summary ?? null,
    tags: JSON.stringify(input.tags ?? []),
    metadata: JSON.stringify(input.metadata ?? {}),
    category: input.category ?? null,
    pinned: isMemory && input.pinned ? 1 : null,
    expiresAt: input.expiresAt ?? null,
  };
  checkFields(limits, fields);
  const body = split ?? splitMarkdown(content, splitLimits(handle));
  const row: DocumentRow = {
    ...blankMemoryColumns,
    id,
    type,
    scope: isMemory ? (input.scope ?? writeScope(handle)) : noScope,
    parentId: isMemory ? "" : (input.parentId ?? topOfTree(handle)),
    position: null,
    version: 1,
    seq: 0,
    ordinal: 0,
    createdSeq: 0,
    createdAt: at,
    updatedAt: at,
    deleted: 0,
    deletedAt: null,
    sessionId: input.sessionId ?? null,
    generatedSummary: null,
    excerpt: writeExcerpt(body.blocks),
    key: input.key ?? null,
    ...(isMemory && memoryDigests(content, input.key ?? null)),
    text: isMemory ? content : null,
    size,
    deltaCost: 0,
    layout: "",
    ...fields,
  };
  return { row, body };
}

export const mostArrivalsPerCommit = 2 ** 20;

/** Orders documents by creation. `arrival` counts the commit's new documents. */
export function toCreatedSeq({ seq = 0 }: Transaction, arrival: number): number {
  return (seq + 1) * mostArrivalsPerCommit + arrival;
}

export function idTaken(id: string): AgentDocsError {
  const message = `A document with the id ${JSON.stringify(id)} exists, perhaps deleted. Use another id, or purge that one.`;
  return new AgentDocsError("conflict", message, { id });
}

function storeFirstVersion(
  handle: Handle,
  transaction: Transaction,
  draft: DocumentDraft,
  author: Author,
  arrival: number,
): DocumentRow {
  const { layout, put } = layOut(draft.row.id, draft.body, draft.row.version);
  const row = {
    ...draft.row,
    layout: encodeLayout(layout),
    seq: thisCommit,
    createdSeq: toCreatedSeq(transaction, arrival),
    ordinal: arrival,
  };
  transaction.put("documents", [row]);
  transaction.put(
    "chunks",
    put.map((chunk) => chunk.row),
  );
  writeTags(transaction, row.id, "[]", row.tags);
  const sessionId = author.sessionId ?? row.sessionId ?? undefined;
  transaction.put("versions", [versionRow(handle, row, {}, { ...author, sessionId })]);
  emitDocumentEvent(transaction, "document.created", row, author);
  return row;
}

function restOnFreeId(transaction: Transaction, id: string): void {
  transaction.restsOn({ range: { table: "documents", prefix: [id] }, exists: false });
}

/** Stores a draft as version 1. The commit is stale if its id is taken. */
export function addDraft(
  handle: Handle,
  transaction: Transaction,
  draft: DocumentDraft,
  author: Author,
  arrival = 0,
): DocumentRow {
  restOnFreeId(transaction, draft.row.id);
  return storeFirstVersion(handle, transaction, draft, author, arrival);
}

/** The documents that the transaction has added so far, which its reads do not see. */
function addedRows({ operations }: Transaction): DocumentRow[] {
  return operations.flatMap((write) =>
    write.op === "put" && write.table === "documents" ? (write.rows as DocumentRow[]) : [],
  );
}

interface Parent {
  depth: number;
  lastChild?: Pick<DocumentRow, "position">;
}

async function readParent(handle: Handle, transaction: Transaction, id: string): Promise<[string, Parent]> {
  const [depth, [[last]]] = await Promise.all([
    checkDepth(handle, transaction, id),
    transaction.read([lastChild(id)]),
  ]);
  return [id, { depth, lastChild: last }];
}

/** Puts each new document last under its parent, which is one of `parents` or an earlier one of them. */
function placeInTree({ limits }: Handle, rows: readonly DocumentRow[], parents: Map<string, Parent>): void {
  for (const row of rows) {
    const parent = parents.get(row.parentId);
    if (!parent) throw documentNotFound(row.parentId);
    checkLimit(limits, "depth", parent.depth + 1, "Choose a parent nearer the root.");
    row.position = positionAfter(parent.lastChild);
    parent.lastChild = row;
    parents.set(row.id, { depth: parent.depth + 1 });
  }
}

export async function createDocuments(
  handle: Handle,
  transaction: Transaction,
  inputs: readonly NewDocument[],
  author: Author,
): Promise<DocumentRow[]> {
  const drafts: DocumentDraft[] = [];
  for (const input of inputs) {
    drafts.push(
      await draftDocumentPaced(
        handle,
        { ...input, sessionId: input.sessionId ?? author.sessionId },
        transaction.now,
      ),
    );
    await pace();
  }
  const ids = new Set<string>();
  for (const { row } of drafts) {
    requireWritable(handle, row.scope);
    if (ids.has(row.id)) throw idTaken(row.id);
    ids.add(row.id);
  }
  if (ids.size === 0) return [];

  const inTree = drafts.map(({ row }) => row).filter((row) => row.type === "document");
  const parentIds = [...new Set(inTree.map((row) => row.parentId))].filter((id) => !ids.has(id));
  const [[[taken]], found] = await Promise.all([
    transaction.read([{ table: "documents", keys: Array.from(ids, (id) => [id]), columns: ["id"] }]),
    Promise.all(parentIds.map((id) => readParent(handle, transaction, id))),
  ]);
  const chosen = inputs.flatMap(({ id }) => id ?? []);
  if (taken) throw chosen.includes(taken.id) ? idTaken(taken.id) : new Stale();
  if (chosen.length > mostRowConditions) transaction.restsOnWorkspace();
  else for (const id of chosen) restOnFreeId(transaction, id);

  const earlier = addedRows(transaction);
  const parents = new Map(found);
  for (const row of earlier) {
    const parent = row.position === null ? undefined : parents.get(row.parentId);
    if (parent) parent.lastChild = row;
  }
  placeInTree(handle, inTree, parents);
  // An import that was cut off may have left a body under a chosen id.
  deleteBodies(transaction, chosen);
  return drafts.map((draft, index) =>
    storeFirstVersion(handle, transaction, draft, author, earlier.length + index),
  );
}

export async function createDocument(
  handle: Handle,
  transaction: Transaction,
  input: NewDocument,
  author: Author,
): Promise<DocumentRow> {
  return (await createDocuments(handle, transaction, [input], author))[0] as DocumentRow;
}
