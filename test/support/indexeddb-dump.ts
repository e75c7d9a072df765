import { openDB } from "idb";

export interface StoreDump {
  name: string;
  /** Each index's name and key path. */
  indexes: [string, string | string[]][];
  records: [IDBValidKey, unknown][];
}

/** A whole IndexedDB database as JSON, with a line for each store. */
export async function dumpDatabase(name: string): Promise<string> {
  const database = await openDB(name);
  const lines = [];
  for (const storeName of Array.from(database.objectStoreNames)) {
    const { store } = database.transaction(storeName);
    const [keys, values] = await Promise.all([store.getAllKeys(), store.getAll()]);
    const dump: StoreDump = {
      name: storeName,
      indexes: Array.from(store.indexNames, (index) => [index, store.index(index).keyPath]),
      records: keys.map((key, at) => [key, values[at]]),
    };
    lines.push(
      JSON.stringify(dump, (_, value) => (value instanceof Uint8Array ? { $bytes: [...value] } : value)),
    );
  }
  database.close();
  return `[\n${lines.join(",\n")}\n]\n`;
}

export async function restoreDatabase(name: string, version: number, json: string): Promise<void> {
  const stores: StoreDump[] = JSON.parse(json, (_, value) =>
    value?.$bytes ? new Uint8Array(value.$bytes) : value,
  );
  const database = await openDB(name, version, {
    upgrade(upgrading) {
      for (const { name, indexes, records } of stores) {
        const store = upgrading.createObjectStore(name);
        for (const [index, keyPath] of indexes) store.createIndex(index, keyPath);
        for (const [key, value] of records) store.put(value, key);
      }
    },
  });
  database.close();
}
