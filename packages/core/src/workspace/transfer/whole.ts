// An export as one value: its records, gathered into lists.
import { AgentDocsError } from "../../api/errors.ts";
import {
  type ExportRecord,
  exportFormat,
  type SectionName,
  type WorkspaceExport,
} from "../../api/transfer.ts";
import type { Handle } from "../../kernel/handle.ts";
import { Snapshot } from "../../kernel/transaction.ts";
import { exportRecords } from "./export.ts";
import { sections } from "./sections.ts";

/** Beside a writer that never rests, the last try stands: it is as good as a streamed export. */
const mostTries = 3;

async function gatherExport(records: AsyncIterable<ExportRecord>): Promise<WorkspaceExport> {
  const data: WorkspaceExport = { format: exportFormat, documents: [], proposals: [], shares: [] };
  for await (const record of records) {
    const last = data.documents.at(-1);
    if (record.type === "documents") data.documents.push(record.value);
    else if (record.type === "history" && last) last.history = record.value.concat(last.history);
    else if (record.type !== "start" && record.type !== "end" && record.type !== "history") {
      data[record.type] ??= [];
      data[record.type]?.push(record.value);
    }
  }
  return data;
}

/** Tries for the workspace as it was at one moment. */
export async function exportWhole(handle: Handle): Promise<WorkspaceExport> {
  for (let tries = 1; ; tries++) {
    const snapshot = new Snapshot(handle);
    await snapshot.read([]);
    const { seq } = snapshot;
    const data = await gatherExport(exportRecords(handle, snapshot));
    if (snapshot.seq === seq || tries === mostTries) return data;
  }
}

/** A host's own fields beside the lists, such as the date of a backup, are passed over. */
export function* splitExport(data: WorkspaceExport): Generator<ExportRecord> {
  yield { type: "start", format: data?.format };
  let records = 0;
  for (const type of ["documents", ...(Object.keys(sections) as SectionName[])] as const) {
    const values = data[type] ?? (["documents", "proposals", "shares"].includes(type) ? undefined : []);
    if (!Array.isArray(values))
      throw new AgentDocsError("invalid_input", `data.${type}: expected an array. Export it again.`);
    for (const value of values) yield { type, value } as ExportRecord;
    records += values.length;
  }
  yield { type: "end", records };
}
