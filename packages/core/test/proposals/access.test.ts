import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { expect, it } from "vitest";
import { append, failsWith, withDocuments } from "./support.ts";

async function expectHidden({ proposals }, { id, documentId }) {
  for (const call of ["get", "accept", "reject", "withdraw"])
    await failsWith(proposals[call](id), "not_found");
  for (const filter of [
    {},
    { status: "pending" },
    { documentId },
    { sessionId: "chat" },
    { toolCallId: "call" },
  ]) {
    const { items, total } = await proposals.list(filter);
    expect(items.map((item) => item.id)).not.toContain(id);
    expect(total).toBe(items.length);
  }
}

const origin = { sessionId: "chat", toolCallId: "call" };

it("shows a memory's proposal only in its scope, and applies it there", async () => {
  const { docs, workspace } = await withDocuments({ d: "" });
  const [kim, lee, both] = ["kim", "lee", ["team", "kim"]].map((scope) => docs.workspace("ada", { scope }));
  const request = { remember: { key: "diet", content: "Vegan" } };
  const { id } = await kim.memory.remember({ content: "private" });
  const hidden = [
    await kim.proposals.create(null, request, origin),
    await kim.proposals.create(id, { delete: true }, origin),
  ];
  const lees = await lee.proposals.create(null, request, origin);
  const shared = await kim.proposals.create("d", [append("x")]);
  for (const proposal of hidden) for (const other of [lee, workspace]) await expectHidden(other, proposal);
  await failsWith(lee.proposals.create("d", [append("y")], { replaces: hidden[0].id }), "not_found");
  expect(await lee.proposals.list()).toMatchObject({ total: 2, items: [{ id: shared.id }, { id: lees.id }] });
  expect(JSON.stringify(await lee.export())).not.toContain("private");

  const { documentId } = await both.proposals.accept(hidden[0].id);
  expect(await kim.documents.get(documentId)).toMatchObject({ scope: "kim", content: "Vegan" });
  expect((await lee.proposals.get(lees.id)).status).toBe("pending");
  expect(await lee.proposals.prune({ before: "2999-01-01" })).toEqual({ pruned: 0 });
  await docs.eraseUser("ada", { scope: "lee" });
  expect((await workspace.export()).proposals.map((each) => each.id)).not.toContain(lees.id);
});

it("hides whatever reaches outside a subtree, in calls and in exports", async () => {
  const { docs, documents, proposals, as } = await withDocuments({
    top: "",
    Outside: "",
    folder: "",
    inside: "",
  });
  await documents.move("folder", { parentId: "top" });
  await documents.move("inside", { parentId: "folder" });
  const bot = docs.workspace("ada", { under: "folder" });
  const hidden = [
    await proposals.create("Outside", [append("x")], origin),
    await proposals.create("inside", { move: { parentId: "Outside" } }, origin),
    await proposals.create("Outside", { move: { parentId: "folder" } }, origin),
    await proposals.create("top", { delete: true }, origin),
    await proposals.create(null, { create: { title: "Outside too" } }, origin),
    await proposals.create(
      null,
      { together: ["inside", "Outside"].map((id) => ({ id, what: [append("long ".repeat(9000))] })) },
      origin,
    ),
  ];
  for (const proposal of hidden) await expectHidden(bot, proposal);
  await failsWith(bot.proposals.create("Outside", [append("x")]), "not_found");
  await failsWith(bot.proposals.read("Outside"), "not_found");

  const made = await bot.proposals.create(null, { create: { title: "New" } });
  expect(await bot.proposals.list()).toMatchObject({ total: 1, items: [{ id: made.id }] });
  const data = await bot.export();
  expect(JSON.stringify(data)).not.toMatch(/Outside|"top"/);
  await as("bo").import(data);
  expect(await as("bo").documents.tree()).toMatchObject([{ id: "folder", children: [{ id: "inside" }] }]);
  await failsWith(bot.import(data), "forbidden");
  await proposals.accept(made.id);
  expect((await documents.info(made.documentId)).parentId).toBe("folder");
});

it("lets a suggester take back only its own, and decide nothing", async () => {
  const { docs, proposals } = await withDocuments({ d: "one\n" });
  const sam = docs.workspace("ada", { actor: "sam", role: "suggester", scope: "sam" }).proposals;
  const [own, others] = [
    await sam.create("d", [append("a"), append("b")]),
    await proposals.create("d", [append("c")]),
  ];
  await failsWith(sam.accept(own.id, { only: ["c1"], rest: "pending" }), "forbidden");
  await failsWith(sam.reject(own.id, { only: ["c1"] }), "forbidden");
  await failsWith(sam.apply("d", [append("a")]), "forbidden");
  await failsWith(sam.withdraw(others.id), "forbidden");
  await failsWith(sam.create("d", [append("d")], { replaces: others.id }), "forbidden");
  expect((await sam.withdraw(own.id)).status).toBe("withdrawn");
});

it("lists for a subtree's handle a proposal to delete its top, and does not let it accept that", async () => {
  const { docs, proposals } = await withDocuments({ top: "" });
  const { id } = await proposals.create("top", { delete: true });
  const bot = docs.workspace("ada", { under: "top" }).proposals;
  expect((await bot.list()).items).toMatchObject([{ id, status: "pending" }]);
  await failsWith(bot.accept(id), "forbidden");
  await failsWith(bot.create("top", { delete: true }), "forbidden");
  expect(await proposals.accept(id)).toMatchObject({ status: "applied" });
});

it("lets a reader with a scope show previews only on its own memories", async () => {
  const { docs } = await withDocuments({ d: "" });
  const { proposals, memory } = docs.workspace("ada", { role: "reader", scope: "kim" });
  const preview = { toolCallId: "call", edits: [append("Text")], done: false };
  await failsWith(proposals.preview({ ...preview, documentId: "d" }), "forbidden");
  await proposals.preview({ ...preview, documentId: (await memory.remember({ content: "Own" })).id });
});

it("keeps a proposed quote when the accepter has deleted a conversation of its own with that id", async () => {
  const docs = createAgentDocs({ storage: inMemoryStorage() });
  const [team, ann] = [docs.workspace("u"), docs.workspace("u", { scope: "ann" })];
  await ann.conversations.append("s", [{ role: "user", text: "Hello" }]);
  await ann.conversations.delete("s");
  const remember = { content: "Closes at six", sessionId: "s", source: { quote: "We close at six" } };
  await ann.proposals.accept((await team.proposals.create(null, { remember })).id);
  expect((await team.memory.list()).items[0].source.quote).toBe("We close at six");
});
