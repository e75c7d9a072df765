// Syncs a copy of DATA/markdown with SQLite twice, and exports it. No byte or modification time may change.
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createAgentDocs } from "@agent-docs/core";
import { exportFolder, syncFolder } from "@agent-docs/folder";
import { sqliteStorage } from "@agent-docs/storage-sqlite";

const [data] = process.argv.slice(2);
if (!data) throw new Error("Usage: checks/folder.ts DATA_FOLDER");
const original = join(data, "markdown");
const scratch = mkdtempSync(join(tmpdir(), "agent-docs-"));
const [synced, exported] = [join(scratch, "synced"), join(scratch, "exported")];
const docs = createAgentDocs({ storage: sqliteStorage(join(scratch, "check.db")) });

try {
  cpSync(original, synced, { recursive: true });
  const names = readdirSync(original).filter((name) => name.endsWith(".md"));
  const modified = (name: string): number => statSync(join(synced, name)).mtimeMs;
  const [times, folderTime] = [names.map(modified), modified("")];
  const workspace = docs.workspace("check");
  const { skipped } = await syncFolder(workspace, synced);
  const again = await syncFolder(workspace, synced);
  await exportFolder(workspace, exported);

  const written = readdirSync(exported);
  const isSame = (folder: string, name: string): boolean =>
    readFileSync(join(original, name)).equals(readFileSync(join(folder, name)));
  const counts = {
    "Same bytes and time after two syncs": names.filter(
      (name, index) => isSame(synced, name) && modified(name) === times[index],
    ).length,
    "Unchanged by the second sync": again.unchanged,
    "Exported with the same name and bytes": names.filter(
      (name) => written.includes(name) && isSame(exported, name),
    ).length,
    "Exported in all": written.length,
  };
  for (const { path, message } of skipped) console.log(`Skipped ${path}: ${message}`);
  for (const [what, count] of Object.entries(counts)) console.log(`${what}: ${count} of ${names.length}`);
  const isWhole = names.length > 0 && Object.values(counts).every((count) => count === names.length);
  if (!isWhole || modified("") !== folderTime) process.exitCode = 1;
} finally {
  await docs.close();
  rmSync(scratch, { recursive: true });
}
