import { byteLength } from "../../common/byte-length.ts";
import { addDraft, draftDocument } from "../../documents/create.ts";
import { checkBodySize } from "../../documents/fields.ts";
import { type Author, estimateReplayCost, versionRow } from "../../documents/history/log.ts";
import { memoryDigests } from "../../documents/memory-digests.ts";
import { type DocumentRow, emitDocumentEvent, openDocument } from "../../documents/rows.ts";
import { updateDocument } from "../../documents/write.ts";
import type { Handle } from "../../kernel/handle.ts";
import { Stale, type Transaction, thisCommit } from "../../kernel/transaction.ts";
import type { MemoryRow } from "../rows.ts";
import { type PlannedMemory, type Statement, toFieldPatch } from "./plan.ts";

function sourceColumns({ sessionId, source }: Statement): Partial<DocumentRow> {
  return {
    sourceSession: sessionId ?? null,
    sourceMessage: source?.messageId ?? null,
    sourceQuote: source?.quote ?? null,
  };
}

/** Adds a version for each statement to the history of a memory, and leaves its body. Gives the columns to set. */
function addVersions(
  handle: Handle,
  transaction: Transaction,
  row: MemoryRow,
  statements: readonly Statement[],
  author: Author,
): Pick<DocumentRow, "version" | "deltaCost"> {
  const versions = statements.map(({ content, at, sessionId }, index) => {
    checkBodySize(handle.limits, "memory", byteLength(content));
    const before = statements[index - 1]?.content ?? row.text ?? "";
    const version = { id: row.id, version: row.version + index + 1, updatedAt: at };
    return versionRow(handle, version, { content: [[0, content.length, before]] }, { ...author, sessionId });
  });
  transaction.put("versions", versions);
  return {
    version: row.version + versions.length,
    deltaCost: versions.reduce((sum, version) => sum + estimateReplayCost(version), row.deltaCost),
  };
}

/** `arrival` counts the commit's new memories. */
export function createMemoryRow(
  handle: Handle,
  transaction: Transaction,
  { stored: _, current, passed, ...fields }: PlannedMemory,
  author: Author,
  arrival: number,
): MemoryRow {
  const { content, at, sessionId } = current;
  const draft = draftDocument(handle, { ...fields, type: "memory", content, at, sessionId }, transaction.now);
  Object.assign(draft.row, sourceColumns(current));
  const [first = current, ...later] = passed;
  const dated = { ...draft, row: { ...draft.row, createdAt: first.at, updatedAt: first.at } };
  const row = addDraft(handle, transaction, dated, { ...author, sessionId: first.sessionId }, arrival);
  if (first === current) return row;
  const history = addVersions(
    handle,
    transaction,
    { ...row, text: first.content },
    [...later, current],
    author,
  );
  const set = { ...history, updatedAt: at };
  transaction.update("documents", [row.id], set);
  return { ...row, ...set };
}

/** `textTime` is when the stored text was learned. */
export async function rewriteMemoryRow(
  handle: Handle,
  transaction: Transaction,
  target: PlannedMemory,
  stored: { row: MemoryRow; at: number },
  author: Author,
): Promise<MemoryRow> {
  const { current, passed, key } = target;
  const { row: opened, body } = await openDocument(transaction, stored.row.id);
  if (opened.seq !== stored.row.seq) throw new Stale();
  const text = opened.text ?? "";
  const isNewText = current.content !== text;
  const set: Partial<DocumentRow> = isNewText ? sourceColumns(current) : {};
  // History is a chain of undos from the stored text, so it comes back to that after the texts that pass through.
  if (passed.length > 0)
    Object.assign(
      set,
      addVersions(handle, transaction, opened, [...passed, { content: text, at: stored.at }], author),
    );
  if (key !== opened.key) Object.assign(set, { key }, memoryDigests(text, key));

  const row = { ...opened, ...set };
  if (Object.keys(set).length > 0)
    transaction.update("documents", [row.id], { ...set, seq: thisCommit, ordinal: 0 });
  const patch = { ...toFieldPatch(target), content: current.content };
  const by = isNewText ? { ...author, at: current.at, sessionId: current.sessionId } : author;
  const saved = await updateDocument(handle, transaction, { row, body }, patch, by);
  if (saved === row && Object.keys(set).length > 0)
    emitDocumentEvent(transaction, "document.updated", row, author);
  return saved;
}
