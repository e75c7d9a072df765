import type * as z from "zod/v4";
import type { proposalRequests } from "../../api/proposals.ts";
import { storedFields } from "../../documents/fields.ts";
import { parseId } from "../../documents/rows.ts";
import { editOptions, renamePatch } from "../../documents/write.ts";
import { compileEdits } from "../../edit/index.ts";
import { compileFields, newVersion, type VersionKind } from "./new-version.ts";

/** Fields alone. A new title comes with a change to the title node, if that reads as the old one. */
export const updateKind: VersionKind<z.output<typeof proposalRequests.update>> = {
  ...newVersion,
  async compile({ handle, open }, id, { update }) {
    const document = await open(parseId(id));
    const { row, body } = document;
    const fields = compileFields(handle, row, storedFields(row, update), 0);
    const renames = (await renamePatch(handle, document, update.title))?.changes ?? [];
    const edits = renames.map(
      ({ nodeId, after }) => ({ op: "update", ref: Number(nodeId), content: after }) as const,
    );
    const compiled = await body.run(() => compileEdits(body, edits, editOptions(handle)));
    const changes = compiled.changes.map((change) => ({ ...change, id: `c${fields.length + 1}` }));
    return {
      documentId: row.id,
      subject: row,
      action: { type: "update", changes, fields, heading: changes[0]?.id ?? null },
    };
  },
};
