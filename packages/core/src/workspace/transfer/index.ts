// Export and import. Both work on records: a start, each document with its history, the items of each section, and an
// end. whole.ts gathers them into one value.
//
//   export   catalog.ts lists the documents -> export.ts reads them in batches -> sections.ts gives the rest
//   import   imported-document.ts makes the rows -> staging.ts stores large ones early -> place.ts, one commit
import type { Transfer } from "../../api/transfer.ts";
import type { Handle } from "../../kernel/handle.ts";
import { Snapshot } from "../../kernel/transaction.ts";
import { exportRecords } from "./export.ts";
import { importRecords } from "./import.ts";
import { exportWhole, splitExport } from "./whole.ts";

export function createTransfer(handle: Handle): Transfer {
  return {
    export: () => exportWhole(handle),
    import: (data) => importRecords(handle, splitExport(data)),
    exportRecords: () => exportRecords(handle, new Snapshot(handle)),
    importRecords: (records) => importRecords(handle, records),
  };
}
