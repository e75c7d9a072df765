import type * as z from "zod/v4";
import type { proposalRequests } from "../../api/proposals.ts";
import { byteLength } from "../../common/byte-length.ts";
import { checkBodySize, storedFields } from "../../documents/fields.ts";
import { checkVersion, parseId } from "../../documents/rows.ts";
import { editOptions } from "../../documents/write.ts";
import { compileContent } from "../../edit/index.ts";
import { compileFields, newVersion, type VersionKind } from "./new-version.ts";

/** A whole new body, and any fields with it. */
export const contentKind: VersionKind<z.output<typeof proposalRequests.content>> = {
  ...newVersion,
  async compile({ handle, open }, id, { content, baseVersion, ...patch }, origin) {
    const { row, body } = await open(parseId(id));
    checkVersion(row, baseVersion);
    checkBodySize(handle.limits, row.type, byteLength(content));
    const { changes } = await body.run(
      () => compileContent(body, content, editOptions(handle, origin)),
      "all",
    );
    const fields = compileFields(handle, row, storedFields(row, patch), changes.length);
    return { documentId: row.id, subject: row, action: { type: "content", changes, fields } };
  },
};
