// What calls cost on a Postgres that is 20 ms away, alone and beside other writers. Only the model is left out.
import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { bindTools, createAgentDocs, type Workspace } from "@agent-docs/core";
import { type PostgresClient, postgresStorage } from "@agent-docs/storage-postgres";
import { Scratch } from "../../../test/support/databases.ts";
import { postgresJs } from "../../../test/support/postgres-drivers.ts";
import { markdownDocument, seeded, sentence, shortTexts } from "../inputs.ts";
import { median, report } from "../measure.ts";
import { scratchPostgres } from "../postgres.ts";
import { delayedPostgres } from "../postgres-delay.ts";
import type { Editing } from "../postgres-editor.ts";
import { timeOf } from "../time-of.ts";

const user = "remote";
const random = seeded(3);

/** Each does what comes before a call, and gives the call, which is timed. Both have an instance of their own. */
type Prepare = (before: Workspace) => Promise<(workspace: Workspace) => Promise<unknown>>;

async function callTool(workspace: Workspace, name: string, input: object): Promise<void> {
  const tool = bindTools(workspace, { approve: () => true, include: [name] }).find(
    (each) => each.name === name,
  );
  const output = await tool?.run(input);
  if (!output?.success) throw new Error(`${name} failed: ${JSON.stringify(output)}`);
}

const turn: Prepare = async () => (workspace) =>
  workspace.memory.turn({ messages: [sentence(random, 8)], sessionId: `${random()}` });

const calls: Record<string, Prepare> = {
  "memory turn": turn,
  "remember tool": async () => (workspace) => callTool(workspace, "remember", { content: sentence(random) }),
  async "search after a memory is written"({ memory }) {
    await memory.remember({ content: sentence(random) });
    return ({ search }) => search(sentence(random, 4));
  },
  async "approved edit"({ documents, search }) {
    const { id } = await documents.create({
      title: "Plan",
      content: `${markdownDocument(5000)}\nShip on Monday.\n`,
    });
    await search("plan");
    const edits = [{ op: "replaceText", find: "Ship on Monday", content: "Ship on Friday" }];
    return (workspace) => callTool(workspace, "editDocument", { docId: id, edits });
  },
};

const newInstance = (client: PostgresClient): Workspace =>
  createAgentDocs({ storage: postgresStorage(client) }).workspace(user);

async function medianTime(rounds: number, time: () => Promise<number>): Promise<number> {
  const times = [];
  for (let round = 0; round < rounds; round++) times.push(await time());
  return median(times);
}

async function startEditor(scratch: Scratch, url: string): Promise<ChildProcess> {
  const editor = fork(join(import.meta.dirname, "../postgres-editor.ts"), [url]);
  const exited = once(editor, "exit");
  scratch.defer(() => editor.kill() && exited);
  await once(editor, "message");
  return editor;
}

async function countEdits(editor: ChildProcess, editing: Editing): Promise<number> {
  editor.send(editing);
  return (await once(editor, "message"))[0];
}

async function measureRemote(scratch: Scratch, nearUrl: string): Promise<void> {
  const url = await delayedPostgres(scratch, nearUrl);
  const [near, far] = [scratch.pool(nearUrl), scratch.pool(url, { idleTimeoutMillis: 0 })];
  const { memory, search } = newInstance(near);
  for (const content of shortTexts(400)) await memory.remember({ content });
  await search("warm");
  await Promise.all([1, 2, 3, 4].map(() => far.query("select 1")));
  const roundTrip = await medianTime(9, () => timeOf(() => far.query("select 1")));
  const timeCall = (prepare: Prepare, client: PostgresClient, rounds: number): Promise<number> =>
    medianTime(rounds, async () => {
      const call = await prepare(newInstance(near));
      // Left open, each round's instance would update the index a second later, in the middle of another round.
      const docs = createAgentDocs({ storage: postgresStorage(client) });
      return timeOf(() => call(docs.workspace(user))).finally(() => docs.close());
    });

  const sql = postgresJs(scratch, url, { max: 1 });
  const rows = [];
  for (const [call, prepare] of Object.entries(calls)) {
    const pg = await timeCall(prepare, far, 9);
    rows.push({ call, pg, "÷ a round trip": pg / roundTrip, "postgres.js": await timeCall(prepare, sql, 9) });
  }
  report(`A new instance with 400 memories; a round trip takes ${roundTrip.toFixed(1)} ms`, rows);

  const editors = await Promise.all(Array.from({ length: 8 }, () => startEditor(scratch, url)));
  const quiet = await timeCall(turn, far, 25);
  const saving = countEdits(editors[0] as ChildProcess, {
    user,
    seconds: 2 + (quiet * 50) / 1000,
    everyMs: 100,
  });
  const busy = await timeCall(turn, far, 25);
  await saving;
  report("A memory turn beside a process that saves every 100 ms", [
    { quiet, busy, "busy ÷ quiet": busy / quiet },
  ]);

  const seconds = 4;
  const rate = async (userAt: (at: number) => string): Promise<number> => {
    const counts = await Promise.all(
      editors.map((editor, at) => countEdits(editor, { user: userAt(at), seconds, everyMs: 0 })),
    );
    return counts.reduce((sum, count) => sum + count) / seconds;
  };
  const [apart, together] = [await rate((at) => `apart-${at}`), await rate(() => "together")];
  report("Edits a second from eight processes, each on a document of its own", [
    { "eight workspaces": apart, "one workspace": together, "one ÷ eight": together / apart },
  ]);
}

const scratch = new Scratch();
try {
  const url = await scratchPostgres(scratch);
  if (url) await measureRemote(scratch, url);
} finally {
  await scratch.close();
}
