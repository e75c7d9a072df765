import { pace } from "../common/pace.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import type { Range } from "../storage/contract.ts";

const rowsPerRead = 5000;

/** All of a range's rows, read a part at a time so that no read keeps the event loop. */
export async function* readInParts<const Query extends Range>(snapshot: Snapshot, range: Query) {
  for (let offset = 0; ; offset += rowsPerRead) {
    const [rows] = await snapshot.read([{ ...range, offset, limit: rowsPerRead } as Query]);
    yield rows;
    if (rows.length < rowsPerRead) return;
    await pace();
  }
}
