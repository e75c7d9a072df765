// One app process of the `postgres-load` suite. It does the job in each message, and answers with the result.
import { setTimeout as sleep } from "node:timers/promises";
import { createAgentDocs, type Workspace } from "@agent-docs/core";
import { postgresStorage } from "@agent-docs/storage-postgres";
import pg from "pg";
import { markdownDocument, paragraph, pick, seeded, sentence } from "./inputs.ts";

export type Job =
  | { job: "fill"; users: string[] }
  | { job: "load"; users: string[]; clients: number; seconds: number }
  | { job: "check"; users: string[] };

export interface Sample {
  call: string;
  milliseconds: number;
  failed: boolean;
}

const pool = new pg.Pool({ connectionString: process.argv[2] });
const docs = createAgentDocs({ storage: postgresStorage(pool) });
const random = seeded(Number(process.argv[3]));

const calls: Record<string, (workspace: Workspace) => Promise<unknown>> = {
  edit: ({ documents }) =>
    documents.edit("notes", [{ op: "update", ref: "@end", content: `${paragraph(random)} ${random()}` }]),
  remember: ({ memory }) => memory.remember({ content: sentence(random) }),
  read: ({ documents }) => documents.get("notes"),
  list: ({ documents }) => documents.list(),
  search: ({ search }) => search(sentence(random, 6)),
  context: ({ memory }) => memory.context({ query: sentence(random, 6) }),
};

/** Gives each user a 5 KB document and ten memories, indexed. */
async function fill(users: string[]): Promise<void> {
  const fillOne = async (user: string, seed: number): Promise<void> => {
    const { documents, memory, search } = docs.workspace(user);
    await documents.create({
      id: "notes",
      title: "Notes",
      content: `${markdownDocument(5000, seed)}\nLast.\n`,
    });
    await memory.rememberAll(Array.from({ length: 10 }, () => ({ content: sentence(random) })));
    await search("notes");
  };
  await Promise.all(users.map(fillOne));
  // The indexes catch up a second after each search, and that is not to be timed.
  do await sleep(2000);
  while (pool.idleCount < pool.totalCount);
}

/** Each client makes one random call for a random user after another, with no pause. */
async function load(users: string[], clients: number, seconds: number): Promise<Sample[]> {
  const samples: Sample[] = [];
  const deadline = performance.now() + seconds * 1000;
  const client = async (): Promise<void> => {
    for (let start = performance.now(); start < deadline; start = performance.now()) {
      const [call, run] = pick(random, Object.entries(calls));
      const failed = await run(docs.workspace(pick(random, users))).then(
        () => false,
        () => true,
      );
      samples.push({ call, milliseconds: performance.now() - start, failed });
    }
  };
  await Promise.all(Array.from({ length: clients }, client));
  return samples;
}

async function storedEdits(users: string[]): Promise<number> {
  const notes = await Promise.all(users.map((user) => docs.workspace(user).documents.info("notes")));
  return notes.reduce((sum, { version }) => sum + version - 1, 0);
}

function perform(message: Job): Promise<unknown> {
  if (message.job === "load") return load(message.users, message.clients, message.seconds);
  return (message.job === "fill" ? fill : storedEdits)(message.users);
}

process.on("message", async (message: Job) => process.send?.({ result: await perform(message) }));
