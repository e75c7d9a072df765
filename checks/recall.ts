// Usage: recall.ts DATA. Stores each entry of DATA/recall/*.json as one user's memories, and asks its questions.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createAgentDocs, type Workspace } from "@agent-docs/core";
import { sqliteStorage } from "@agent-docs/storage-sqlite";

interface Entry {
  id: string;
  items: { id: string; text: string; at?: string }[];
  questions: { query: string; relevant: string[] }[];
}

interface Measure {
  name: string;
  target: number;
  retrieve(workspace: Workspace, query: string): Promise<string[]>;
}

const [data] = process.argv.slice(2);
if (!data) throw new Error("Usage: checks/recall.ts DATA_FOLDER");

const top = (limit: number, target: number): Measure => ({
  name: `recall@${limit}`,
  target,
  retrieve: async (workspace, query) =>
    (await workspace.search(query, { limit })).map((hit) => hit.documentId),
});

const inContext: Measure = {
  name: "recall in a 2,000-token context",
  target: 80,
  retrieve: async (workspace, query) => (await workspace.memory.context({ query, budget: 2000 })).included,
};

const percent = (shares: readonly number[]): number =>
  (100 * shares.reduce((sum, share) => sum + share, 0)) / shares.length;

const docs = createAgentDocs({ storage: sqliteStorage(":memory:") });
for (const [set, measures] of Object.entries({ locomo: [top(10, 77), inContext], cmrc: [top(5, 99)] })) {
  const entries = JSON.parse(readFileSync(join(data, "recall", `${set}.json`), "utf8")) as Entry[];
  const users = [];
  for (const { id, items, questions } of entries) {
    const workspace = docs.workspace(`${set} ${id}`);
    const memoryIds = new Map<string, string>();
    for (const { id, text, at } of items) {
      memoryIds.set(id, (await workspace.memory.remember({ content: text, at, sessionId: at })).id);
    }
    users.push({ workspace, memoryIds, questions });
  }

  for (const { name, target, retrieve } of measures) {
    const byUser: number[][] = [];
    for (const { workspace, memoryIds, questions } of users) {
      const shares: number[] = [];
      for (const { query, relevant } of questions) {
        const found = new Set<string | undefined>(await retrieve(workspace, query));
        shares.push(relevant.filter((id) => found.has(memoryIds.get(id))).length / relevant.length);
      }
      byUser.push(shares);
    }
    const overall = percent(byUser.flat());
    const each = byUser.map((shares) => percent(shares).toFixed(1)).join(", ");
    console.log(
      `${set}, ${name}: ${overall.toFixed(1)}% of ${byUser.flat().length} questions' evidence (target ${target}%; by user: ${each})`,
    );
    if (!(overall >= target)) process.exitCode = 1;
  }
}
await docs.close();
