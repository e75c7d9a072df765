import { checkLimit, type Limits } from "../../api/limits.ts";
import { splitIntoBatches } from "../../common/batches.ts";
import { pace } from "../../common/pace.ts";
import { idTaken, toCreatedSeq } from "../../documents/create.ts";
import { writeTags } from "../../documents/fields.ts";
import { checkKeysFree } from "../../documents/memory-digests.ts";
import { lastChild, positionAfter } from "../../documents/places.ts";
import type { DocumentRow } from "../../documents/rows.ts";
import type { Handle } from "../../kernel/handle.ts";
import { Snapshot, type Transaction, thisCommit } from "../../kernel/transaction.ts";
import type { ImportedDocument } from "./imported-document.ts";
import { damaged } from "./sections.ts";

const idsPerRead = 2000;

export async function checkTree(limits: Limits, imported: readonly ImportedDocument[]): Promise<void> {
  const inTree = new Map(
    imported.flatMap(({ row }) => (row.type === "document" ? [[row.id, row] as const] : [])),
  );
  for (const row of inTree.values()) {
    let depth = 1;
    for (let child = row; child.parentId !== ""; ) {
      const parent = inTree.get(child.parentId);
      if (!parent || (parent.deleted && !child.deleted)) throw damaged(`${child.id} has no parent`);
      if (++depth > inTree.size) throw damaged("the tree has a cycle");
      checkLimit(limits, "depth", depth, "Raise the limit to import this tree.");
      child = parent;
    }
    await pace();
  }
}

/** It states no condition for each id and key, so the commit must rest on the whole workspace. */
async function checkFree(handle: Handle, rows: readonly DocumentRow[]): Promise<void> {
  const snapshot = new Snapshot(handle);
  for (const batch of splitIntoBatches(rows, idsPerRead)) {
    const [[[taken]]] = await Promise.all([
      snapshot.read([{ table: "documents", keys: batch.map(({ id }) => [id]), columns: ["id"] }]),
      checkKeysFree(
        snapshot,
        batch.filter(({ deleted }) => !deleted),
      ),
    ]);
    if (taken) throw idTaken(taken.id);
    await pace();
  }
}

/** Writes the documents' rows. Those at the top of the tree go after the ones that are here. */
export async function placeDocuments(
  handle: Handle,
  transaction: Transaction,
  imported: readonly ImportedDocument[],
): Promise<void> {
  transaction.restsOnWorkspace();
  const [[lastAtRoot]] = await transaction.read([lastChild("")]);
  const rows = imported.map(({ row }) => row);
  await checkFree(handle, rows);
  const lastUnder = new Map([["", lastAtRoot]]);
  for (const { row } of imported
    .filter(({ row }) => row.type === "document")
    .sort((a, b) => a.order - b.order)) {
    row.position = positionAfter(lastUnder.get(row.parentId));
    lastUnder.set(row.parentId, row);
    await pace();
  }
  for (const [index, { row }] of imported.toSorted((a, b) => a.arrival - b.arrival).entries())
    row.createdSeq = toCreatedSeq(transaction, index);
  for (const [ordinal, row] of rows.entries()) {
    Object.assign(row, { seq: thisCommit, ordinal });
    writeTags(transaction, row.id, "[]", row.tags);
    await pace();
  }
  transaction.put("documents", rows);
}
