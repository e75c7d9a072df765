import type { MemoryListInput, StoredMemory } from "../api/memory.ts";
import type { Page } from "../api/values.ts";
import { byteLength } from "../common/byte-length.ts";
import { lastChangedFirst, listRows } from "../documents/list.ts";
import { foldKey, keyHolders, unfoldedMemories } from "../documents/memory-digests.ts";
import { hasTag } from "../documents/partitions.ts";
import { type InfoRow, infoColumns } from "../documents/rows.ts";
import { visibleScopes } from "../kernel/access.ts";
import type { Handle } from "../kernel/handle.ts";
import { readListPage } from "../kernel/lists.ts";
import { type Paging, toPage } from "../kernel/paging.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { toStoredMemory } from "./rows.ts";

/** The page's rows, without their texts. */
function readRows(
  handle: Handle,
  snapshot: Snapshot,
  { category, key, tag }: MemoryListInput,
  paging: Paging,
): Promise<{ rows: InfoRow[]; total: number }> {
  if (key === undefined && category === undefined)
    return listRows(handle, snapshot, { type: "memory", tag }, paging);
  const scopes = visibleScopes(snapshot);
  const ranges = (
    key === undefined
      ? scopes.map((scope) => ({ index: "category", prefix: [scope, category ?? "", 0] }))
      : [...scopes.map((scope) => keyHolders(scope, key)), unfoldedMemories]
  ).map((range) => ({ ...range, table: "documents" as const, columns: infoColumns }));
  const matches = (row: InfoRow): boolean =>
    (key === undefined || (row.key !== null && foldKey(row.key) === foldKey(key))) &&
    (category === undefined || row.category === category) &&
    (tag === undefined || hasTag(row.tags, tag));
  const contains = tag === undefined ? undefined : { column: "tags", text: JSON.stringify(tag) };
  const readAll = async (): Promise<InfoRow[]> =>
    (await snapshot.read(ranges.map((range) => ({ ...range, contains })))).flat().filter(matches);
  const parts = [{ ranges, filter: (key ?? tag) === undefined ? undefined : { readAll } }];
  return readListPage<InfoRow>(handle, snapshot, { parts, newestFirst: lastChangedFirst }, paging);
}

/**
 * Memories past `limits.pageBytes` come abridged rather than on another page, so that page numbers keep their meaning.
 * Metadata gets its room before any text does, since it has no short form.
 */
export async function listMemories(
  handle: Handle,
  snapshot: Snapshot,
  input: MemoryListInput,
  paging: Paging,
): Promise<Page<StoredMemory>> {
  const { rows, total } = await readRows(handle, snapshot, input, paging);
  let room = handle.limits.pageBytes;
  const fits = (row: InfoRow, bytes: number): boolean => {
    if (bytes > room && row !== rows[0]) return false;
    room -= bytes;
    return true;
  };
  const withMetadata = new Set(rows.filter((row) => fits(row, byteLength(row.metadata))));
  const keys = [...withMetadata].filter((row) => fits(row, row.size)).map(({ id }) => [id]);
  const [found = []] =
    keys.length > 0 ? await snapshot.read([{ table: "documents", keys, columns: ["id", "text"] }]) : [];
  const texts = new Map(found.map(({ id, text }) => [id, text]));
  const items = rows.map((row): StoredMemory => {
    const text = texts.get(row.id);
    const metadata = withMetadata.has(row) ? row.metadata : "{}";
    const memory = toStoredMemory(snapshot, { ...row, metadata, text: text ?? row.excerpt });
    return text === undefined ? { ...memory, abridged: true } : memory;
  });
  return toPage(items, total, paging);
}
