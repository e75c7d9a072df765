import { groupBy } from "../../common/group-by.ts";
import { pace } from "../../common/pace.ts";
import { byPosition } from "../../documents/places.ts";
import { type DocumentRow, findVisible } from "../../documents/rows.ts";
import { isUnlimited, noScope } from "../../kernel/access.ts";
import type { Snapshot } from "../../kernel/transaction.ts";

const columns = [
  "id",
  "type",
  "scope",
  "parentId",
  "position",
  "deletedAt",
  "seq",
  "ordinal",
  "createdSeq",
  "size",
  "deltaCost",
] as const;
const memoriesPerRead = 5000;

type Listed = Pick<DocumentRow, (typeof columns)[number]>;

/** A document that is to be exported, and where it stood when the export began. */
export interface ExportEntry extends Listed {
  order: number;
  arrival: number;
  /** The versions that have a checkpoint, newest first. The history between two is about as large as the body. */
  checkpoints: number[];
}

/** The tree comes in one read, so that it is whole whatever is moved meanwhile. */
async function listDocuments(snapshot: Snapshot): Promise<Listed[]> {
  const [tree] = await snapshot.read([
    { table: "documents", index: "changes", prefix: [noScope, "document"], columns },
  ]);
  const batches = [tree];
  for (let from: string | undefined = ""; from !== undefined; ) {
    await pace();
    const [rows]: [Listed[]] = await snapshot.read([
      {
        table: "documents",
        prefix: [],
        from,
        where: { type: "memory" },
        limit: memoriesPerRead + 1,
        columns,
      },
    ]);
    batches.push(rows.slice(0, memoriesPerRead));
    from = rows[memoriesPerRead]?.id;
  }
  return isUnlimited(snapshot) ? batches.flat() : findVisible(snapshot, batches.flat());
}

/** All that the handle may export, least recently changed first. */
export async function readCatalog(snapshot: Snapshot): Promise<ExportEntry[]> {
  const listed = await listDocuments(snapshot);
  const [marks] = await snapshot.read([
    { table: "checkpoints", prefix: [], reverse: true, columns: ["documentId", "version"] },
  ]);
  const marksById = groupBy(marks, ({ documentId }) => documentId);
  const entries: ExportEntry[] = [];
  await pace();
  for (const row of listed.sort((a, b) => a.createdSeq - b.createdSeq)) {
    const checkpoints = marksById.get(row.id)?.map(({ version }) => version) ?? [];
    entries.push({ ...row, order: 0, arrival: entries.length, checkpoints });
    await pace();
  }
  const inTree = entries.filter(({ type }) => type === "document").sort(byPosition);
  for (const siblings of groupBy(inTree, ({ parentId }) => parentId).values())
    for (const [order, entry] of siblings.entries()) entry.order = order;
  await pace();
  return entries.sort((a, b) => a.seq - b.seq || a.ordinal - b.ordinal);
}
