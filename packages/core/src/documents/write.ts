import type { z } from "zod/v4";
import type { documentPatch } from "../api/documents.ts";
import type { Edit } from "../api/edits.ts";
import { edits as editList } from "../api/edits.ts";
import { checkLimit } from "../api/limits.ts";
import { parseInput } from "../api/values.ts";
import { byteLength } from "../common/byte-length.ts";
import type { EditOptions } from "../edit/index.ts";
import { renameTitle } from "../edit/index.ts";
import type { Handle } from "../kernel/handle.ts";
import { type Transaction, thisCommit } from "../kernel/transaction.ts";
import { countNodes, encodeLayout } from "./body/layout.ts";
import { listReplacements, type TextReplacement } from "./body/replacements.ts";
import { afterRewrite, type Rewrite, rewrite } from "./body/rewrite.ts";
import { type SegmentPatch, splicedSegments } from "./body/segment-patch.ts";
import { cacheAfterCommit } from "./cache.ts";
import { excerptBlocks, writeExcerpt } from "./excerpt.ts";
import {
  changedFields,
  checkBodySize,
  checkFields,
  type Fields,
  pickFields,
  storedFields,
  writeTags,
} from "./fields.ts";
import { invertReplacements } from "./history/delta.ts";
import { type Author, checkpointIsDue, estimateReplayCost, type Undo, versionRow } from "./history/log.ts";
import { memoryDigests } from "./memory-digests.ts";
import { textAfterRename, titleAfterEdit } from "./memory-title.ts";
import { type DocumentRow, emitDocumentEvent, type OpenDocument } from "./rows.ts";

/** What a new version changes. */
export interface NewVersion {
  patch?: SegmentPatch;
  fields?: Partial<Fields>;
}

interface SavedBody {
  columns: Partial<DocumentRow>;
  undo: Undo;
  rewritten?: Rewrite;
  /** A memory's new title, if the old one followed its content. */
  title?: string;
}

export function editOptions(
  { limits }: Handle,
  { agent, earlier }: Pick<EditOptions, "agent" | "earlier"> = {},
): EditOptions {
  return { maxDepth: limits.depth, maxNodes: limits.nodes, maxBytes: limits.documentBytes, agent, earlier };
}

export function parseEdits({ limits }: Handle, edits: unknown): Edit[] {
  if (Array.isArray(edits))
    checkLimit(limits, "editsPerBatch", edits.length, "Send them in several batches.");
  const parsed = parseInput(editList, edits, "edits");
  const longest = parsed.reduce(
    (length, edit) => Math.max(length, "content" in edit ? edit.content.length : 0),
    0,
  );
  checkBodySize(limits, "document", longest);
  return parsed;
}

/** The node ids that refs seem to name. It is only a hint of which chunks to load. */
export function idsIn(refs: readonly unknown[]): number[] {
  return refs.map((ref) => Number(/\d+/.exec(String(ref))?.[0])).filter(Number.isFinite);
}

export function idsInEdits(edits: readonly Edit[]): number[] {
  return idsIn(
    edits.flatMap((edit) => (edit.op === "move" ? [edit.ref, edit.before, edit.after] : [edit.ref])),
  );
}

export function editsPatch(
  handle: Handle,
  { body }: OpenDocument,
  edits: Edit[],
  author: Pick<EditOptions, "agent" | "earlier">,
): Promise<SegmentPatch> {
  return body.edit(edits, editOptions(handle, author), idsInEdits(edits));
}

/** The body becomes exactly `content`, but an agent's text takes the file's line endings and byte order mark. */
export function contentPatch(
  handle: Handle,
  { row, body }: OpenDocument,
  content: string,
  author?: Author,
): Promise<SegmentPatch> {
  checkBodySize(handle.limits, row.type, byteLength(content));
  return body.replace(content, editOptions(handle, author));
}

/** Rewrites the title node, if there is one and it equals the old title. */
export async function renamePatch(
  handle: Handle,
  { row, body }: OpenDocument,
  title: string | undefined,
): Promise<SegmentPatch | undefined> {
  if (title === undefined || title === row.title) return undefined;
  return body.patch((reader) => renameTitle(reader, row.title, title, editOptions(handle)));
}

/** The size that the patch would give the body; `limit_exceeded` if that is too much. */
export async function measurePatch(
  handle: Handle,
  { row, body }: OpenDocument,
  patch: SegmentPatch,
): Promise<{ size: number; replacements: TextReplacement[] }> {
  const replacements = await listReplacements(body.segments, patch);
  const size = replacements.reduce(
    (sum, { before, after }) => sum + byteLength(after) - byteLength(before),
    row.size,
  );
  if (size > row.size) checkBodySize(handle.limits, row.type, size);
  return { size, replacements };
}

/** Writes the chunks that a patch changes. Gives the columns that follow from it, and its undo. */
async function saveBody(
  handle: Handle,
  transaction: Transaction,
  document: OpenDocument,
  patch: SegmentPatch,
): Promise<SavedBody> {
  const { row, body } = document;
  const { size, replacements } = await measurePatch(handle, document, patch);
  if (replacements.length === 0 && patch.nextId === body.nextId) return { columns: {}, undo: {} };

  const rewritten = await rewrite(body.segments, patch, row.version + 1);
  const { layout, put, remove } = rewritten;
  // Ids are never reused, so there are no more nodes than ids.
  if (layout.nextId > handle.limits.nodes && countNodes(layout) > countNodes(body.layout))
    checkLimit(handle.limits, "nodes", countNodes(layout), "Split it into several documents.");
  transaction.delete(
    "chunks",
    remove.map((position) => [row.id, position]),
  );
  transaction.put(
    "chunks",
    put.map((chunk) => chunk.row),
  );

  const columns: Partial<DocumentRow> = { layout: encodeLayout(layout), size, generatedSummary: null };
  if ((patch.segmentSplices[0]?.index ?? 0) < excerptBlocks) {
    columns.excerpt = await body.run(() =>
      writeExcerpt(splicedSegments(body.segments, patch.segmentSplices)),
    );
  }
  let title: string | undefined;
  if (row.type === "memory") {
    const content = await body.text(patch);
    columns.text = content;
    Object.assign(columns, memoryDigests(content, row.key));
    title = titleAfterEdit(row.title, row.text ?? "", content);
  }
  return { columns, title, rewritten, undo: { content: invertReplacements(replacements) } };
}

/** The one way that an existing document changes: its row, chunks, history and event, in one commit. */
export async function saveVersion(
  handle: Handle,
  transaction: Transaction,
  document: OpenDocument,
  { patch, fields = {} }: NewVersion,
  author: Author,
): Promise<DocumentRow> {
  const old = document.row;
  const saved: SavedBody = patch
    ? await saveBody(handle, transaction, document, patch)
    : { columns: {}, undo: {} };
  const wanted = { ...fields, title: fields.title ?? saved.title };
  const changed = changedFields(old, wanted);
  const undo: Undo = { ...saved.undo, ...pickFields(old, changed) };
  if (Object.keys(undo).length === 0) return old;

  const set: Partial<DocumentRow> = {
    ...saved.columns,
    ...pickFields(wanted as Fields, changed),
    version: old.version + 1,
    seq: thisCommit,
    ordinal: 0,
    updatedAt: author.at ?? transaction.now,
  };
  const row = { ...old, ...set };
  if (changed.length > 0) checkFields(handle.limits, row);
  if (changed.includes("tags")) writeTags(transaction, row.id, old.tags, row.tags);

  const entry = versionRow(handle, row, undo, author);
  row.deltaCost += estimateReplayCost(entry);
  if (checkpointIsDue(row.deltaCost, row.size)) {
    const state = JSON.stringify({ ...pickFields(row), content: await document.body.text(patch) });
    transaction.put("checkpoints", [{ documentId: row.id, version: row.version, state }]);
    row.deltaCost = 0;
  }
  transaction.update("documents", [row.id], { ...set, deltaCost: row.deltaCost });
  transaction.put("versions", [entry]);
  emitDocumentEvent(transaction, "document.updated", row, author, Object.keys(undo));
  const { layout, chunks } = document.body;
  const { rewritten } = saved;
  cacheAfterCommit(transaction, 1, (seq) => ({
    row: { ...row, seq },
    loaded: rewritten ? afterRewrite({ layout, chunks }, rewritten) : { layout, chunks },
  }));
  return row;
}

/** New content is stored exactly as given, so only a rename without it touches the title node. */
export async function updateDocument(
  handle: Handle,
  transaction: Transaction,
  document: OpenDocument,
  { content: given, ...fieldPatch }: z.output<typeof documentPatch>,
  author: Author,
): Promise<DocumentRow> {
  const fields = storedFields(document.row, fieldPatch);
  const content = given ?? (author.agent ? undefined : textAfterRename(document.row, fields.title));
  const patch = await (content === undefined
    ? renamePatch(handle, document, fields.title)
    : contentPatch(handle, document, content, author));
  return saveVersion(handle, transaction, document, { patch, fields }, author);
}
