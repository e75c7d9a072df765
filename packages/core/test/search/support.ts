import { inMemoryStorage } from "@agent-docs/core";
import { tables } from "@agent-docs/core/adapter";
import { onTestFinished } from "vitest";
import { opener } from "../workspace/harness.ts";

const openWorkspace = opener((docs, userId) => docs.workspace(userId));

export const indexTables = Object.keys(tables).filter((name) => name.startsWith("search"));

const held = [];
const start = globalThis.setTimeout;

/** Holds back the timers by which the index catches up, and gives a function that waits for it to do so. */
function holdCatchUps() {
  globalThis.setTimeout = (run, ...rest) => {
    const { stack } = new Error();
    if (stack.includes("waitForQuiet")) return undefined;
    return stack.includes("catchUpSoon") ? held.push(run) : start(run, ...rest);
  };
  onTestFinished(() => {
    globalThis.setTimeout = start;
    held.length = 0;
  });
  return async (workspace) => {
    for (const type of [undefined, "conversation"]) await workspace.search("anything", { type });
    await Promise.all(held.splice(0).map((run) => run()));
  };
}

/** A workspace whose storage notes the rows that pass through it. */
export function open({ calls: _calls, ...options } = {}) {
  const inner = options.storage ?? inMemoryStorage();
  const traffic = { read: [], commits: [] };
  const storage = {
    async read(userId, queries) {
      const result = await inner.read(userId, queries);
      for (const [index, { table }] of queries.entries())
        traffic.read.push({ table, rows: result.results[index] });
      return result;
    },
    commit(userId, seq, writes) {
      traffic.commits.push(writes);
      return inner.commit(userId, seq, writes);
    },
    nearest: inner.nearest?.bind(inner),
    watch: (userId, wake) => inner.watch(userId, wake),
    close: () => inner.close(),
  };
  const opened = openWorkspace({ ...options, storage });
  const catchUp = holdCatchUps();
  return {
    ...opened,
    /** Brings the index up to date. Until then, searches rank the changes as they read them. */
    index: (workspace = opened.workspace) => catchUp(workspace),
    storage: inner,
    snippets: async (query, input?) => (await opened.search(query, input)).map((hit) => hit.snippet),
    async rememberAll(contents, fields = {}) {
      const ids = [];
      for (const content of contents) ids.push((await opened.memory.remember({ content, ...fields })).id);
      return ids;
    },
    async indexRows(table) {
      return (await inner.read("ada", [{ table, prefix: [] }])).results[0];
    },
    /** The rows that `work` reads and puts, by table. */
    async watch(work) {
      traffic.read = [];
      traffic.commits = [];
      await work();
      const { read, commits } = traffic;
      const rowsOf = (list, table) =>
        list.filter((each) => each.table === table).flatMap((each) => each.rows ?? []);
      const operations = commits.flatMap((commit) => commit.operations);
      return { commits, read: (table) => rowsOf(read, table), put: (table) => rowsOf(operations, table) };
    },
  };
}
