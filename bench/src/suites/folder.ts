// Folders of Markdown in and out of a SQLite file, at two sizes ten times apart.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { createAgentDocs } from "@agent-docs/core";
import { exportFolder, type FolderOptions, type FolderResult, importFolder } from "@agent-docs/folder";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { markdownDocument, seeded, word } from "../inputs.ts";
import { report } from "../measure.ts";

setFlagsFromString("--expose-gc");
const collectGarbage: () => void = runInNewContext("gc");
const scratch = mkdtempSync(join(tmpdir(), "agent-docs-bench-"));

function heldMegabytes(): number {
  collectGarbage();
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 2 ** 20;
}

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

interface Cost {
  time: number;
  /** What is still held as the last file is done. */
  megabytes: number;
}

async function costOf(notes: number, run: (options: FolderOptions) => Promise<FolderResult>): Promise<Cost> {
  const cost = { time: 0, megabytes: -heldMegabytes() };
  const start = performance.now();
  const { created, unchanged } = await run({
    onProgress({ done, total }) {
      if (done < total) return;
      cost.time = performance.now() - start;
      cost.megabytes += heldMegabytes();
    },
  });
  if (created + unchanged !== notes)
    throw new Error(`Only ${created + unchanged} of ${notes} notes were handled.`);
  return cost;
}

async function costsAt(notes: number): Promise<Record<string, Cost>> {
  const [vault, copy] = [join(scratch, `vault-${notes}`), join(scratch, `copy-${notes}`)];
  writeVault(vault, notes);
  const docs = createAgentDocs({ storage: sqliteStorage(join(scratch, `${notes}.db`)) });
  const workspace = docs.workspace("user");
  try {
    return {
      import: await costOf(notes, (options) => importFolder(workspace, vault, options)),
      "import again": await costOf(notes, (options) => importFolder(workspace, vault, options)),
      export: await costOf(notes, (options) => exportFolder(workspace, copy, options)),
    };
  } finally {
    await docs.close();
  }
}

try {
  // Warms the compiler.
  await costsAt(500);
  const [small, large] = [await costsAt(1000), await costsAt(10_000)];
  const rows = Object.entries(large).map(([run, { time, megabytes }]) => {
    const few = small[run] as Cost;
    return {
      run,
      "1,000 notes": few.time,
      "10,000 notes": time,
      "ratio (about 10)": time / few.time,
      "MB held at 1,000": few.megabytes,
      "MB held at 10,000": megabytes,
    };
  });
  report("A folder of 4 KB notes, on SQLite", rows);
} finally {
  rmSync(scratch, { recursive: true });
}
