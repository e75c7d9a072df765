import { createAgentDocs } from "@agent-docs/core";
import { expect, it, onTestFinished } from "vitest";
import { Scratch } from "../../../../test/support/databases.ts";
import { allStorages } from "../../../../test/support/storages.ts";
import { append, paragraphs } from "./support.ts";

it("carries large, grouped and scoped proposals from each storage to the next, and decides them there", async () => {
  const scratch = new Scratch();
  onTestFinished(() => scratch.close());
  const instances = Object.values(await allStorages(scratch)).map((storage) => createAgentDocs({ storage }));
  const long = paragraphs(200);
  for (const [index, docs] of instances.entries()) {
    const from = docs.workspace("ada", { scope: "kim" });
    const to = instances[(index + 1) % instances.length].workspace("bo", { scope: "kim" });
    for (const id of ["a", "b"]) await from.documents.create({ id, title: id, content: `${id}\n` });
    const group = await from.proposals.create(null, {
      together: ["a", "b"].map((id) => ({ id, what: [append(long)] })),
    });
    await from.proposals.create(null, { remember: { key: "k", content: "secret" } });
    const { id: memoryId } = await from.memory.remember({ key: "k", content: "other" });

    await to.importRecords(from.exportRecords());
    expect(await to.proposals.list()).toEqual(await from.proposals.list());
    expect((await to.proposals.list({ documentId: "b", status: "pending" })).items).toMatchObject([
      { id: group.id },
    ]);
    await to.proposals.accept(group.id);
    expect((await to.documents.get("b")).content).toBe(`b\n\n${long}`);
    await to.documents.purge(memoryId);
    expect(await to.proposals.prune({ before: "2999-01-01" })).toEqual({ pruned: 1 });
    expect((await to.proposals.list()).total).toBe(0);
  }
});
