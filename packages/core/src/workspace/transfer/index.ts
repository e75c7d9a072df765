// Export and import. Both work on records: a start, each document with its history, the items of each section, and an
// end. whole.ts gathers them into one value. Few programs need any of it, so it is loaded on first use.
//
//   export   catalog.ts lists the documents -> export.ts reads them in batches -> sections.ts gives the rest
//   import   arrival.ts makes each document's rows -> staging.ts stores the large ones early -> place.ts, one commit
import type { Transfer } from "../../api/transfer.ts";
import type { Handle } from "../../kernel/handle.ts";
import { Snapshot } from "../../kernel/transaction.ts";

export function createTransfer(handle: Handle): Transfer {
  const importRecords: Transfer["importRecords"] = async (records) =>
    (await import("./import.ts")).importRecords(handle, records);
  return {
    export: async () => (await import("./whole.ts")).exportWhole(handle),
    import: async (data) => importRecords((await import("./whole.ts")).splitExport(data)),
    async *exportRecords() {
      yield* (await import("./export.ts")).exportRecords(handle, new Snapshot(handle));
    },
    importRecords,
  };
}
