import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { expect, it } from "vitest";

// Work on the whole block for each of its links would take minutes at this size.
it("lists and mends 20,000 links in one block", async () => {
  const { documents } = createAgentDocs({ storage: inMemoryStorage() }).workspace("u");
  const write = (name) => `${`[[${name}]] ${"and so on ".repeat(5)}`.repeat(20_000)}end`;
  await documents.createAll([
    { id: "target", title: "Old" },
    { id: "source", title: "Source", content: write("Old") },
  ]);
  const [{ ref }] = await documents.nodes("source");
  const { incoming } = await documents.links("target");
  expect(incoming.map((link) => link.ref)).toEqual(Array(20_000).fill(ref));
  const [{ edits }] = await documents.linkEdits("target", { title: "Newer" });
  expect(edits).toMatchObject([{ ref, content: write("Newer") }]);
});
