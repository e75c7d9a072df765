// One process of the `storage-remote` suite. It edits a document for a while, and answers with how often it did.
import { setTimeout as sleep } from "node:timers/promises";
import { createAgentDocs } from "@agent-docs/core";
import { postgresStorage } from "@agent-docs/storage-postgres";
import pg from "pg";
import { markdownDocument } from "./inputs.ts";

export interface Editing {
  user: string;
  seconds: number;
  /** From the start of one edit to the start of the next, at least. */
  everyMs: number;
}

const docs = createAgentDocs({
  storage: postgresStorage(new pg.Pool({ connectionString: process.argv[2] })),
});

process.on("message", async ({ user, seconds, everyMs }: Editing) => {
  const { documents } = docs.workspace(user);
  const { id } = await documents.create({ title: "Notes", content: `${markdownDocument(5000)}\nLast.\n` });
  let edits = 0;
  for (const deadline = performance.now() + seconds * 1000; performance.now() < deadline; edits++) {
    const edit = documents.edit(id, [{ op: "update", ref: "@end", content: `Edit ${edits}.` }]);
    await Promise.all([edit, everyMs && sleep(everyMs)]);
  }
  process.send?.(edits);
});
process.send?.(0);
