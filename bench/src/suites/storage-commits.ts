// What a commit costs on a SQLite file, alone and in a crowd, and how long big jobs hold up the event loop.
import { monitorEventLoopDelay } from "node:perf_hooks";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { createAgentDocs, inMemoryStorage, type Storage, type Workspace } from "@agent-docs/core";
import type { Write } from "@agent-docs/core/adapter";
import { postgresStorage } from "@agent-docs/storage-postgres";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { Scratch } from "../../../test/support/databases.ts";
import { markdownDocument, paragraph, pick, seeded, shortTexts } from "../inputs.ts";
import { measure, report } from "../measure.ts";
import { scratchPostgres } from "../postgres.ts";

const scratch = new Scratch();
const random = seeded(2);
const paragraphs = Array.from({ length: 100 }, () => paragraph(random));

/** Makes a document, and gives the call that replaces one of its paragraphs. */
async function editorOn({ documents }: Workspace, bytes: number): Promise<() => Promise<unknown>> {
  const { id } = await documents.create({ title: "Notes", content: markdownDocument(bytes) });
  const refs = (await documents.nodes(id))
    .filter((node) => node.type === "paragraph")
    .map((node) => String(node.id));
  return () =>
    documents.edit(id, [{ op: "update", ref: pick(random, refs), content: pick(random, paragraphs) }]);
}

async function measureCrowd(): Promise<void> {
  const docs = createAgentDocs({ storage: sqliteStorage(scratch.path()) });
  scratch.defer(() => docs.close());
  const editors = await Promise.all(
    Array.from({ length: 64 }, (_, at) => editorOn(docs.workspace(`user-${at}`), 5000)),
  );
  const makeEdits = (users: number) => (): Promise<unknown> =>
    Promise.all(
      editors.slice(0, users).map(async (edit) => {
        for (let made = 0; made < 256 / users; made++) await edit();
      }),
    );
  const floor = new DatabaseSync(scratch.path());
  scratch.defer(() => floor.close());
  floor.exec(
    "pragma journal_mode = wal; pragma synchronous = full; create table tiny (value); insert into tiny values (0)",
  );
  const touch = floor.prepare("update tiny set value = value + 1");
  const syncRows = (): void => {
    for (let made = 0; made < 256; made++) touch.run();
  };
  const { one, many, rows } = await measure(
    { one: makeEdits(1), many: makeEdits(64), rows: syncRows },
    { seconds: 6 },
  );
  report("Edits a second on SQLite, 5 KB documents", [
    {
      "tiny synced rows": 256_000 / rows,
      "1 user": 256_000 / one,
      "64 users": 256_000 / many,
      "64 ÷ 1": one / many,
    },
  ]);
}

async function longestStall(work: () => Promise<unknown>): Promise<number> {
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  await sleep(5);
  await work();
  await sleep(5);
  delays.disable();
  return delays.max / 1e6;
}

async function measureStalls(name: string, storage: Storage): Promise<Record<string, string | number>> {
  const rows = shortTexts(100_000).map((text, at) => ({
    documentId: `${at}`,
    position: "a0",
    blocks: "[]",
    text: text.repeat(3),
  }));
  const commit = (user: string, kind: "content" | "erasure", write: Write): Promise<unknown> =>
    storage.commit(user, null, { kind, operations: [write] });
  await commit("kept", "content", { op: "put", table: "chunks", rows });
  return {
    storage: name,
    commit: await longestStall(() => commit("erased", "content", { op: "put", table: "chunks", rows })),
    read: await longestStall(() => storage.read("erased", [{ table: "chunks", prefix: [] }])),
    erasure: await longestStall(() =>
      commit("erased", "erasure", { op: "delete", table: "chunks", keys: [[]] }),
    ),
    "close, which scrubs": await longestStall(() => storage.close()),
  };
}

try {
  await measureCrowd();
  const stalls = [
    await measureStalls("In memory", inMemoryStorage()),
    await measureStalls("SQLite", sqliteStorage(scratch.path())),
  ];
  const url = await scratchPostgres(scratch);
  if (url) stalls.push(await measureStalls("Postgres", postgresStorage(scratch.pool(url))));
  report("The longest stall of the event loop in one storage call on 100,000 rows", stalls);
} finally {
  await scratch.close();
}
