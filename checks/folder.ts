// Imports DATA/markdown into SQLite, imports it again, exports it, and compares names and bytes.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createAgentDocs } from "@agent-docs/core";
import { exportFolder, importFolder } from "@agent-docs/folder";
import { sqliteStorage } from "@agent-docs/storage-sqlite";

const [data] = process.argv.slice(2);
if (!data) throw new Error("Usage: checks/folder.ts DATA_FOLDER");
const source = join(data, "markdown");
const scratch = mkdtempSync(join(tmpdir(), "agent-docs-"));
const target = join(scratch, "export");
const docs = createAgentDocs({ storage: sqliteStorage(join(scratch, "check.db")) });

try {
  const workspace = docs.workspace("check");
  const { skipped } = await importFolder(workspace, source);
  const again = await importFolder(workspace, source);
  await exportFolder(workspace, target);

  const names = readdirSync(source).filter((name) => name.endsWith(".md"));
  const written = readdirSync(target);
  const same = names.filter(
    (name) =>
      written.includes(name) && readFileSync(join(source, name)).equals(readFileSync(join(target, name))),
  );
  for (const { path, message } of skipped) console.log(`Skipped ${path}: ${message}`);
  console.log(`Same name and bytes: ${same.length} of ${names.length} files (${written.length} written)`);
  console.log(`Unchanged by a second import: ${again.unchanged} of ${names.length}`);
  const counts = [same.length, written.length, again.unchanged];
  if (names.length === 0 || counts.some((count) => count !== names.length)) process.exitCode = 1;
} finally {
  await docs.close();
  rmSync(scratch, { recursive: true });
}
