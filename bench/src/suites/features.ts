// Each call of teams, links, conversations and review, in a small and a large workspace: through the API and over HTTP
// on SQLite, and on a Postgres that is 20 ms away.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type AgentDocs, createAgentDocs, type Workspace, type WorkspaceOptions } from "@agent-docs/core";
import { createClient, createHandler } from "@agent-docs/http";
import { postgresStorage } from "@agent-docs/storage-postgres";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { getRequestListener } from "@hono/node-server";
import { Scratch } from "../../../test/support/databases.ts";
import { seeded, sentence, shortTexts } from "../inputs.ts";
import { measure, report } from "../measure.ts";
import { scratchPostgres } from "../postgres.ts";
import { delayedPostgres } from "../postgres-delay.ts";

const [small, large] = [200, 20_000];
const notesPerFolder = 100;
const random = seeded(5);
const member = { scope: "member" };
const bot = { under: "folder-0", role: "reader" } as const;

/** Folders of notes that each link to the next, and as many memories and messages as there are notes. */
async function fill(docs: AgentDocs, size: number): Promise<void> {
  const { documents, memory, conversations, search } = docs.workspace(`${size}`, member);
  const texts = shortTexts(size);
  for (let start = 0; start < size; start += notesPerFolder) {
    const parentId = `folder-${start}`;
    const own = texts.slice(start, start + notesPerFolder);
    const notes = own.map((text, index) => {
      const number = start + index;
      return {
        id: `note-${number}`,
        parentId,
        title: `Note ${number}`,
        tags: [parentId, "note"],
        content: `${text}\n\nSee [[Note ${number + 1}]].\n`,
      };
    });
    await documents.createAll([{ id: parentId, title: parentId }, ...notes]);
    await memory.rememberAll(own.map((content) => ({ content })));
    await conversations.append(
      `chat-${start}`,
      own.map((text, index) => ({ role: index % 2 ? "assistant" : "user", text })),
    );
  }
  await Promise.all([search("note"), search("note", { type: "conversation" }), documents.links("note-1")]);
}

const calls: Record<string, [WorkspaceOptions, (workspace: Workspace) => Promise<unknown>]> = {
  "documents.links": [member, (w) => w.documents.links("note-50")],
  "documents.linkEdits": [member, (w) => w.documents.linkEdits("note-50", { title: "Other" })],
  "documents.list": [member, (w) => w.documents.list({ type: "document" })],
  "documents.list, by a rare tag": [member, (w) => w.documents.list({ tag: "folder-0" })],
  "documents.list, by a tag that all have": [member, (w) => w.documents.list({ tag: "note" })],
  "documents.tree of one folder": [member, (w) => w.documents.tree({ parentId: "folder-0" })],
  "documents.tree, whole": [member, (w) => w.documents.tree()],
  "activity.list": [member, (w) => w.activity.list()],
  "activity.list of a document": [member, (w) => w.activity.list({ documentId: "note-50" })],
  "documents.get, in a subtree": [bot, (w) => w.documents.get("note-50")],
  "documents.list, in a subtree": [bot, (w) => w.documents.list()],
  "activity.list, in a subtree": [bot, (w) => w.activity.list()],
  "search, in a subtree": [bot, (w) => w.search(sentence(random, 4))],
  "search of conversations": [member, (w) => w.search(sentence(random, 4), { type: "conversation" })],
  "memory.list": [member, (w) => w.memory.list()],
  "conversations.list": [member, (w) => w.conversations.list()],
  "conversations.get": [member, (w) => w.conversations.get("chat-0", { limit: 20 })],
  "conversations.append": [
    member,
    (w) => w.conversations.append("chat-new", [{ role: "user", text: sentence(random) }]),
  ],
  "Propose, revise and accept": [
    member,
    async ({ proposals }) => {
      const edit = (): Parameters<typeof proposals.create>[1] => [
        { op: "update", ref: 1, content: sentence(random) },
      ];
      const first = await proposals.create("note-7", edit());
      await proposals.accept((await proposals.create("note-7", edit(), { replaces: first.id })).id, {
        rest: "pending",
      });
    },
  ],
};

const scratch = new Scratch();
try {
  const local = createAgentDocs({ storage: sqliteStorage(scratch.path()) });
  scratch.defer(() => local.close());
  for (const size of [small, large]) await fill(local, size);

  let options: WorkspaceOptions = {};
  const handler = createHandler(local, { authenticate: () => ({ userId: `${large}`, ...options }) });
  const server = createServer(getRequestListener(handler)).listen(0, "127.0.0.1");
  await once(server, "listening");
  scratch.defer(() => server.close().closeAllConnections());
  const client = createClient({
    baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/api/agent-documents`,
  });

  const url = await scratchPostgres(scratch);
  if (url) await fill(createAgentDocs({ storage: postgresStorage(scratch.pool(url)) }), small);
  const remote =
    url && createAgentDocs({ storage: postgresStorage(scratch.pool(await delayedPostgres(scratch, url))) });

  const rows: Record<string, string | number>[] = [];
  for (const [name, [limits, call]] of Object.entries(calls)) {
    options = limits;
    const times = await measure(
      {
        "200 notes": () => call(local.workspace(`${small}`, limits)),
        "20,000 notes": () => call(local.workspace(`${large}`, limits)),
        "20,000, over HTTP": () => call(client),
      },
      { rounds: 50, seconds: 0.5 },
    );
    const far =
      remote &&
      (await measure(
        { "200, 20 ms away": () => call(remote.workspace(`${small}`, limits)) },
        { rounds: 3, warmup: 1 },
      ));
    rows.push({ call: name, ...times, ...far });
  }
  report("Calls by the size of the workspace", rows);
} finally {
  await scratch.close();
}
