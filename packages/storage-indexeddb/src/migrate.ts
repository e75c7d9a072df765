import { blankRow, planMigration, type StoredRow, type Table } from "@agent-docs/core/adapter";
import { type IDBPTransaction, unwrap } from "idb";
import { rowPlace, type StoredKey, startingWith } from "./keys.ts";
import { sequences, toRecord } from "./schema.ts";

type Upgrade = IDBPTransaction<unknown, string[], "versionchange">;

/** Format 1 keeps a row with its columns' names. */
interface Format1Record {
  row: StoredRow;
}

/** Rows that are held at a time. One can hold a whole document. */
const batchSize = 64;

function createStore({ db }: Upgrade, name: string, table: Table): void {
  const store = db.createObjectStore(name);
  for (const index of Object.keys(table.indexes)) store.createIndex(index, `places.${index}`);
}

/** A row of format 1's `documents`, with a memory's chunks joined into its `text`. */
async function withMemoryText(upgrade: Upgrade, userId: string, row: StoredRow): Promise<StoredRow> {
  if (row.type !== "memory") return row;
  const chunks: Format1Record[] = await upgrade
    .objectStore("chunks")
    .getAll(startingWith(userId, [String(row.id)]));
  return { ...row, text: chunks.map((chunk) => chunk.row.text).join("") };
}

/** Copies the rows of one of format 1's stores to a new store of the same name. */
async function rebuildStore(upgrade: Upgrade, name: string, table: Table): Promise<void> {
  const old = upgrade.objectStore(name);
  unwrap(old).name = "moving";
  createStore(upgrade, name, table);
  const store = unwrap(upgrade.objectStore(name));
  const blank = blankRow(table);
  for (let rest: IDBKeyRange | null = null; ; ) {
    const [keys, records] = (await Promise.all([
      old.getAllKeys(rest, batchSize),
      old.getAll(rest, batchSize),
    ])) as [StoredKey[], Format1Record[]];
    if (keys.length === 0) break;
    const copy = async (record: Format1Record, at: number): Promise<void> => {
      const userId = String(keys[at]?.[0]);
      const row = {
        ...blank,
        ...(name === "documents" ? await withMemoryText(upgrade, userId, record.row) : record.row),
      };
      store.put(toRecord(userId, table, row), rowPlace(userId, table, row));
    };
    await Promise.all(records.map(copy));
    rest = IDBKeyRange.lowerBound(keys.at(-1), true);
  }
  upgrade.db.deleteObjectStore("moving");
}

/** Brings the stores from `format` to the current one, inside the upgrade's transaction. Format 0 is no stores. */
export async function migrate(upgrade: Upgrade, format: number): Promise<void> {
  const { dropped, created, kept } = planMigration(format);
  if (format === 0) upgrade.db.createObjectStore(sequences);
  for (const name of dropped) upgrade.db.deleteObjectStore(name);
  for (const [name, table] of created) createStore(upgrade, name, table);
  // The chunks go last, since `withMemoryText` reads them as format 1 has them.
  kept.sort(([one], [other]) => Number(one === "chunks") - Number(other === "chunks"));
  for (const [name, , table] of kept) await rebuildStore(upgrade, name, table);
}
