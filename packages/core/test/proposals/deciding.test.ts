import { createAgentDocs } from "@agent-docs/core";
import { describe, expect, it, vi } from "vitest";
import { countRoundTrips } from "../../../../test/support/round-trips.ts";
import { append, failsWith, paragraphs, swap, verdicts, withDocuments } from "./support.ts";

const three = { d: "one fish\n\ntwo fish\n\nred fish\n" };
const edits = [swap("one", "1"), swap("two", "2", { why: "A digit" }), swap("red", "blue")];
const agentIn = (sessionId) => ({ agent: true, sessionId });

async function heard({ memory }, sessionId, messages) {
  return JSON.stringify(
    (await memory.turn({ sessionId, messages })).attachments.filter(
      ({ message }) => message === messages.length - 1,
    ),
  );
}

describe("one change at a time", () => {
  it("stores each decision at once, and tells subscribers and the agent", async () => {
    const opened = await withDocuments(three);
    const { proposals, workspace, textOf } = opened;
    await heard(opened, "chat", ["a"]);
    const { id, summary, changes } = await proposals.create("d", edits, {
      ...agentIn("chat"),
      summary: "Digits",
    });
    expect([summary, changes[1].why]).toEqual(["Digits", "A digit"]);
    const events = [];
    await new Promise((onReady) => workspace.subscribe((event) => events.push(event.type), { onReady }));

    const first = await proposals.accept(id, { only: ["c2"], rest: "pending" });
    expect([first.status, ...verdicts(first)]).toEqual(["pending", "pending", "applied", "pending"]);
    expect(await proposals.accept(id, { only: ["c2"], rest: "pending" })).toEqual(first);
    expect(await textOf("d")).toBe("one fish\n\n2 fish\n\nred fish\n");
    expect(await heard(opened, "chat", ["a", "b"])).toMatch(
      /1 of 3 changes applied so far, and 2 still waiting/,
    );

    const second = await proposals.reject(id, { only: ["c1"], reason: "Spell it out" });
    expect(await proposals.reject(id, { only: ["c1"] })).toEqual(second);
    await failsWith(proposals.accept(id, { only: ["c1"], rest: "pending" }), "already_decided");
    await failsWith(proposals.reject(id, { only: ["c2"] }), "already_decided");

    const last = await proposals.accept(id);
    expect([last.status, ...verdicts(last)]).toEqual(["partial", "rejected", "applied", "applied"]);
    expect(await proposals.accept(id)).toEqual(last);
    expect(await textOf("d")).toBe("one fish\n\n2 fish\n\nblue fish\n");
    expect(await heard(opened, "chat", ["a", "b", "c"])).toMatch(/Refused and NOT applied: c1.*Spell it out/);
    await vi.waitFor(() =>
      expect(events.filter((type) => type.startsWith("proposal"))).toEqual([
        "proposal.updated",
        "proposal.updated",
        "proposal.decided",
      ]),
    );
  });

  it("keeps what was applied when the rest is rejected or withdrawn", async () => {
    const { proposals } = await withDocuments({ ...three, e: three.d });
    for (const [documentId, close, status, rest] of [
      ["d", "reject", "partial", "rejected"],
      ["e", "withdraw", "withdrawn", "withdrawn"],
    ]) {
      const { id } = await proposals.create(documentId, edits);
      await proposals.accept(id, { only: ["c1"], rest: "pending" });
      const closed = await proposals[close](id);
      expect([closed.status, ...verdicts(closed)]).toEqual([status, "applied", rest, rest]);
      expect(await proposals[close](id)).toEqual(closed);
      await failsWith(proposals.accept(id, { only: ["c2"] }), "already_decided");
    }
  });

  it("applies beside typing, and lets a stale change spoil no other", async () => {
    const { proposals, documents, textOf, pending } = await withDocuments(three);
    const { id } = await proposals.create("d", edits);
    await documents.update("d", { content: "one fish swims\n\nthree fish\n\nred fish\n" });
    expect((await pending())[0].changes.map((change) => change.stale)).toEqual([undefined, true, undefined]);
    expect(verdicts(await proposals.accept(id, { only: ["c2"], rest: "pending" }))).toEqual([
      "pending",
      "conflict",
      "pending",
    ]);
    expect((await proposals.accept(id)).status).toBe("partial");
    expect(await textOf("d")).toBe("1 fish swims\n\nthree fish\n\nblue fish\n");
  });

  it.each([
    ["c1", "c2", "c3"],
    ["c3", "c2", "c1"],
    ["c2", "c3", "c1"],
  ])("ends with the same text in the order %s %s %s", async (...order) => {
    const { proposals, textOf } = await withDocuments({ d: "a\n\nb\n\nc\n" });
    const { id } = await proposals.create("d", [
      { op: "delete", ref: 2 },
      { op: "insertAfter", ref: 2, content: "x" },
      { op: "insertAfter", ref: 2, content: "y" },
    ]);
    for (const change of order) await proposals.accept(id, { only: [change], rest: "pending" });
    expect((await proposals.get(id)).status).toBe("applied");
    expect(await textOf("d")).toBe("a\n\nx\n\ny\n\nc\n");
  });

  it("loses no decision when two processes decide at once", async () => {
    const storage = countRoundTrips();
    const { proposals, textOf } = await withDocuments(three, { storage });
    const other = createAgentDocs({ storage }).workspace("ada").proposals;
    const { id } = await proposals.create("d", edits);
    await storage.count(() =>
      Promise.all([
        proposals.accept(id, { only: ["c1"], rest: "pending" }),
        other.reject(id, { only: ["c2"] }),
        other.accept(id, { only: ["c1", "c3"], rest: "pending" }),
      ]),
    );
    expect(verdicts(await proposals.get(id))).toEqual(["applied", "rejected", "applied"]);
    expect(await textOf("d")).toBe("1 fish\n\ntwo fish\n\nblue fish\n");
  });

  it("does not apply a proposal that another process has rejected", async () => {
    const storage = countRoundTrips();
    const { proposals, textOf } = await withDocuments(three, { storage });
    const { id } = await proposals.create("d", edits);
    await createAgentDocs({ storage }).workspace("ada").proposals.reject(id);
    await failsWith(proposals.accept(id), "already_decided");
    expect(await textOf("d")).toBe(three.d);
  });
});

it("says in history who proposed, amended and accepted", async () => {
  const { docs, history } = await withDocuments(three);
  const as = (actor) => docs.workspace("ada", { actor }).proposals;
  const { id } = await as("bot").create("d", edits, { agent: true });
  await as("kim").accept(id, { only: ["c1"], rest: "pending" });
  await as("lee").accept(id, { amend: { c2: "a pair" } });
  expect((await history.list("d")).items.slice(0, 2)).toMatchObject([
    { actor: "bot", byAgent: true, proposalId: id, acceptedBy: "lee", amendedBy: "lee" },
    { actor: "bot", acceptedBy: "kim", amendedBy: null },
  ]);
});

describe("the same request from two proposers", () => {
  it("has a record for each, lands once, and each hears", async () => {
    const opened = await withDocuments({ d: "log\n" });
    const { docs, proposals, textOf } = opened;
    for (const sessionId of ["one", "two"]) await heard(opened, sessionId, ["a"]);
    const made = [
      await proposals.create("d", [append("entry")], agentIn("one")),
      await proposals.create("d", [append("entry")], agentIn("two")),
      await docs.workspace("ada", { actor: "bo" }).proposals.create("d", [append("entry")], agentIn("one")),
    ];
    expect(new Set(made.map(({ id }) => id)).size).toBe(3);
    expect((await proposals.create("d", [append("entry")], agentIn("two"))).id).toBe(made[1].id);
    for (const { id } of made) expect((await proposals.accept(id)).status).toBe("applied");
    expect(await textOf("d")).toBe("log\n\nentry\n");
    expect(await heard(opened, "one", ["a", "b"])).toContain(made[0].id);
    expect(await heard(opened, "two", ["a", "b"])).toContain(made[1].id);
  });

  it("leaves the other pending after a rejection, and makes one document for both", async () => {
    const { proposals, documents } = await withDocuments();
    const made = [];
    for (const sessionId of ["1", "2", "3"])
      made.push(await proposals.create(null, { create: { title: "New" } }, agentIn(sessionId)));
    await proposals.reject(made[0].id);
    const { documentId } = await proposals.accept(made[2].id);
    expect(await proposals.get(made[1].id)).toMatchObject({ status: "applied", documentId });
    expect((await documents.list()).total).toBe(1);
  });
});

describe("round trips", () => {
  it.each([
    ["short", 3, 3],
    ["long", 600, 4],
  ])("an edit of a %s document is proposed and accepted on a new instance", async (_, count, most) => {
    const storage = countRoundTrips();
    const { documents, textOf } = await withDocuments({ d: paragraphs(count) }, { storage });
    const { ref } = (await documents.nodes("d"))[count >> 1];
    const { proposals } = createAgentDocs({ storage }).workspace("ada");
    const { trips, log } = await storage.count(async () => {
      const options = { ...agentIn("chat"), step: "s", revise: true };
      await proposals.accept(
        (await proposals.create("d", [{ op: "update", ref, content: "New" }], options)).id,
      );
    });
    expect(trips, log).toBeLessThanOrEqual(most);
    expect(await textOf("d")).toContain("\nNew\n");
  });

  it("an edit of a document that was just written is proposed, replaced and accepted in a commit each", async () => {
    const storage = countRoundTrips();
    const { documents, proposals, textOf } = await withDocuments({ d: "Old\n" }, { storage });
    const to = (content) => [{ op: "update", ref: 1, content }];
    await documents.edit("d", to("Typed"));
    const { trips, log } = await storage.count(async () => {
      const first = await proposals.create("d", to("First"));
      await proposals.accept((await proposals.create("d", to("Second"), { replaces: first.id })).id);
    });
    expect(trips, log).toBe(3);
    expect(await textOf("d")).toBe("Second\n");
  });

  it("an acceptance is not run again for writes to other documents", async () => {
    const storage = countRoundTrips();
    const { proposals } = await withDocuments({ ...three, other: "" }, { storage });
    const { id } = await proposals.create("d", edits);
    const writer = createAgentDocs({ storage }).workspace("ada").documents;
    let commits = 0;
    const commit = async (...args) => {
      await writer.update("other", { content: String(++commits) });
      return storage.commit(...args);
    };
    await createAgentDocs({ storage: { ...storage, commit } })
      .workspace("ada")
      .proposals.accept(id);
    expect(commits).toBe(1);
  });
});

describe("large proposals", () => {
  it("are stored deflated, abridged past a page's room, and whole by id", async () => {
    const storage = countRoundTrips();
    const content = paragraphs(90);
    const { proposals, textOf } = await withDocuments(
      { d: content },
      { storage, limits: { pageBytes: 300_000 } },
    );
    for (let round = 0; round < 8; round++)
      await proposals.create("d", { content: content.replaceAll("some", `round${round}`), baseVersion: 1 });
    const [rows] = (await storage.read("ada", [{ table: "proposals", prefix: [] }])).results;
    for (const { action, packed } of rows)
      expect(action.length + packed.length).toBeLessThan(content.length / 2);

    const page = await proposals.list();
    expect(JSON.stringify(page).length).toBeLessThan(300_000);
    expect(page.items).toHaveLength(8);
    expect(page.items[0].changes).toHaveLength(90);
    expect(page.items[7]).toMatchObject({
      abridged: true,
      action: "content",
      status: "pending",
      changes: [],
    });
    expect((await proposals.get(page.items[7].id)).changes).toHaveLength(90);
    await proposals.accept(page.items[7].id);
    expect(await textOf("d")).toBe(content.replaceAll("some", "round0"));
  });

  it("are abridged even when first on a page, unless asked for by their call", async () => {
    const { proposals } = await withDocuments({ d: "" }, { limits: { pageBytes: 5000 } });
    await proposals.create("d", { content: paragraphs(100), baseVersion: 1 }, { toolCallId: "call" });
    expect(JSON.stringify(await proposals.list()).length).toBeLessThan(5000);
    expect((await proposals.list({ toolCallId: "call" })).items[0].diff).toContain("some");
  });

  it("on one long document are listed with one read of it at most", async () => {
    const inner = countRoundTrips();
    let loaded = 0;
    async function read(userId, queries) {
      const answer = await inner.read(userId, queries);
      for (const row of answer.results.flat()) loaded += row.blocks ? row.text.length : 0;
      return answer;
    }
    const content = paragraphs(2000);
    const { proposals, pending } = await withDocuments({ d: content }, { storage: { ...inner, read } });
    for (let ref = 100; ref <= 2000; ref += 100) await proposals.create("d", [{ op: "delete", ref }]);
    loaded = 0;
    expect(await pending()).toHaveLength(20);
    expect(loaded).toBeGreaterThan(0);
    expect(loaded).toBeLessThan(1.2 * content.length);
  });

  it("are pruned once decided, and never while pending", async () => {
    const { proposals } = await withDocuments(three);
    const [open, closed] = [
      await proposals.create("d", edits),
      await proposals.create("d", { delete: true }),
    ];
    await proposals.accept(open.id, { only: ["c1"], rest: "pending" });
    await proposals.reject(closed.id);
    expect(await proposals.prune({ before: "2020-01-01" })).toEqual({ pruned: 0 });
    expect(await proposals.prune({ before: "2999-01-01" })).toEqual({ pruned: 1 });
    expect((await proposals.list()).items).toMatchObject([{ id: open.id }]);
  });
});
