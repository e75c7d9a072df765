import type { Edit } from "../../api/edits.ts";
import { byteLength } from "../../common/byte-length.ts";
import { type OpenDocument, parseId } from "../../documents/rows.ts";
import { editOptions, idsInEdits, measurePatch } from "../../documents/write.ts";
import { applyChanges, nodeIdsIn, type StoredChange } from "../../edit/index.ts";
import type { Handle } from "../../kernel/handle.ts";
import { newVersion, type VersionKind } from "./new-version.ts";

/** Refuses now what could never be accepted, rather than after a person has read it. */
export async function checkSize(
  handle: Handle,
  document: OpenDocument,
  changes: StoredChange[],
): Promise<void> {
  const { row, body } = document;
  const limit = row.type === "memory" ? handle.limits.memoryBytes : handle.limits.documentBytes;
  // Far from the limit, there is no need to apply the changes again to measure them.
  if (changes.reduce((size, { after }) => size + byteLength(after), row.size) < limit / 2) return;
  await measurePatch(
    handle,
    document,
    await body.patch((reader) => applyChanges(reader, changes, editOptions(handle)), nodeIdsIn(changes)),
  );
}

/** A batch of edits to a body. */
export const editKind: VersionKind<Edit[]> = {
  ...newVersion,
  async compile({ handle, open }, id, edits, origin) {
    const document = await open(parseId(id));
    const { row, body } = document;
    const { changes } = await body.compile(
      edits,
      { ...editOptions(handle, origin), unreviewed: origin.unreviewed },
      idsInEdits(edits),
    );
    await checkSize(handle, document, changes);
    return { documentId: row.id, subject: row, action: { type: "edit", changes, fields: [] } };
  },
};
