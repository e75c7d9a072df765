import * as z from "zod/v4";
import { type ActivityEntry, activityActions } from "../api/activity.ts";
import { AgentDocsError } from "../api/errors.ts";
import { storedTime } from "../api/transfer.ts";
import { documentType, identifier, tags, versionNumber } from "../api/values.ts";
import { isUnlimited, noScope, seesScope } from "../kernel/access.ts";
import { type ActivityRow, mayHear } from "../kernel/event-log.ts";
import { toActivityEntry } from "./activity.ts";
import type { ExportSection } from "./transfer/sections.ts";

const rowsPerRead = 5000;

const exportedEntry = z.strictObject({
  at: storedTime,
  actor: identifier,
  byAgent: z.boolean(),
  action: z.enum(activityActions),
  documentId: identifier.nullable(),
  documentType: documentType.optional(),
  version: versionNumber.optional(),
  changed: tags.optional(),
  proposalId: identifier.optional(),
  status: identifier.optional(),
  scope: identifier.optional(),
}) satisfies z.ZodType<ActivityEntry>;

type ExportedEntry = z.output<typeof exportedEntry>;

/** The activity record's part of an export. An import is an event of the workspace that took it, and stays there. */
export const activityTransfer: ExportSection<ExportedEntry> = {
  schema: exportedEntry,

  async *read(_handle, snapshot, scopes) {
    const subtree = await snapshot.subtree();
    const isExported = (row: ActivityRow): boolean =>
      row.action !== null &&
      row.action !== "imported" &&
      (scopes === "all" || scopes.includes(row.scope)) &&
      mayHear(row, subtree);
    for (let from: number | undefined, offset = 0; ; ) {
      const [rows] = await snapshot.read([
        { table: "activity", prefix: [], from, offset, limit: rowsPerRead },
      ]);
      yield rows
        .filter(isExported)
        .map((row) => ({ ...toActivityEntry(row), ...(row.scope && { scope: row.scope }) }));
      const last = rows[rowsPerRead - 1];
      if (!last) return;
      // One commit may have more rows than one read.
      offset = (last.seq === from ? offset : 0) + rows.filter((row) => row.seq === last.seq).length;
      from = last.seq;
    }
  },

  async write(handle, transaction, entries) {
    if (!isUnlimited(handle) && entries.some(({ scope = noScope }) => !seesScope(handle, scope)))
      throw new AgentDocsError(
        "forbidden",
        "The export holds activity of a scope that this handle does not see.",
      );
    // Below every commit's number, so that no subscriber hears of them as news.
    const seq = -2 - (transaction.seq ?? 0);
    const rows = entries.map(
      ({ at, actor, byAgent, action, documentId, scope = noScope, ...details }, ordinal) => ({
        seq,
        ordinal,
        at: Date.parse(at),
        listedAt: Date.parse(at),
        actor,
        byAgent: Number(byAgent),
        action,
        documentId,
        scope,
        inTree: Number(scope === noScope && details.documentType !== "memory"),
        parentId: null,
        mark: null,
        event: JSON.stringify(details),
      }),
    );
    transaction.put("activity", rows);
  },
};
