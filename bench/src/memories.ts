// What the suites that search memories share: SQLite files in a scratch folder, memories, messages and queries.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type AgentDocs, type AgentDocsOptions, createAgentDocs, type Workspace } from "@agent-docs/core";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { seeded, sentence } from "./inputs.ts";

export const scratch = mkdtempSync(join(tmpdir(), "agent-docs-bench-"));
const opened: AgentDocs[] = [];
const random = seeded(99);
const queries = Array.from({ length: 500 }, () => sentence(random, 8));
export const queryAt = (round: number): string => queries[round % queries.length] ?? "";
const textsPerSession = 20;
const memoriesPerCommit = 5000;

export function open(name: string, options: Partial<AgentDocsOptions> = {}): AgentDocs {
  const docs = createAgentDocs({ storage: sqliteStorage(join(scratch, `${name}.db`)), ...options });
  opened.push(docs);
  return docs;
}

/** Stores the texts as memories. */
export async function fill(workspace: Workspace, texts: readonly string[]): Promise<Workspace> {
  const inputs = texts.map((content, index) => ({
    content,
    sessionId: `s${Math.floor(index / textsPerSession)}`,
  }));
  for (let start = 0; start < inputs.length; start += memoriesPerCommit)
    await workspace.memory.rememberAll(inputs.slice(start, start + memoriesPerCommit));
  return workspace;
}

/** Stores the texts as the turns of a user and an assistant. */
export async function fillConversations(workspace: Workspace, texts: readonly string[]): Promise<Workspace> {
  const messages = texts.map((text, index) => ({ role: index % 2 ? "assistant" : "user", text }) as const);
  const appends = [];
  for (let start = 0; start < messages.length; start += textsPerSession)
    appends.push(workspace.conversations.append(`s${start}`, messages.slice(start, start + textsPerSession)));
  await Promise.all(appends);
  return workspace;
}

export async function cleanUp(): Promise<void> {
  await Promise.all(opened.map((docs) => docs.close()));
  rmSync(scratch, { recursive: true });
}
