// Keeps what each document's file last held, for `@agent-docs/folder`. Core reads nothing in a record.
import {
  type FileEntry,
  type FileListInput,
  type FileRecord,
  type Files,
  fileChanges,
  fileListInput,
} from "../api/files.ts";
import { identifier, parseInput } from "../api/values.ts";
import { byPosition } from "../documents/places.ts";
import { findVisible, groupChunks, type InfoRow } from "../documents/rows.ts";
import { noScope } from "../kernel/access.ts";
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
  "seq",
] as const;
const mostContentBytes = 2 * 1024 * 1024;

/** A path names the documents above its own, so a handle that sees one subtree has records of its own. */
function storedSource({ access }: Handle, source: unknown): string {
  const name = parseInput(identifier, source, "source");
  return JSON.stringify(access.under === null ? name : [name, access.under]);
}

/** Whether the handle may have the records of a stored source. */
export function seesSource({ access }: Handle, stored: string): boolean {
  return access.under === null || stored.endsWith(`,${JSON.stringify(access.under)}]`);
}

/** The first bodies, by id. One that has changed since its row was read is left out. */
async function readBodies(
  snapshot: Snapshot,
  ids: readonly string[],
  rows: readonly Pick<InfoRow, "id" | "seq" | "size" | "deleted">[],
): Promise<Map<string, string>> {
  const live = new Map(rows.filter((row) => !row.deleted).map((row) => [row.id, row]));
  let room = mostContentBytes;
  const keys = ids.flatMap((id) => {
    room -= live.get(id)?.size ?? 0;
    return live.has(id) && room >= 0 ? [[id]] : [];
  });
  const [current, chunks] = await snapshot.read([
    { table: "documents", keys, columns: ["id", "seq"] },
    { table: "chunks", keys, columns: ["documentId", "position", "text"] },
  ]);
  const chunksById = groupChunks(chunks);
  const join = (id: string): string => (chunksById.get(id) ?? []).map((chunk) => chunk.text).join("");
  return new Map(current.filter(({ id, seq }) => live.get(id)?.seq === seq).map(({ id }) => [id, join(id)]));
}

async function listEntries(
  snapshot: Snapshot,
  source: string,
  { ids, content }: FileListInput,
): Promise<FileEntry[]> {
  if (ids?.length === 0) return [];
  const wanted = ids && [...new Set(ids)];
  const [rows, files] = await snapshot.read(
    wanted
      ? [
          { table: "documents", keys: wanted.map((id) => [id]), columns },
          { table: "files", keys: wanted.map((id) => [id, source]) },
        ]
      : [
          { table: "documents", index: "changes", prefix: [noScope, "document"], columns },
          { table: "files", prefix: [], where: { source } },
        ],
  );
  const records = new Map(files.map((file) => [file.documentId, file.record]));
  const visible = (await findVisible(snapshot, rows))
    .filter((row) => row.type === "document")
    .sort(byPosition);
  const bodies = content ? await readBodies(snapshot, wanted ?? [], visible) : undefined;
  return visible.map((row) => {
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
    if (bodies?.has(row.id)) entry.content = bodies.get(row.id);
    return entry;
  });
}

export function createFiles(handle: Handle): Files {
  return {
    async list(source, input = {}) {
      const wanted = parseInput(fileListInput, input, "input");
      return handle.read((snapshot) => listEntries(snapshot, storedSource(handle, source), wanted));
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
