// Search on a SQLite file: against text indexes, among other users, and from a new process.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import type { AgentDocs, Workspace } from "@agent-docs/core";
import { markdownDocument, shortTexts } from "../inputs.ts";
import { measure, report } from "../measure.ts";
import { cleanUp, fill, fillConversations, open, queryAt, scratch } from "../memories.ts";
import { openFts5, openMiniSearch } from "../peers/text-indexes.ts";

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

function firstSearchInNewProcess(name: string, type: string): number {
  const script = `
    import { createAgentDocs } from "@agent-docs/core";
    import { sqliteStorage } from "@agent-docs/storage-sqlite";
    const start = performance.now();
    await createAgentDocs({ storage: sqliteStorage(process.argv[1]) }).workspace("user").search(process.argv[2], { type: process.argv[3] });
    console.log(performance.now() - start);`;
  const flags = [
    ...process.execArgv,
    "--input-type=module",
    "-e",
    script,
    join(scratch, `${name}.db`),
    queryAt(0),
    type,
  ];
  return Number(execFileSync(process.execPath, flags, { cwd: import.meta.dirname }));
}

function indexBytes(name: string): number {
  const database = new DatabaseSync(join(scratch, `${name}.db`));
  const { bytes } =
    database.prepare("select sum(pgsize) as bytes from dbstat where name like '%search%'").get() ?? {};
  database.close();
  return Number(bytes);
}

async function againstTextIndexes(
  type: "memory" | "conversation",
  count: number,
): Promise<Record<string, number | string>> {
  const name = `${type}-${count}`;
  const texts = shortTexts(count);
  const workspace = open(name).workspace("user");
  const importing = await timed(() => (type === "memory" ? fill : fillConversations)(workspace, texts));
  // It comes before the indexing that an import starts, and so does all of it.
  const indexing = await timed(() => workspace.search("first", { type }));
  const miniSearch = openMiniSearch(texts);
  const fts5 = openFts5(join(scratch, `fts-${name}.db`), texts);
  const times = await measure(
    {
      search: (round) => workspace.search(queryAt(round), { type }),
      MiniSearch: (round) => miniSearch(queryAt(round)),
      FTS5: (round) => fts5.search(queryAt(round)),
    },
    { seconds: 5, warmup: count > 10_000 ? 10 : 100 },
  );
  fts5.close();
  return {
    type,
    count,
    ...times,
    "MiniSearch ÷ search (at least 2)": times.MiniSearch / times.search,
    "FTS5 ÷ search (at least 2)": times.FTS5 / times.search,
    "storing them all": importing,
    "indexing them all": indexing,
    "first search of a new process": firstSearchInNewProcess(name, type),
    "index bytes ÷ text bytes": indexBytes(name) / texts.join("").length,
  };
}

async function contextAgainstSearch(): Promise<Record<string, number>> {
  const workspace = open("memory-10000").workspace("user");
  const times = await measure({
    // Different queries, so that neither finds its rows warmed by the other.
    search: (round) => workspace.search(queryAt(round + 250)),
    context: (round) => workspace.memory.context({ query: queryAt(round) }),
  });
  return { ...times, "context ÷ search (at most 2)": times.context / times.search };
}

async function afterAnImport(count: number): Promise<Record<string, number>> {
  const docs = open("imported");
  const importing = await timed(() => fill(docs.workspace("user"), shortTexts(count, 3)));
  const closing = await timed(() => docs.close());
  const first = await timed(() => open("imported").workspace("user").search(queryAt(0)));
  return {
    count,
    "storing them": importing,
    "closing, which indexes them": closing,
    "the first search": first,
  };
}

/** A small backlog is indexed a moment after a search. */
const letIndexCatchUp = (): Promise<void> => sleep(1500);

async function amongOthers(kind: "users" | "scopes"): Promise<Record<string, number | string>> {
  const reach = (docs: AgentDocs, index: number): Workspace =>
    kind === "users" ? docs.workspace(`user ${index}`) : docs.workspace("user", { scope: `scope ${index}` });
  const alone = await fill(reach(open(`alone-${kind}`), 50), shortTexts(100, 50));
  const crowd = open(`crowd-${kind}`);
  for (let index = 0; index < 100; index++)
    await (await fill(reach(crowd, index), shortTexts(100, index))).search("first");
  await alone.search("first");
  await letIndexCatchUp();
  const among = reach(crowd, 50);
  const times = await measure({
    alone: (round) => alone.search(queryAt(round)),
    "among 100": (round) => among.search(queryAt(round)),
  });
  return { among: kind, ...times, "ratio (at most 1.5)": times["among 100"] / times.alone };
}

async function inOneDocument(bytes: number): Promise<Record<string, number>> {
  const { documents, search } = open("documents").workspace(`${bytes}`);
  const { id } = await documents.create({ title: "Notes", content: markdownDocument(bytes) });
  const indexing = await timed(() => search("first"));
  await letIndexCatchUp();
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
  const rows = [];
  for (const type of ["memory", "conversation"] as const)
    for (const count of [10_000, 100_000]) rows.push(await againstTextIndexes(type, count));
  report("The best ten", rows);
  report("After an import of memories", [await afterAnImport(10_000)]);
  report("A 2,000-token context with a query, at 10,000 memories", [await contextAgainstSearch()]);
  report("A search of 100 memories", [await amongOthers("users"), await amongOthers("scopes")]);
  report("One document", [await inOneDocument(100_000), await inOneDocument(5_000_000)]);
} finally {
  await cleanUp();
}
