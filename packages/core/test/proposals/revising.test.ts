import { expect, it } from "vitest";
import { append, failsWith, paragraphs, swap, withDocuments } from "./support.ts";

async function withAgent(content: string) {
  const opened = await withDocuments({ d: content, other: "other\n" });
  const { proposals, pending, textOf } = opened;
  let steps = 0;
  return {
    ...opened,
    send: (what, options = {}) =>
      proposals.create("d", what, {
        agent: true,
        sessionId: "chat",
        revise: true,
        step: `s${steps++}`,
        ...options,
      }),
    read: (input = {}) => proposals.read("d", { sessionId: "chat", ...input }),
    async acceptAll() {
      for (const { id } of await pending()) expect((await proposals.accept(id)).status).toBe("applied");
      return textOf("d");
    },
  };
}

it("withdraws what it replaces, so that only the second text lands", async () => {
  const { send, proposals, acceptAll } = await withAgent("start\n");
  const long = await send([append("A long, long text")]);
  const short = await send([append("Short")], { replaces: long.id });
  expect(short.replaces).toEqual([long.id]);
  expect((await send([append("Short")], { replaces: long.id })).id).toBe(short.id);
  expect(await proposals.get(long.id)).toMatchObject({ status: "withdrawn", replacedBy: short.id });
  await expect(proposals.accept(long.id)).rejects.toMatchObject({
    code: "already_decided",
    details: { replacedBy: short.id },
  });
  expect(await acceptAll()).toBe("start\n\nShort\n");
  await failsWith(send([append("Shorter")], { replaces: short.id }), "already_decided", /applied/);
});

it("shows a session its own pending text, and nobody else", async () => {
  const { send, read, proposals, docs, documents } = await withAgent("one\n\ntwo\n\nthree\n");
  const { id } = await send([swap("one", "1"), swap("two", ""), append("four")]);
  const { nodes, pending } = await read();
  expect(nodes.map((node) => node.markdown)).toEqual(["1", "three", "four"]);
  expect(pending).toMatchObject([
    { proposalId: id, changeId: "c1", refs: [nodes[0].ref] },
    { changeId: "c2", before: "two", refs: [] },
    { changeId: "c3", refs: [nodes[2].ref] },
  ]);
  const stored = { ...(await documents.read("d")), pending: [] };
  expect(await proposals.read("d", { sessionId: "another" })).toEqual(stored);
  expect(await docs.workspace("ada", { actor: "bo" }).proposals.read("d", { sessionId: "chat" })).toEqual(
    stored,
  );
});

it("changes a word of pending text, and keeps the other changes with their reasons", async () => {
  const { send, pending, acceptAll } = await withAgent("one\n\nmiddle\n");
  const first = await send([swap("one", "1", { why: "A digit" }), append("Meet on Monday")], {
    summary: "Plan",
  });
  const second = await send([swap("Monday", "Friday", { why: "Moved" })]);
  expect(await pending()).toMatchObject([{ id: second.id, replaces: [first.id], summary: "Plan" }]);
  expect(second.changes).toMatchObject([
    { after: "1", why: "A digit" },
    { before: "", after: "Meet on Friday", why: "Moved" },
  ]);
  expect(await acceptAll()).toBe("1\n\nmiddle\n\nMeet on Friday\n");
});

it("builds on pending text by its refs, while a person adds text of their own", async () => {
  const { send, read, documents, acceptAll } = await withAgent("start\n\nend\n");
  await send([{ op: "insertAfter", ref: 1, content: "## Bags\n\n- tent\n- map" }]);
  const { nodes } = await read();
  const [heading, [tent]] = [nodes[1], nodes[2].children];
  await documents.edit("d", [append("mine\n\nmore")]);
  await send([{ op: "insertBefore", ref: heading.ref, content: "Intro" }], { step: "same" });
  await send([{ op: "insertAfter", ref: tent.ref, content: "- stove" }], { step: "same" });
  expect(await acceptAll()).toBe(
    "start\n\nIntro\n\n## Bags\n\n- tent\n- stove\n- map\n\nend\n\nmine\n\nmore\n",
  );
  await failsWith(send([{ op: "insertAfter", ref: tent.ref, content: "- late" }]), "not_found");
});

it("takes a second rewrite by the stored ref in place of the first", async () => {
  const { send, documents, pending, acceptAll } = await withAgent("We meet on Monday at five.\n\nrest\n");
  const [{ ref }] = await documents.nodes("d");
  await send([{ op: "update", ref, content: "We meet on Friday at five." }, swap("rest", "REST")]);
  await send([{ op: "update", ref, content: "We meet on Monday at six." }]);
  expect(await pending()).toHaveLength(1);
  expect(await acceptAll()).toBe("We meet on Monday at six.\n\nREST\n");
});

it("leaves proposals apart that do not touch, and revises only the one that is named", async () => {
  const { send, pending, acceptAll } = await withAgent(`${paragraphs(200)}\n- [ ] a\n- [ ] b\n`);
  const first = await send([swap("[ ] a", "[x] a")]);
  const second = await send([swap("[ ] b", "[x] b")]);
  const third = await send([swap("Paragraph 100 ", "Middle ")]);
  const fourth = await send([swap("Middle", "Centre")]);
  expect(fourth.replaces).toEqual([third.id]);
  expect((await pending()).map(({ id }) => id)).toEqual([fourth.id, second.id, first.id]);
  expect(await acceptAll()).toBe(
    `${paragraphs(200).replace("Paragraph 100 ", "Centre ")}\n- [x] a\n- [x] b\n`,
  );
});

it("withdraws a proposal whose text is all taken back", async () => {
  const { send, pending, textOf } = await withAgent("start\n");
  const { id } = await send([append("oops")]);
  expect(await send([swap("oops", "")])).toMatchObject({ status: "applied", changes: [], replaces: [id] });
  expect([await pending(), await textOf("d")]).toEqual([[], "start\n"]);
});

it("does not say that an edit is already so when it is only pending", async () => {
  const { send, read, pending } = await withAgent("one\n");
  const { id } = await send([swap("one", "1")]);
  expect((await send([swap("one", "1")])).id).toBe(id);
  const [{ ref }] = (await read()).nodes;
  expect((await send([{ op: "update", ref, content: "1" }])).status).toBe("pending");
  expect(await pending()).toHaveLength(1);
});

it("brings back no change that was rejected, and keeps a group whole", async () => {
  const { send, proposals, textOf, acceptAll } = await withAgent("one\n\ntwo\n");
  const { id } = await send([swap("one", "1"), swap("two", "second")]);
  await proposals.reject(id, { only: ["c1"] });
  const revised = await send([swap("second", "2nd")]);
  await proposals.create("other", [append("copy")], { agent: true, sessionId: "chat", with: revised.id });
  expect(await send([swap("2nd", "2")])).toMatchObject({
    action: "together",
    documentIds: expect.arrayContaining(["other", "d"]),
  });
  expect([await acceptAll(), await textOf("other")]).toEqual(["one\n\n2\n", "other\n\ncopy\n"]);
});

it("lets a whole new body take the place of pending edits", async () => {
  const { send, acceptAll } = await withAgent("start\n");
  await send([append("more")]);
  await send({ content: "start\n\nmore\n\nmost\n", baseVersion: 1 });
  expect(await acceptAll()).toBe("start\n\nmore\n\nmost\n");
});

it("revises without a step, and in a file with CRLF", async () => {
  const { send, acceptAll } = await withAgent("\uFEFFstart\r\n\r\nend");
  await send([append("一二三\n\nlast")], { step: undefined });
  await send([swap("二", "两")], { step: undefined });
  expect(await acceptAll()).toBe("\uFEFFstart\r\n\r\nend\r\n\r\n一两三\r\n\r\nlast");
});

it("purges with a document the withdrawn drafts of the proposal that made it", async () => {
  const { workspace, proposals, documents } = await withDocuments();
  const draft = (content: string, replaces?: string) =>
    proposals.create(null, { create: { title: "T", content } }, { replaces });
  const second = await draft("secret, long", (await draft("secret, longer")).id);
  const { documentId } = await proposals.accept((await draft("secret", second.id)).id);
  await documents.purge(documentId);
  expect((await workspace.export()).proposals).toEqual([]);
});
