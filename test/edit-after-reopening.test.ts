import { createAgentDocs } from "@agent-docs/core";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { expect, it, onTestFinished } from "vitest";
import { Scratch } from "./support/databases.ts";

it("updates through a ref that was read before the storage was closed, and keeps the id", async () => {
  const scratch = new Scratch();
  onTestFinished(() => scratch.close());
  const path = scratch.path();
  const first = createAgentDocs({ storage: sqliteStorage(path) });
  const { id } = await first.workspace("ada").documents.create({ title: "Plan", content: "A\n\n- Room 4\n" });
  const item = (await first.workspace("ada").documents.nodes(id))[1]?.children?.[0];
  await first.close();

  const second = createAgentDocs({ storage: sqliteStorage(path) });
  const { documents } = second.workspace("ada");
  await documents.edit(id, [{ op: "update", ref: item?.ref ?? "", content: "Room 9" }], { agent: true });
  expect((await documents.nodes(id))[1]?.children).toMatchObject([{ id: item?.id, markdown: "- Room 9" }]);
  await second.close();
});
