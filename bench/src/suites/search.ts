// Search on a SQLite file: against text indexes, among other users, and from a new process.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { markdownDocument, shortTexts } from "../inputs.ts";
import { measure, report } from "../measure.ts";
import { cleanUp, fill, open, queryAt, scratch } from "../memories.ts";
import { openFts5, openMiniSearch } from "../peers/text-indexes.ts";

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

function firstSearchInNewProcess(name: string): number {
  const script = `
    import { createAgentDocs } from "@agent-docs/core";
    import { sqliteStorage } from "@agent-docs/storage-sqlite";
    const start = performance.now();
    await createAgentDocs({ storage: sqliteStorage(process.argv[1]) }).workspace("user").search(process.argv[2]);
    console.log(performance.now() - start);`;
  const flags = [
    ...process.execArgv,
    "--input-type=module",
    "-e",
    script,
    join(scratch, `${name}.db`),
    queryAt(0),
  ];
  return Number(execFileSync(process.execPath, flags, { cwd: import.meta.dirname }));
}

async function againstTextIndexes(count: number): Promise<Record<string, number>> {
  const texts = shortTexts(count);
  const workspace = await fill(open(`${count}`).workspace("user"), texts);
  const indexing = await timed(() => workspace.search("first"));
  const miniSearch = openMiniSearch(texts);
  const fts5 = openFts5(join(scratch, `fts-${count}.db`), texts);
  const times = await measure(
    {
      search: (round) => workspace.search(queryAt(round)),
      MiniSearch: (round) => miniSearch(queryAt(round)),
      FTS5: (round) => fts5.search(queryAt(round)),
    },
    { seconds: 8 },
  );
  fts5.close();
  return {
    memories: count,
    ...times,
    "MiniSearch ÷ search (at least 2)": times.MiniSearch / times.search,
    "search ÷ FTS5 (at most 2)": times.search / times.FTS5,
    "indexing them all": indexing,
    "first search of a new process": firstSearchInNewProcess(`${count}`),
  };
}

async function contextAgainstSearch(): Promise<Record<string, number>> {
  const workspace = open("10000").workspace("user");
  const times = await measure({
    // Different queries, so that neither finds its rows warmed by the other.
    search: (round) => workspace.search(queryAt(round + 250)),
    context: (round) => workspace.memory.context({ query: queryAt(round) }),
  });
  return { ...times, "context ÷ search (at most 2)": times.context / times.search };
}

async function amongOtherUsers(): Promise<Record<string, number>> {
  const alone = await fill(open("alone").workspace("user 500"), shortTexts(100, 500));
  const crowd = open("crowd");
  for (let user = 0; user <= 1000; user++) {
    await (await fill(crowd.workspace(`user ${user}`), shortTexts(100, user))).search("first");
  }
  const times = await measure({
    alone: (round) => alone.search(queryAt(round)),
    "among 1,000 others": (round) => crowd.workspace("user 500").search(queryAt(round)),
  });
  return { ...times, "ratio (at most 2)": times["among 1,000 others"] / times.alone };
}

async function inOneDocument(bytes: number): Promise<Record<string, number>> {
  const { documents, search } = open("documents").workspace(`${bytes}`);
  const { id } = await documents.create({ title: "Notes", content: markdownDocument(bytes) });
  const indexing = await timed(() => search("first"));
  const times = await measure({ search: (round) => search(queryAt(round)) }, { seconds: 1 });
  const edit = (round: number): Promise<unknown> =>
    documents.edit(id, [{ op: "insertAfter", ref: 2, content: queryAt(round) }]);
  const edited = await measure(
    { "edit, then search": (round) => edit(round).then(() => search(queryAt(round))) },
    { seconds: 1 },
  );
  return { bytes, "indexing it": indexing, ...times, ...edited };
}

try {
  report("The best ten memories", [await againstTextIndexes(10_000), await againstTextIndexes(100_000)]);
  report("A 2,000-token context with a query, at 10,000 memories", [await contextAgainstSearch()]);
  report("A search by a user with 100 memories", [await amongOtherUsers()]);
  report("One document", [await inOneDocument(100_000), await inOneDocument(5_000_000)]);
} finally {
  await cleanUp();
}
