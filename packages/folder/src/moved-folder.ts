import { AgentDocsError, type Workspace } from "@agent-docs/core";
import type { Disk } from "./disk.ts";
import type { Ledger } from "./ledger.ts";
import { identify } from "./listing.ts";
import { readOrigin } from "./origin.ts";
import { isFolder } from "./paths.ts";

const sampleSize = 200;

/**
 * Refuses a new folder that has most of another's files, so that a moved one is not added twice. It does not take
 * over the other's records: if that folder is still in use, each would see the other's notes as deleted.
 */
export async function refuseMovedFolder(workspace: Workspace, disk: Disk, ledger: Ledger): Promise<void> {
  const entries = [...ledger.entries.values()];
  if (entries.some(({ record }) => record)) return;
  const live = entries.filter(({ deleted }) => !deleted);
  const bySource = Map.groupBy(live, ({ metadata }) => readOrigin(metadata)?.source ?? "");
  bySource.delete("");
  if (bySource.size > 0) await disk.scan();
  for (const [source, imported] of bySource) {
    const ids = imported.slice(0, sampleSize).map(({ id }) => id);
    const records = (await workspace.files.list(source, { ids })).flatMap(({ record }) =>
      record && !isFolder(record.path) ? record : [],
    );
    const here = records.filter(
      ({ path, stamp }) => identify(stamp) && identify(stamp) === identify(disk.listing.notes.get(path)),
    );
    if (here.length > records.length / 2)
      throw new AgentDocsError(
        "invalid_input",
        "The workspace knows this folder by another path or name. Give that one as its source, or a new name to add its notes again.",
      );
  }
}
