import type { MemoryListInput, StoredMemory } from "../api/memory.ts";
import type { Page } from "../api/values.ts";
import { lastChangedFirst } from "../documents/list.ts";
import { foldKey, keyHolders, unfoldedMemories } from "../documents/memory-digests.ts";
import { visibleScopes } from "../kernel/access.ts";
import { type Paging, slicePage, toPage } from "../kernel/paging.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import type { Range } from "../storage/contract.ts";
import { liveMemories, type MemoryRow, readMemories, toStoredMemory } from "./rows.ts";

const listedColumns = ["id", "seq", "ordinal", "key"] as const;

type Listed = Pick<MemoryRow, (typeof listedColumns)[number]>;
type Shelf = Range & { table: "documents" };

/** The ranges that hold every memory that the input asks for, and with a key perhaps more. */
function shelvesFor(snapshot: Snapshot, { category, key, tag }: MemoryListInput): Shelf[] {
  const filter = {
    ...(category !== undefined && { where: { category } }),
    ...(tag !== undefined && { contains: { column: "tags", text: JSON.stringify(tag) } }),
  };
  const ranges = visibleScopes(snapshot).map((scope): Shelf => {
    if (key !== undefined) return keyHolders(scope, key);
    return category === undefined
      ? liveMemories(scope)
      : { table: "documents", index: "category", prefix: [scope, category, 0] };
  });
  return [...ranges, ...(key === undefined ? [] : [unfoldedMemories])].map((range) => ({
    ...range,
    ...filter,
  }));
}

/** The last changed first, as far as the end of the page at least. */
async function readListed(
  snapshot: Snapshot,
  input: MemoryListInput,
  { offset, limit }: Paging,
): Promise<{ rows: Listed[]; total: number }> {
  const { key, tag, category } = input;
  const shelves = shelvesFor(snapshot, input);
  if (key === undefined && tag === undefined && category === undefined) {
    const window = { reverse: true, limit: offset + limit, columns: listedColumns };
    const [heads, counts] = await Promise.all([
      snapshot.read(shelves.map((shelf) => ({ ...shelf, ...window }))),
      snapshot.read(shelves.map((shelf) => ({ ...shelf, count: true as const }))),
    ]);
    return { rows: heads.flat(), total: counts.reduce((sum, [{ count }]) => sum + count, 0) };
  }
  const columns = [...listedColumns, "tags"] as const;
  const rows = (await snapshot.read(shelves.map((shelf) => ({ ...shelf, columns }))))
    .flat()
    .filter((row) => key === undefined || (row.key !== null && foldKey(row.key) === foldKey(key)))
    .filter((row) => tag === undefined || (JSON.parse(row.tags) as string[]).includes(tag));
  return { rows, total: rows.length };
}

export async function listMemories(
  snapshot: Snapshot,
  input: MemoryListInput,
  paging: Paging,
): Promise<Page<StoredMemory>> {
  const { rows, total } = await readListed(snapshot, input, paging);
  const ids = slicePage(rows.sort(lastChangedFirst), paging).map((row) => row.id);
  const byId = new Map((await readMemories(snapshot, ids)).map((row) => [row.id, row]));
  const items = ids.flatMap((id) => byId.get(id) ?? []).map((row) => toStoredMemory(snapshot, row));
  return toPage(items, total, paging);
}
