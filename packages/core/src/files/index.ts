// Keeps what each document's file last held, for `@agent-docs/folder`. Core reads nothing in a record.
import { type FileEntry, type FileRecord, type Files, fileChanges, fileListInput } from "../api/files.ts";
import { identifier, parseInput } from "../api/values.ts";
import { findVisible } from "../documents/rows.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Snapshot } from "../kernel/transaction.ts";

const placeColumns = ["id", "type", "scope", "parentId"] as const;
const columns = [
  ...placeColumns,
  "position",
  "title",
  "tags",
  "metadata",
  "version",
  "deleted",
  "size",
] as const;

/** A path names the documents above its own, so a handle that sees one subtree has records of its own. */
function storedSource({ access }: Handle, source: unknown): string {
  const name = parseInput(identifier, source, "source");
  return JSON.stringify(access.under === null ? name : [name, access.under]);
}

async function listEntries(snapshot: Snapshot, source: string, ids?: string[]): Promise<FileEntry[]> {
  if (ids?.length === 0) return [];
  const wanted = ids && [...new Set(ids)];
  const [rows, files] = await snapshot.read(
    wanted
      ? [
          { table: "documents", keys: wanted.map((id) => [id]), columns },
          { table: "files", keys: wanted.map((id) => [id, source]) },
        ]
      : [
          { table: "documents", prefix: [], where: { type: "document" }, columns },
          { table: "files", prefix: [], where: { source } },
        ],
  );
  const records = new Map(files.map((file) => [file.documentId, file.record]));
  return (await findVisible(snapshot, rows))
    .filter((row) => row.type === "document")
    .sort((a, b) => (String(a.position) < String(b.position) ? -1 : 1))
    .map((row) => {
      const record = records.get(row.id);
      const entry: FileEntry = {
        id: row.id,
        parentId: row.parentId || null,
        title: row.title,
        tags: JSON.parse(row.tags) as string[],
        version: row.version,
        deleted: row.deleted === 1,
        empty: row.size === 0,
        record: record === undefined ? null : (JSON.parse(record) as FileRecord),
      };
      if (record === undefined) entry.metadata = JSON.parse(row.metadata) as Record<string, unknown>;
      return entry;
    });
}

export function createFiles(handle: Handle): Files {
  return {
    async list(source, input = {}) {
      const { ids } = parseInput(fileListInput, input, "input");
      return handle.read((snapshot) => listEntries(snapshot, storedSource(handle, source), ids));
    },

    async record(name, changes) {
      const source = storedSource(handle, name);
      const records = new Map(
        parseInput(fileChanges, changes, "changes").map(({ id, record }) => [id, record]),
      );
      if (records.size === 0) return;
      await handle.write(async (transaction) => {
        const keys = [...records.keys()].map((id) => [id]);
        const [rows] = await transaction.read([{ table: "documents", keys, columns: placeColumns }]);
        // A record holds a title, which must not come back after a purge.
        transaction.restsOnNo("erasure");
        const documents = (await findVisible(transaction, rows)).filter((row) => row.type === "document");
        transaction.put(
          "files",
          documents.map(({ id }) => ({ documentId: id, source, record: JSON.stringify(records.get(id)) })),
        );
      });
    },
  };
}
