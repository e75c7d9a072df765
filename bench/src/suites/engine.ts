// The edit engine on heavy input, through a workspace on SQLite. Each job runs in a new process with a 512 MB heap, and
// gives its time, the longest that it kept the event loop, and whether it was done or refused. The `heavy`
// suite has the jobs that create such documents.
import { spawnSync } from "node:child_process";
import { AgentDocsError, createAgentDocs, type Edit, type Workspace } from "@agent-docs/core";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { Scratch } from "../../../test/support/databases.ts";
import { markdownDocument } from "../inputs.ts";
import { report } from "../measure.ts";

/** Sets a job up, and returns what is to be timed. */
type Job = (workspace: Workspace) => Promise<() => Promise<unknown>>;

const fill = (unit: string, bytes: number): string => unit.repeat(bytes / Buffer.byteLength(unit));

const editing =
  (write: () => string, makeEdit: () => Edit): Job =>
  async ({ documents }) => {
    const { id } = await documents.create({ title: "Notes", content: write() });
    const edit = makeEdit();
    return () => documents.edit(id, [edit]);
  };

const rewriting =
  (write: () => string, rewrite: () => string): Job =>
  async ({ documents }) => {
    const { id } = await documents.create({ title: "Notes", content: write() });
    const content = rewrite();
    return () => documents.update(id, { content });
  };

const replacing = (write: () => string, find: string, content: string, all = false): Job =>
  editing(write, () => ({ op: "replaceText", find, content, all }));

const longLine = (): string =>
  `${fill("some **bold** words, ", 2e6)}Due **next** week ${fill("and _more_ ", 2e6)}`;
const numbered = (lead: string, gap: string): string =>
  Array.from({ length: 249_000 }, (_, index) => `${lead}some words in node ${index}${gap}`).join("");
const largest = (): string => `${markdownDocument(9_900_000)}\nIt’s due **next** week.\n`;

const jobs: Record<string, Job> = {
  "Insert a 9.9 MB list into a list": editing(
    () => "- a\n",
    () => ({ op: "insertAfter", ref: 2, content: fill("- a\n", 9.9e6) }),
  ),
  "Replace every space of 1 MB": replacing(() => markdownDocument(1_000_000), " ", "_", true),
  "Replace every space of 9.9 MB": replacing(largest, " ", "_", true),
  "Replace a word in each of 249,000 paragraphs": replacing(
    () => numbered("", "\n\n"),
    "words",
    "terms",
    true,
  ),
  "Replace a word in each of 249,000 items": replacing(() => numbered("- ", "\n"), "words", "terms", true),
  "A new body for 9.9 MB of prose": rewriting(largest, () => markdownDocument(9_900_000, 2)),
  "A new body for 249,000 paragraphs": rewriting(
    () => numbered("", "\n\n"),
    () => numbered("New ", "\n\n"),
  ),
  "Update one of 249,000 items": editing(
    () => numbered("- ", "\n"),
    () => ({ op: "update", ref: 125_000, content: "other words" }),
  ),
  "Replace visible text in a 4 MB line": replacing(longLine, "Due next week", "Due next month"),
  "The same, where it occurs 95,000 times": replacing(longLine, "some bold words", "other words", true),
  "The same, where it does not occur": replacing(longLine, "Due last week", "Due next month"),
  "Replace visible text in 9.9 MB": replacing(largest, "It's due next week", "It's due today"),
  "Look for text that 9.9 MB lacks": replacing(largest, "the report is due on Friday", ""),
};

async function runJob(job: Job): Promise<void> {
  const scratch = new Scratch();
  const docs = createAgentDocs({ storage: sqliteStorage(scratch.path()) });
  const work = await job(docs.workspace("bench"));
  const start = performance.now();
  let [ticked, stall] = [start, 0];
  const tick = (): void => {
    stall = Math.max(stall, performance.now() - ticked);
    ticked = performance.now();
  };
  const timer = setInterval(tick, 1);
  const result = await work().then(
    () => "done",
    (error) => (error instanceof AgentDocsError ? error.code : String(error)),
  );
  tick();
  clearInterval(timer);
  const peak = process.resourceUsage().maxRSS / 1024;
  console.log(
    JSON.stringify({ result, ms: ticked - start, "longest stall": stall, "peak resident MB": peak }),
  );
  await docs.close();
  await scratch.close();
}

const chosen = jobs[process.argv[2] ?? ""];
if (chosen) await runJob(chosen);
else {
  const rows = Object.keys(jobs).map((job) => {
    const flags = [...process.execArgv, "--max-old-space-size=512", import.meta.filename, job];
    const { status, stdout } = spawnSync(process.execPath, flags, { encoding: "utf8" });
    if (status !== 0) process.exitCode = 1;
    return { job, ...(status === 0 ? JSON.parse(stdout) : { result: "crashed" }) };
  });
  report("Heavy input to the edit engine, in a 512 MB heap", rows);
}
