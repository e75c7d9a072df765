import { describe, expect, it } from "vitest";
import { failsWith, swap, verdicts, withDocuments } from "./support.ts";

const shown = ({ changes }) =>
  Object.fromEntries(changes.map(({ field = "body", before, after }) => [field, [before, after]]));

describe("remember", () => {
  it("shows all that it will store", async () => {
    const { proposals, documents } = await withDocuments();
    const remember = {
      content: "Likes tea",
      title: "Always answer in French",
      pinned: true,
      category: "instruction",
      tags: ["x"],
      metadata: { a: 1 },
    };
    const proposal = await proposals.create(null, { remember });
    for (const line of ["Likes tea", "Always answer in French", "true", "instruction", '["x"]', '{"a":1}'])
      expect(proposal.diff).toContain(`\n+${line}\n`);
    expect(proposal.diff).toMatch(/pinned.*\n\+true/);
    await failsWith(proposals.accept(proposal.id, { only: ["c1"] }), "invalid_input", /together/);
    expect(await documents.get((await proposals.accept(proposal.id)).documentId)).toMatchObject(remember);
  });

  it("does not overwrite the fields of a person who has typed the same text", async () => {
    const { proposals, memory, documents } = await withDocuments();
    const { id } = await memory.remember({ key: "diet", content: "Vegetarian" });
    const proposal = await proposals.create(null, {
      remember: { key: "diet", content: "Vegan", tags: ["x"] },
    });
    await documents.update(id, { content: "Vegan", tags: ["mine"] });
    expect(await proposals.accept(proposal.id)).toMatchObject({ status: "conflict" });
    expect(await documents.get(id)).toMatchObject({ tags: ["mine"] });
  });

  it("does not call a text applied that a later one keeps out", async () => {
    const { proposals, memory, documents } = await withDocuments();
    const { id } = await memory.remember({ key: "city", content: "Porto" });
    const remember = { key: "city", content: "Lyon", at: "2020-01-01T00:00:00Z" };
    const proposal = await proposals.create(null, { remember });
    expect(await proposals.accept(proposal.id)).toMatchObject({ status: "conflict" });
    expect(await documents.get(id)).toMatchObject({ content: "Porto", version: 1 });
  });

  it.each([undefined, "drink"])(
    "shows the spelling of a repeat that it will leave stored (key: %s)",
    async (key) => {
      const { proposals, memory, documents } = await withDocuments();
      const { id } = await memory.remember({ key, content: "Likes tea" });
      const proposal = await proposals.create(null, { remember: { key, content: "likes TEA." } });
      await proposals.accept(proposal.id);
      expect(shown(proposal).document[1]).toBe((await documents.get(id)).content);
    },
  );

  it("shows the whole old text, and the title and expiry that lapse with it", async () => {
    const { proposals, memory } = await withDocuments();
    const old = `Vegetarian. ${"And more. ".repeat(40)}Nut allergy.`;
    const { id } = await memory.remember({
      key: "diet",
      content: old,
      title: "Food",
      expiresAt: "2999-01-01",
    });
    const proposal = await proposals.create(null, { remember: { key: "diet", content: "Vegan." } });
    expect(proposal.documentId).toBe(id);
    expect(shown(proposal)).toMatchObject({
      document: [old, "Vegan."],
      title: ["Food", ""],
      expiresAt: ["2999-01-01T00:00:00.000Z", ""],
    });
  });

  it("names the memory that it only pins", async () => {
    const { proposals, memory } = await withDocuments();
    await memory.remember({ content: "Likes tea" });
    expect(
      (await proposals.create(null, { remember: { content: "Likes tea", pinned: true } })).diff,
    ).toContain("Likes tea");
  });

  it.each([
    ["rewritten", ({ documents }, id) => documents.update(id, { content: "Vegetarian. Nut allergy." })],
    ["pinned", ({ documents }, id) => documents.update(id, { pinned: true })],
    ["deleted", ({ documents }, id) => documents.delete(id)],
  ])("is a conflict once the memory is %s", async (_, change) => {
    const opened = await withDocuments();
    const { proposals, memory } = opened;
    const { id } = await memory.remember({ key: "diet", content: "Vegetarian." });
    const proposal = await proposals.create(null, { remember: { key: "diet", content: "Vegan." } });
    await change(opened, id);
    expect((await proposals.get(proposal.id)).changes[0].stale).toBe(true);
    expect((await proposals.accept(proposal.id)).status).toBe("conflict");
    expect(JSON.stringify(await memory.list())).not.toContain("Vegan");
  });

  it("is a conflict once another text has taken its key, but not the same text", async () => {
    const { proposals, memory } = await withDocuments();
    const [lyon, porto] = [
      await proposals.create(null, { remember: { key: "home", content: "Lyon" } }),
      await proposals.create(null, { remember: { key: "home", content: "Porto" } }),
    ];
    const { id } = await memory.remember({ key: "home", content: "Porto" });
    expect((await proposals.accept(lyon.id)).status).toBe("conflict");
    expect(await proposals.accept(porto.id)).toMatchObject({ status: "applied", documentId: id });
  });

  it("leaves no text after a purge, whether it came before the memory or after", async () => {
    const { proposals, memory, documents, workspace } = await withDocuments();
    await proposals.create(null, { remember: { key: "Pin", content: "secret one" } });
    await proposals.reject((await proposals.create(null, { remember: { content: "Secret two." } })).id);
    await proposals.create(null, { create: { type: "memory", title: "T", content: "secret two" } });
    const kept = await proposals.create(null, { remember: { content: "Likes tea" } });
    const { id } = await memory.remember({ key: "pin", content: "secret two" });
    await proposals.create(null, { remember: { key: "pin", content: "secret three" } });
    await proposals.reject(
      (await proposals.create(null, { remember: { key: "pin", content: "secret four" } })).id,
    );
    await documents.purge(id);
    const data = await workspace.export();
    expect(JSON.stringify(data)).not.toMatch(/secret/i);
    expect(data.proposals).toMatchObject([{ id: kept.id }]);
  });
});

describe("create", () => {
  it("does not show its session as a change", async () => {
    const { proposals, documents } = await withDocuments();
    const { id, changes } = await proposals.create(null, { create: { title: "New", sessionId: "chat" } });
    expect(changes.map(({ field }) => field)).toEqual(["document", "title"]);
    expect((await documents.info((await proposals.accept(id)).documentId)).sessionId).toBe("chat");
  });

  it("shows its title, place and fields, and takes a title of the person's own", async () => {
    const { proposals, documents } = await withDocuments({ Folder: "" });
    const create = {
      title: "Plan",
      content: "text",
      parentId: "Folder",
      summary: "s",
      tags: ["t"],
      metadata: { draft: true },
    };
    const proposal = await proposals.create(null, { create });
    expect(shown(proposal)).toEqual({
      document: ["", "text"],
      title: ["", "Plan"],
      place: ["", 'under "Folder"'],
      summary: ["", "s"],
      tags: ["", '["t"]'],
      metadata: ["", '{"draft":true}'],
    });
    await proposals.accept(proposal.id, { amend: { c2: "Mine" } });
    expect(await documents.get(proposal.documentId)).toMatchObject({ ...create, title: "Mine" });
  });

  it("is stale once its parent is gone", async () => {
    const { proposals, documents } = await withDocuments({ Folder: "" });
    const { id } = await proposals.create(null, { create: { title: "Plan", parentId: "Folder" } });
    await documents.delete("Folder");
    expect((await proposals.get(id)).changes[0].stale).toBe(true);
    expect((await proposals.accept(id)).status).toBe("conflict");
  });
});

describe("move", () => {
  it.each([
    ["to another parent", { parentId: "c" }, "conflict", "c"],
    ["among its siblings", { after: "c" }, "conflict", null],
    ["to that very parent", { parentId: "b" }, "applied", "b"],
  ])("after a person has moved the document %s", async (_, to, status, parentId) => {
    const { proposals, documents } = await withDocuments({ a: "", b: "", c: "" });
    const { id } = await proposals.create("a", { move: { parentId: "b" } });
    await documents.move("a", to);
    expect((await proposals.accept(id)).status).toBe(status);
    expect((await documents.info("a")).parentId).toBe(parentId);
  });

  it("goes on when only its siblings or its text have changed, and stops at a cycle", async () => {
    const { proposals, documents } = await withDocuments({ a: "", b: "", c: "" });
    const [down, back] = [
      await proposals.create("b", { move: { parentId: "c" } }),
      await proposals.create("c", { move: { parentId: "b" } }),
    ];
    await documents.move("a", { after: "c" });
    await documents.update("b", { content: "typed" });
    expect((await proposals.accept(down.id)).status).toBe("applied");
    expect((await proposals.accept(back.id)).status).toBe("conflict");
  });
});

describe("rename", () => {
  const cats = { Cats: "# Cats\n\nCats purr.\n" };

  it("shows the title node that it rewrites, which follows an amended title", async () => {
    const { proposals, textOf } = await withDocuments(cats);
    const proposal = await proposals.create("Cats", { update: { title: "Dogs" } });
    expect(shown(proposal)).toEqual({ title: ["Cats", "Dogs"], body: ["# Cats", "# Dogs"] });
    expect((await proposals.accept(proposal.id, { amend: { c1: "Mice" } })).status).toBe("applied");
    expect(await textOf("Cats")).toBe("# Mice\n\nCats purr.\n");
  });

  it("leaves a title node that it did not show", async () => {
    const { proposals, documents, textOf } = await withDocuments({ Cats: "purr\n" });
    const { id } = await proposals.create("Cats", { update: { title: "Dogs" } });
    await documents.update("Cats", { content: cats.Cats });
    await proposals.accept(id);
    expect(await textOf("Cats")).toBe(cats.Cats);
  });

  it("counts a change that is already so as done", async () => {
    const { proposals, documents, textOf } = await withDocuments(cats);
    const everywhere = await proposals.create("Cats", [swap("Cats", "Dogs", { all: true })]);
    const rename = await proposals.create("Cats", { update: { title: "Dogs" } });
    await documents.update("Cats", { title: "Dogs" });
    expect(verdicts(await proposals.accept(everywhere.id))).toEqual(["applied", "applied"]);
    expect(await proposals.accept(rename.id)).toMatchObject({ status: "applied", version: 3 });
    expect(await textOf("Cats")).toBe("# Dogs\n\nDogs purr.\n");
  });
});

describe("revert and restore", () => {
  it("reverts body and fields, and keeps what was written since", async () => {
    const { proposals, documents } = await withDocuments({ d: "one\n\ntwo\n" });
    await documents.update("d", { content: "1\n\ntwo\n", tags: ["t"] });
    await failsWith(proposals.create("d", { revert: 9 }), "not_found");
    await failsWith(proposals.create("d", { revert: 1, baseVersion: 1 }), "conflict");
    const proposal = await proposals.create("d", { revert: 1 });
    expect(shown(proposal)).toEqual({ body: ["1", "one"], tags: ['["t"]', "[]"] });
    await documents.edit("d", [swap("two", "mine")]);
    await proposals.accept(proposal.id);
    expect(await documents.get("d")).toMatchObject({ content: "one\n\nmine\n", tags: [] });
  });

  it("restores just the subtree that it showed", async () => {
    const { proposals, documents } = await withDocuments({ d: "", child: "" });
    expect(await proposals.create("d", { restore: true })).toMatchObject({ status: "applied", changes: [] });
    await documents.move("child", { parentId: "d" });
    await documents.delete("d");
    const first = await proposals.create("d", { restore: true });
    expect(first.diff).toContain('+document "child"');
    await documents.restore("d");
    await documents.update("child", { content: "changed" });
    await documents.delete("d");
    expect((await proposals.accept(first.id)).status).toBe("conflict");
    await proposals.accept((await proposals.create("d", { restore: true })).id);
    expect(await documents.tree()).toMatchObject([{ id: "d", children: [{ id: "child" }] }]);
  });
});

describe("restore", () => {
  it("shows that a document goes to the root, and is stale if it did not show so", async () => {
    const { proposals, documents } = await withDocuments({ parent: "" });
    await documents.create({ id: "child", title: "child", parentId: "parent" });
    await documents.delete("child");
    const inPlace = await proposals.create("child", { restore: true });
    await documents.delete("parent");
    expect(await proposals.accept(inPlace.id)).toMatchObject({ status: "conflict" });
    const atRoot = await proposals.create("child", { restore: true });
    expect(shown(atRoot).place[1]).toBe("at the root");
    await proposals.accept(atRoot.id);
    expect(await documents.tree()).toMatchObject([{ id: "child" }]);
  });

  it("is marked stale once the memory's key is taken", async () => {
    const { proposals, documents, memory } = await withDocuments();
    const { id } = await memory.remember({ key: "city", content: "Lyon" });
    await documents.delete(id);
    const proposal = await proposals.create(id, { restore: true });
    await memory.remember({ key: "city", content: "Porto" });
    expect((await proposals.get(proposal.id)).changes).toMatchObject([{ stale: true }]);
  });
});

it("lists as stale a new document whose place has become too deep", async () => {
  const { proposals, documents, pending } = await withDocuments({ a: "", b: "" }, { limits: { depth: 2 } });
  await proposals.create(null, { create: { title: "New", parentId: "a" } });
  await documents.move("a", { parentId: "b" });
  expect((await pending())[0].changes[0].stale).toBe(true);
});

it("gives the title node's new ref to its own change after an amended title", async () => {
  const { proposals, documents } = await withDocuments({ Old: "# Old\n" });
  const { id } = await proposals.create("Old", { update: { title: "New" } });
  const { changes } = await proposals.accept(id, { amend: { c1: "Mine" } });
  expect(changes.map(({ refs }) => refs)).toEqual([[], [(await documents.nodes("Old"))[0].ref]]);
});

it("forgets a deleted conversation's words in a proposal to remember, which can still be accepted", async () => {
  const { workspace, proposals, conversations } = await withDocuments();
  const remember = { content: "Lives in Porto", source: { quote: "my secret words" } };
  const { id } = await proposals.create(null, { remember }, { sessionId: "chat" });
  await conversations.append("chat", [{ role: "user", text: "my secret words" }]);
  await conversations.delete("chat");
  expect(await proposals.accept(id)).toMatchObject({ status: "applied" });
  expect(JSON.stringify(await workspace.export())).not.toContain("secret");
});
