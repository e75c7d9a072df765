// What the suites that search memories share: SQLite files in a scratch folder, memories and queries.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  type AgentDocs,
  type AgentDocsOptions,
  createAgentDocs,
  inMemoryStorage,
  type Workspace,
} from "@agent-docs/core";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { seeded, sentence } from "./inputs.ts";

export const scratch = mkdtempSync(join(tmpdir(), "agent-docs-bench-"));
const opened: AgentDocs[] = [];
const random = seeded(99);
const queries = Array.from({ length: 500 }, () => sentence(random, 8));
export const queryAt = (round: number): string => queries[round % queries.length] ?? "";
const memoriesPerSession = 20;

export function open(name: string, options: Partial<AgentDocsOptions> = {}): AgentDocs {
  const docs = createAgentDocs({ storage: sqliteStorage(join(scratch, `${name}.db`)), ...options });
  opened.push(docs);
  return docs;
}

/** Stores the texts as memories by one import, which takes one sync rather than one for each. */
export async function fill(workspace: Workspace, texts: readonly string[]): Promise<Workspace> {
  const pattern = createAgentDocs({ storage: inMemoryStorage() }).workspace("pattern");
  await pattern.memory.remember({ content: "A memory" });
  const data = await pattern.export();
  const documents = texts.flatMap((content, arrival) =>
    data.documents.map((memory) => ({
      ...memory,
      id: `m${arrival}`,
      title: content.length > 60 ? `${content.slice(0, 59).trimEnd()}…` : content,
      sessionId: `s${Math.floor(arrival / memoriesPerSession)}`,
      content,
      arrival,
    })),
  );
  await workspace.import({ ...data, documents });
  return workspace;
}

export async function cleanUp(): Promise<void> {
  await Promise.all(opened.map((docs) => docs.close()));
  rmSync(scratch, { recursive: true });
}
