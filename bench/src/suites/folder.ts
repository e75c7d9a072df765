// Folders of Markdown and a SQLite file: whole runs, and one saved note under a watcher, at two sizes.
import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type AgentDocs, createAgentDocs, type Workspace } from "@agent-docs/core";
import { exportFolder, type FolderResult, importFolder, syncFolder } from "@agent-docs/folder";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { markdownDocument, seeded, word } from "../inputs.ts";
import { median, report } from "../measure.ts";

const scratch = mkdtempSync(join(tmpdir(), "agent-docs-bench-"));

/** Notes of 4 KB with front matter: half in one folder, and half in folders of 50. */
function writeVault(folder: string, notes: number): void {
  const random = seeded(notes);
  for (let index = 0; index < notes; index++) {
    const parent = join(folder, index % 2 ? "daily" : `topics/${Math.floor(index / 100)}`);
    const head = `---\ntitle: ${word(random)} ${index}\ntags: [${word(random)}, ${word(random)}]\n---\n\n`;
    mkdirSync(parent, { recursive: true });
    writeFileSync(join(parent, `${index}.md`), head + markdownDocument(4000, index));
  }
}

async function timeRun(notes: number, run: () => Promise<FolderResult>): Promise<number> {
  const start = performance.now();
  const { created, unchanged } = await run();
  if (created + unchanged !== notes)
    throw new Error(`Only ${created + unchanged} of ${notes} notes were handled.`);
  return performance.now() - start;
}

/** Saves notes in the largest folder by renaming a draft over them, as editors do. */
async function timeSaves(workspace: Workspace, vault: string): Promise<Record<string, number>> {
  let heard = (): void => {};
  const start = performance.now();
  const watching = await syncFolder(workspace, vault, { watch: true, onSync: () => heard() });
  const ready = performance.now() - start;
  // The watcher is still starting.
  await sleep(2000);
  const [waits, cpu, flushes] = [[], [], []] as [number[], number[], number[]];
  for (let index = 1; index < 20; index += 2) {
    const file = join(vault, "daily", `${index}.md`);
    const text = `${markdownDocument(4000, index)}\nSaved.\n`;
    const [saved, used] = [performance.now(), process.cpuUsage()];
    writeFileSync(`${file}.tmp`, text);
    renameSync(`${file}.tmp`, file);
    await new Promise<void>((resolve) => (heard = resolve));
    waits.push(performance.now() - saved);
    // The run that the document's own event sets off belongs to the save.
    await sleep(200);
    const { user, system } = process.cpuUsage(used);
    cpu.push((user + system) / 1000);
  }
  for (let index = 0; index < 5; index++) flushes.push(await timeRun(0, () => watching.flush()));
  await watching.close();
  return {
    "start watching": ready,
    "from a save to the workspace": median(waits),
    "CPU time for a save": median(cpu),
    "flush, as before each MCP call": median(flushes),
  };
}

async function measure(notes: number): Promise<Record<string, number>> {
  const folder = mkdtempSync(join(scratch, "run-"));
  const vault = join(folder, "vault");
  writeVault(vault, notes);
  const open = (): AgentDocs => createAgentDocs({ storage: sqliteStorage(join(folder, "notes.db")) });
  const first = open();
  // Closing waits for the indexing that an import sets off, which would otherwise run during the next rows.
  const imported = await timeRun(notes, () => importFolder(first.workspace("user"), vault)).finally(() =>
    first.close(),
  );
  const docs = open();
  const workspace = docs.workspace("user");
  try {
    return {
      "first import": imported,
      "sync with nothing changed": await timeRun(notes, () => syncFolder(workspace, vault)),
      "export to a new folder": await timeRun(notes, () => exportFolder(workspace, join(folder, "copy"))),
      ...(await timeSaves(workspace, vault)),
    };
  } finally {
    await docs.close();
  }
}

try {
  // Warms the compiler.
  await measure(300);
  const [small, large] = [await measure(100), await measure(10_000)];
  const rows = Object.keys(large).map((run) => ({
    run,
    "100 notes": small[run] ?? 0,
    "10,000 notes": large[run] ?? 0,
  }));
  report("A folder of 4 KB notes, on SQLite", rows);
} finally {
  rmSync(scratch, { recursive: true });
}
