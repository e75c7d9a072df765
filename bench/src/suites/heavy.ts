// Heavy input on a SQLite file, each job in a process with a 512 MB heap: how long it takes, and the longest time for
// which it keeps the event loop from other users' calls. A commit is atomic, so its time is given apart.
import { spawnSync } from "node:child_process";
import { type AgentDocs, bindTools, createAgentDocs, type Storage, type Workspace } from "@agent-docs/core";
import { createHandler } from "@agent-docs/http";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { Scratch } from "../../../test/support/databases.ts";
import { markdownDocument, shortTexts } from "../inputs.ts";
import { report } from "../measure.ts";

/** Sets up, and gives the work to time. */
type Job = (workspace: Workspace, docs: AgentDocs) => Promise<() => Promise<unknown>>;

const repeatTo = (text: string, bytes: number): string => text.repeat(Math.floor(bytes / text.length));

async function createAndSearch({ documents, search }: Workspace, content: string): Promise<void> {
  await documents.create({ title: "Large", content });
  await search("item");
}

async function rememberMany({ memory }: Workspace): Promise<void> {
  const texts = shortTexts(100_000);
  for (let start = 0; start < texts.length; start += 10_000)
    await memory.rememberAll(
      texts.slice(start, start + 10_000).map((text, index) => ({ content: `${text} ${start + index}` })),
    );
}

const jobs: Record<string, Job> = {
  "POST 2 MB of faulty tags": async (_, docs) => {
    const handler = createHandler(docs, { authenticate: () => "user" });
    const body = JSON.stringify({ title: "T", tags: Array(1_000_000).fill(1) });
    const init = { method: "POST", body, headers: { "content-type": "application/json" } };
    return async () => (await handler(new Request("http://localhost/api/agent-documents", init))).status;
  },
  "Replace each space of 200 KB by 20 KB": async (workspace) => {
    const { id } = await workspace.documents.create({ title: "T", content: markdownDocument(200_000) });
    const [tool] = bindTools(workspace, { include: ["editDocument"] });
    const edits = [{ op: "replaceText", find: " ", content: "x".repeat(20_000), all: true }];
    return async () => Object(await tool?.run({ docId: id, edits })).code;
  },
  "Create a 9.9 MB document, and search": async (workspace) => {
    const content = markdownDocument(9_000_000).slice(0, 9_900_000);
    return () => createAndSearch(workspace, content);
  },
  "Create a 9.9 MB list of long items, and search": async (workspace) => () =>
    createAndSearch(workspace, repeatTo("- an item with some more words in it, and more yet\n", 9_900_000)),
  "Create a 9.9 MB list of short items": async (workspace) => () =>
    createAndSearch(workspace, repeatTo("- item\n", 9_900_000)),
  "Create 9.9 MB of one-letter paragraphs": async (workspace) => () =>
    createAndSearch(workspace, repeatTo("a\n\n", 9_900_000)),
  "Replace visible text in a 4 MB line": async ({ documents }) => {
    const { id } = await documents.create({
      title: "T",
      content: `${repeatTo("some *words* here ", 4_000_000)}the **last** one\n`,
    });
    return () => documents.edit(id, [{ op: "replaceText", find: "the last one", content: "the last two" }]);
  },
  "Stream 30 documents of 5 MB to another user": async (workspace, docs) => {
    const content = markdownDocument(5_000_000);
    for (let count = 0; count < 30; count++) await workspace.documents.create({ title: "T", content });
    return () => docs.workspace("other").importRecords(workspace.exportRecords());
  },
  "List proposals after 20 rewrites of 1 MB": async ({ documents, proposals }) => {
    const { id } = await documents.create({ title: "T", content: markdownDocument(1_000_000) });
    for (let seed = 2; seed < 22; seed++)
      await proposals.create(id, { content: markdownDocument(1_000_000, seed), baseVersion: 1 });
    return async () => `${(JSON.stringify(await proposals.list()).length / 1e6).toFixed(1)} MB`;
  },
  "Stream 100,000 memories to another user": async (workspace, docs) => {
    await rememberMany(workspace);
    return () => docs.workspace("other").importRecords(workspace.exportRecords());
  },
  "Erase 100,000 memories": async (workspace, docs) => {
    await rememberMany(workspace);
    return () => docs.eraseUser("user");
  },
  "Purge 20,000 documents": async ({ documents, search }) => {
    const { id } = await documents.create({ title: "Top" });
    const children = shortTexts(1000).map((content) => ({ title: "T", parentId: id, content }));
    for (let count = 0; count < 20; count++) await documents.createAll(children);
    await search("item");
    return () => documents.purge(id);
  },
  "An awaited loop of 3,000 writes":
    async ({ documents }) =>
    async () => {
      for (let count = 0; count < 3000; count++) await documents.create({ title: "T", content: "text" });
    },
};

async function runJob(job: Job): Promise<Record<string, string | number>> {
  const scratch = new Scratch();
  const sqlite = sqliteStorage(scratch.path());
  let [lastTick, inCommits, longestStall, longestCommit] = [0, 0, 0, 0];
  const storage: Storage = {
    ...sqlite,
    async commit(...args) {
      const start = performance.now();
      const result = await sqlite.commit(...args);
      const stalled = performance.now() - Math.max(start, lastTick);
      inCommits += stalled;
      longestCommit = Math.max(longestCommit, stalled);
      return result;
    },
  };
  const docs = createAgentDocs({ storage });
  const work = await job(docs.workspace("user"), docs);
  const tick = (): void => {
    longestStall = Math.max(longestStall, performance.now() - lastTick - inCommits);
    [lastTick, inCommits] = [performance.now(), 0];
  };
  const start = performance.now();
  [lastTick, inCommits, longestCommit] = [start, 0, 0];
  const timer = setInterval(tick, 1);
  const outcome = await work().then(
    (result) => (typeof result === "object" || result === undefined ? "done" : String(result)),
    (error: { code?: string }) => error.code ?? String(error),
  );
  tick();
  clearInterval(timer);
  const time = performance.now() - start;
  await docs.close();
  await scratch.close();
  return { outcome, time, "longest stall": longestStall, "longest commit": longestCommit };
}

const job = jobs[process.argv[2] ?? ""];
if (job) console.log(JSON.stringify(await runJob(job)));
else {
  const rows = Object.keys(jobs).map((name) => {
    const flags = [...process.execArgv, "--max-old-space-size=512"];
    const { stdout, status } = spawnSync(process.execPath, [...flags, import.meta.filename, name], {
      encoding: "utf8",
    });
    if (status !== 0) process.exitCode = 1;
    return { job: name, ...(status === 0 ? JSON.parse(stdout) : { outcome: "crashed" }) };
  });
  report("Heavy input, in a 512 MB heap", rows);
}
