// Usage: node --conditions=@agent-docs/source checks/recall.ts DATA [SET…]
// DATA/recall/SET.json is a list of `Entry`. Each is stored as one user's, and asked its questions. A message's `at` is
// also its session.
//
// Most misses need knowledge that no word gives, such as that taekwondo is a martial art. In `beam`, requests for a
// summary or for the order of events share few words with their evidence.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { createAgentDocs, type Workspace } from "@agent-docs/core";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { groupBy } from "../packages/core/src/common/group-by.ts";
import { isStopWord } from "../packages/core/src/search/text/english.ts";

interface Entry {
  id: string;
  items: { id: string; text: string; at?: string; role?: "user" | "assistant" }[];
  questions: { query: string; relevant: string[] }[];
}

interface DataSet {
  type: "memory" | "conversation";
  /** How many hits count, and the floor there, in percent. */
  top: number;
  floor: number;
  /** The floor within a 2,000-token context, if that is measured. */
  contextFloor?: number;
  /** Each entry is a language, and must reach the floor by itself. */
  isByEntry?: boolean;
}

const sets: Record<string, DataSet> = {
  beam: { type: "conversation", top: 10, floor: 60, contextFloor: 70 },
  locomo: { type: "conversation", top: 10, floor: 82, contextFloor: 80 },
  facts: { type: "memory", top: 10, floor: 78, contextFloor: 80 },
  cmrc: { type: "memory", top: 5, floor: 99 },
  xquad: { type: "memory", top: 1, floor: 91, isByEntry: true },
};

type Retrieve = (query: string) => Promise<unknown[]> | unknown[];

/** Gives the items' ids by those of their memories. A message keeps its item's id. */
async function store(
  workspace: Workspace,
  { items }: Entry,
  { type }: DataSet,
): Promise<Map<string, string>> {
  if (type === "memory") {
    const stored = await workspace.memory.rememberAll(items.map(({ text, at }) => ({ content: text, at })));
    return new Map(stored.map(({ id }, index) => [id, items[index]?.id ?? ""]));
  }
  for (const [sessionId, messages] of groupBy(items, ({ at = "" }) => at))
    await workspace.conversations.append(
      sessionId,
      messages.map((item) => ({ role: "user", ...item })),
    );
  return new Map();
}

/** SQLite's FTS5 with the Porter stemmer and BM25, and no stop words in the query. */
function openFts5({ items }: Entry, top: number): Retrieve {
  const database = new DatabaseSync(":memory:");
  database.exec("create virtual table items using fts5(id unindexed, text, tokenize = porter)");
  const insert = database.prepare("insert into items values (?, ?)");
  for (const { id, text } of items) insert.run(id, text);
  const select = database.prepare("select id from items where items match ? order by rank limit ?");
  return (query) => {
    const words = (query.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !isStopWord(word));
    return words.length > 0
      ? select.all(words.map((word) => `"${word}"`).join(" OR "), top).map(({ id }) => id)
      : [];
  };
}

/** For each question, the share of its evidence that is retrieved. */
async function ask({ questions }: Entry, retrieve: Retrieve): Promise<number[]> {
  const shares: number[] = [];
  for (const { query, relevant } of questions) {
    const found = new Set(await retrieve(query));
    shares.push(relevant.filter((id) => found.has(id)).length / relevant.length);
  }
  return shares;
}

const percent = (shares: readonly number[]): number =>
  (100 * shares.reduce((sum, share) => sum + share, 0)) / shares.length;

function report(name: string, byEntry: readonly number[][], floor?: number, isByEntry = false): void {
  const overall = percent(byEntry.flat());
  const each = byEntry.map(percent);
  const isMet = floor === undefined || (isByEntry ? each : [overall]).every((value) => value >= floor);
  const verdict = floor === undefined ? "" : `floor ${floor}%${isMet ? "" : ", MISSED"}; `;
  console.log(
    `${name}: ${overall.toFixed(1)}% (${verdict}by entry: ${each.map((value) => value.toFixed(1)).join(", ")})`,
  );
  if (!isMet) process.exitCode = 1;
}

const [data, ...chosen] = process.argv.slice(2);
if (!data) throw new Error("Usage: checks/recall.ts DATA_FOLDER [SET…]");

const docs = createAgentDocs({ storage: sqliteStorage(":memory:") });
for (const [name, set] of Object.entries(sets)) {
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  const { type, top, contextFloor } = set;
  const shares = { search: [] as number[][], fts5: [] as number[][], context: [] as number[][] };
  for (const entry of JSON.parse(readFileSync(join(data, "recall", `${name}.json`), "utf8")) as Entry[]) {
    const workspace = docs.workspace(`${name} ${entry.id}`);
    const itemIds = await store(workspace, entry, set);
    const search: Retrieve = async (query) =>
      (await workspace.search(query, { type, limit: top })).map(
        (hit) => hit.messageId ?? itemIds.get(hit.documentId),
      );
    const context: Retrieve = async (query) => {
      const { included, recalled } = await workspace.memory.context({ query, budget: 2000 });
      return [...included.map((id) => itemIds.get(id)), ...recalled.map(({ messageId }) => messageId)];
    };
    shares.search.push(await ask(entry, search));
    shares.fts5.push(await ask(entry, openFts5(entry, top)));
    if (contextFloor) shares.context.push(await ask(entry, context));
  }
  report(`${name}, top ${top}`, shares.search, set.floor, set.isByEntry);
  report(`${name}, top ${top}, FTS5`, shares.fts5);
  if (contextFloor) report(`${name}, in a 2,000-token context`, shares.context, contextFloor);
}
await docs.close();
