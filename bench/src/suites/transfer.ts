// Export and import of heavy workspaces on SQLite, in a 512 MB heap: the time, the most live heap, and the longest
// that the event loop was kept from other work.
import { spawnSync } from "node:child_process";
import { createReadStream, createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { setImmediate as nextTurn } from "node:timers/promises";
import { GCProfiler } from "node:v8";
import { createAgentDocs, type ExportRecord, type Storage, type Workspace } from "@agent-docs/core";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { Scratch } from "../../../test/support/databases.ts";
import { markdownDocument, shortTexts } from "../inputs.ts";
import { report } from "../measure.ts";

const heapLimit = "--max-old-space-size=512";
if (!process.execArgv.includes(heapLimit)) {
  const { status } = spawnSync(process.execPath, [...process.execArgv, heapLimit, import.meta.filename], {
    stdio: "inherit",
  });
  process.exit(status ?? 1);
}

const scratch = new Scratch();
const sqlite = sqliteStorage(scratch.path());
/** A SQLite commit is atomic and blocks, so it is timed apart from the stalls of core's own work. */
let commitMs = 0;
const storage: Storage = {
  ...sqlite,
  async commit(...args) {
    // An import starts the search index in the background, which is no part of these jobs. A refusal ends that.
    if (args[2].kind === "derived") throw new Error("No index");
    const start = performance.now();
    return sqlite.commit(...args).finally(() => {
      commitMs += performance.now() - start;
    });
  },
};
const docs = createAgentDocs({ storage });
const rows: Record<string, string | number>[] = [];

async function time(job: string, work: () => Promise<unknown>): Promise<void> {
  const profiler = new GCProfiler();
  profiler.start();
  const start = performance.now();
  let [last, stall, longestCommit] = [start, 0, 0];
  commitMs = 0;
  const tick = (): void => {
    const now = performance.now();
    stall = Math.max(stall, now - last - commitMs);
    longestCommit = Math.max(longestCommit, commitMs);
    [last, commitMs] = [now, 0];
  };
  const timer = setInterval(tick, 1);
  await work();
  await nextTurn();
  tick();
  clearInterval(timer);
  const live = profiler.stop().statistics.filter(({ gcType }) => gcType === "MarkSweepCompact");
  const heap = Math.max(0, ...live.map(({ afterGC }) => afterGC.heapStatistics.usedHeapSize));
  rows.push({
    job,
    time: last - start,
    "longest stall": stall,
    "longest commit": longestCommit,
    "live heap, MB": heap / 2 ** 20,
  });
}

async function* toLines(records: AsyncIterable<ExportRecord>): AsyncGenerator<string> {
  for await (const record of records) yield `${JSON.stringify(record)}\n`;
}

async function* readRecords(path: string): AsyncGenerator<ExportRecord> {
  let start = "";
  for await (const piece of createReadStream(path, "utf8")) {
    const lines = String(piece).split("\n");
    lines[0] = start + lines[0];
    start = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line) as ExportRecord;
  }
}

async function carry(name: string, fill: (workspace: Workspace) => Promise<unknown>): Promise<void> {
  const path = scratch.path();
  await fill(docs.workspace(name));
  await time(`Export ${name}`, () =>
    pipeline(toLines(docs.workspace(name).exportRecords()), createWriteStream(path)),
  );
  await time(`Import ${name}`, () => docs.workspace(`copy of ${name}`).importRecords(readRecords(path)));
}

try {
  await carry("30 documents of 5 MB", async ({ documents }) => {
    const content = markdownDocument(5_000_000);
    for (let index = 0; index < 30; index++) await documents.create({ title: `Document ${index}`, content });
  });
  await carry("100,000 memories", async ({ memory }) => {
    const inputs = shortTexts(100_000).map((content, index) => ({ content, key: `fact ${index}` }));
    while (inputs.length > 0) await memory.rememberAll(inputs.splice(0, 5000));
  });
  report("Streamed through a file", rows);
} finally {
  await docs.close();
  await scratch.close();
}
