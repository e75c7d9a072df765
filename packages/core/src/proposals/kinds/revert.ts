import type * as z from "zod/v4";
import type { proposalRequests } from "../../api/proposals.ts";
import { pickFields } from "../../documents/fields.ts";
import { stateAt } from "../../documents/history/states.ts";
import { checkVersion, parseId } from "../../documents/rows.ts";
import { editOptions } from "../../documents/write.ts";
import { compileContent } from "../../edit/index.ts";
import { compileFields, newVersion, type VersionKind } from "./new-version.ts";

/** The changes that make a document equal an earlier version. What is written after the proposal stays. */
export const revertKind: VersionKind<z.output<typeof proposalRequests.revert>> = {
  ...newVersion,
  async compile({ handle, snapshot, open }, id, { revert, baseVersion }) {
    const { row, body } = await open(parseId(id));
    checkVersion(row, baseVersion);
    const { state } = await stateAt(snapshot, row.id, revert);
    const { changes } = await body.run(() => compileContent(body, state.content, editOptions(handle)), "all");
    const fields = compileFields(handle, row, pickFields(state), changes.length);
    return { documentId: row.id, subject: row, action: { type: "revert", changes, fields } };
  },
};
