import type { PendingPage, PendingReadInput } from "../api/proposals.ts";
import { chooseNeeds, readPage } from "../documents/reading.ts";
import { openDocument, toInfo } from "../documents/rows.ts";
import { nodeIdsIn } from "../edit/index.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { layDraft, readOwnPending } from "./draft.ts";
import { toChangeId } from "./plan.ts";

/** A page of the draft. */
export async function readDraftPage(
  handle: Handle,
  snapshot: Snapshot,
  documentId: string,
  { sessionId, ...page }: PendingReadInput,
): Promise<PendingPage> {
  const [{ row, body }, pendings] = await Promise.all([
    openDocument(snapshot, documentId),
    readOwnPending(handle, snapshot, documentId, sessionId ?? null),
  ]);
  const read = (): PendingPage => {
    const { reader, layers } = layDraft(handle, body, pendings);
    const pending = layers.flatMap(({ record, partIndex, made }) =>
      made.map(({ id, kind, before, refs }) => ({
        proposalId: record.row.id,
        changeId: toChangeId(record.plan, partIndex, id),
        kind,
        before,
        refs,
      })),
    );
    return { ...readPage(reader, page), document: toInfo(row), blockCount: reader.length, pending };
  };
  const needs = chooseNeeds(page);
  const pendingIds = pendings.flatMap(({ changes }) => nodeIdsIn(changes));
  return body.run(read, needs === "all" ? needs : [...needs, ...pendingIds], page.maxLength);
}
