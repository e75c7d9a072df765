import type { Remembered, RememberInput } from "../api/memory.ts";
import { addDraft, draftDocument } from "../documents/create.ts";
import { titleFromContent } from "../documents/excerpt.ts";
import type { Author } from "../documents/history/log.ts";
import { type DocumentRow, eventOf, type OpenDocument, openDocument, toInfo } from "../documents/rows.ts";
import { updateDocument } from "../documents/write.ts";
import { digestOf } from "../hash.ts";
import type { Handle } from "../kernel/handle.ts";
import { randomId } from "../kernel/ids.ts";
import { fromIso } from "../kernel/time.ts";
import type { Transaction } from "../kernel/transaction.ts";
import { isExpired, ownTitle } from "./lines.ts";

type Candidate = Pick<DocumentRow, "id" | "key" | "title" | "deleted">;

const candidateColumns = ["id", "key", "title", "deleted"] as const;

/** The same words under another key or another title are another fact, as "Blue" is for a car and for a wall. */
function isRepeatOf(row: Candidate, { key, title, content }: RememberInput): boolean {
  const kept = ownTitle(row.title, content);
  return !row.deleted && (!key || !row.key) && (!title || !kept || title === kept);
}

function giveKey(transaction: Transaction, row: DocumentRow, key: string): DocumentRow {
  const set = { key, seq: transaction.nextSeq, ordinal: 0 };
  transaction.update("documents", [row.id], set);
  transaction.emit(eventOf("document.updated", row));
  return { ...row, ...set };
}

/** New text keeps the pin and the category, but not the title or the expiry, which were of the old fact. */
async function rewrite(
  handle: Handle,
  transaction: Transaction,
  document: OpenDocument,
  before: string,
  input: RememberInput,
  author: Author,
): Promise<Remembered> {
  const { content, category, pinned, key } = input;
  const isNew = content !== before;
  const lapses = isNew || isExpired(document.row, transaction.now);
  const expiresAt = input.expiresAt ?? (lapses ? null : input.expiresAt);
  const title = input.title ?? (isNew ? titleFromContent(content) : undefined);
  const patch = { content, title, category, pinned, expiresAt };
  const at = fromIso(input.at) ?? undefined;
  const saved = await updateDocument(handle, transaction, document, patch, { ...author, at });
  const row = key && !saved.key ? giveKey(transaction, saved, key) : saved;
  return {
    ...toInfo(row),
    ...(isNew ? { outcome: "superseded", superseded: before } : { outcome: "unchanged" }),
  };
}

/** A new memory costs one read. */
export async function rememberIn(
  handle: Handle,
  transaction: Transaction,
  input: RememberInput,
  origin: Author,
): Promise<Remembered> {
  const { content, key } = input;
  const id = randomId();
  const author = { ...origin, sessionId: input.sessionId ?? origin.sessionId };
  const source = { table: "documents", columns: candidateColumns } as const;
  const [[taken], twins, holders = []] = await transaction.read([
    { ...source, keys: [[id]] },
    { ...source, index: "digest", keys: [[digestOf(content)]] },
    ...(key ? [{ ...source, index: "key", keys: [[key]] }] : []),
  ]);
  if (taken) return rememberIn(handle, transaction, input, origin);

  const holder = holders.find((row) => !row.deleted);
  const existing = holder ?? twins.find((row) => isRepeatOf(row, input));
  if (existing) {
    const document = await openDocument(transaction, existing.id);
    const before = await document.body.run(() => document.body.text(), "all");
    if (holder || before === content) return rewrite(handle, transaction, document, before, input, author);
  }

  const memory = {
    ...input,
    id,
    type: "memory",
    title: input.title ?? titleFromContent(content),
    sessionId: author.sessionId,
    expiresAt: fromIso(input.expiresAt),
    at: fromIso(input.at) ?? undefined,
  } as const;
  const row = addDraft(handle, transaction, draftDocument(handle, memory, transaction.now), author);
  return { ...toInfo(row), outcome: "created" };
}
