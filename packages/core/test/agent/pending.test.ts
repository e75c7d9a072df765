import { createTools, settleApprovals } from "@agent-docs/core";
import { describe, expect, it, vi } from "vitest";
import { type Call, latest, onEachSdk, plan } from "./harness.ts";

const { turn } = latest;
const docId = "plan";
const append = (content: string, more = {}): Call => [
  "editDocument",
  { docId, edits: [{ op: "insertAfter", ref: "@end", content }], ...more },
];
const edit = (one: object, id = docId): Call => ["editDocument", { docId: id, edits: [one] }];

async function setUp(content = plan, options = {}) {
  const setting = await latest.setUp(content, { include: undefined, ...options });
  const { proposals } = setting.workspace;
  const waiting = async () => (await proposals.list({ status: "pending" })).items.toReversed();
  const acceptAll = async () => {
    for (const { id } of await waiting()) await proposals.accept(id);
  };
  return { ...setting, waiting, acceptAll };
}

const long = "The temples open at nine, and the gardens close at five, so go early and bring water.";

describe.each([{ sessionId: "chat" }, {}])("with %o", (options) => {
  it("reads a pending result as waiting, and shows the reviewer its reasons", async () => {
    const { read, waiting } = await setUp(plan, options);
    const edits = [{ op: "replaceText", find: "at 2", content: "at 3", why: "Ada is late" }];
    const heard = await read("editDocument", { docId, edits, summary: "Meet later" });
    expect(JSON.parse(heard).status).toBe("waiting");
    expect(heard).not.toMatch(/false|error|fail/);
    expect(await waiting()).toMatchObject([{ summary: "Meet later", changes: [{ why: "Ada is late" }] }]);
  });

  it.each([
    ["by `replaces`", "Arrive before ten.", true],
    ["by saying it again in fewer words", "Go early and bring water.", false],
  ])("shortens a pending text %s", async (_name, short, named) => {
    const { call, acceptAll, body, workspace } = await setUp(plan, options);
    const { proposalId } = await call(...append(long));
    await call(...append(short, named ? { replaces: proposalId } : {}));
    await expect(workspace.proposals.accept(proposalId)).rejects.toMatchObject({ code: "already_decided" });
    await acceptAll();
    expect(await body()).toBe(`${plan}\n${short}\n`);
  });

  it("keeps both entries of a log, and says that both will land", async () => {
    const { call, read, acceptAll, body } = await setUp(plan, options);
    const { proposalId } = await call(...append("Day 1: ran 5 km in the park with Ada"));
    expect(await read(...append("Day 2: ran 5 km"))).toContain(`replaces: \\"${proposalId}`);
    await acceptAll();
    expect(await body()).toMatch(/Day 1.*Day 2/s);
  });

  it("marks its pending text in a read, and revises it by an edit", async () => {
    const { call, read, waiting, acceptAll, body } = await setUp(plan, options);
    await call(...append("Bring salt"));
    await call(...edit({ op: "replaceText", find: "Bring", content: "Buy" }));
    const [, ref] = /^(\w+) \(pending\) Buy salt$/m.exec(await read("getDocText", { docId })) ?? [];
    await call(...edit({ op: "insertAfter", ref, content: "And oil" }));
    expect(await waiting()).toHaveLength(1);
    expect(await body()).toBe(plan);
    await acceptAll();
    expect(await body()).toBe(`${plan}\nBuy salt\n\nAnd oil\n`);
  });

  it("adds a pending text once when the whole body is written back", async () => {
    const { call, read, acceptAll, body } = await setUp(plan, options);
    await call(...append("Bring salt"));
    const content = (await read("getDocText", { docId })).replace("at 2", "at 3");
    await call("document", { action: "update", docId, content });
    await acceptAll();
    expect(await body()).toBe(`${plan.replace("at 2", "at 3")}\nBring salt\n`);
  });

  it("withdraws its own proposals, and nobody else's", async () => {
    const { call, workspace, waiting } = await setUp(plan, options);
    const theirs = await workspace.proposals.create(
      docId,
      { delete: true },
      { agent: true, sessionId: "other" },
    );
    const { proposalId } = await call(...append("A"));
    expect(await call("withdrawProposal", { proposalId })).toMatchObject({ status: "withdrawn" });
    expect(await call("withdrawProposal", { proposalId: theirs.id })).toMatchObject({ code: "not_found" });
    expect(await call(...append("B", { replaces: theirs.id }))).toMatchObject({ code: "not_found" });
    expect(await waiting()).toMatchObject([{ id: theirs.id }]);
  });
});

const food = "## Food\r\n\r\n* Rice, and plenty of it\r\n\r\n### Fruit\r\n\r\n_Figs_";
const trip = `# Trip\r\n\r\n${food}\r\n\r\n## Rooms\r\n\r\nTwo\r\n`;
const withoutFood = trip.replace(`${food}\r\n\r\n`, "");

async function withTwo(options = {}) {
  const setting = await setUp(trip, { sessionId: "chat", ...options });
  await setting.workspace.documents.create({
    id: "menu",
    title: "Menu",
    content: "## Soup\n\nHot\n\n## Tea\n",
  });
  return setting;
}

it.each([{}, { needsApproval: false }])("moves a section to another document, with %o", async (options) => {
  const { call, acceptAll, body } = await withTwo(options);
  await call(...edit({ op: "move", ref: "Food", section: true, toDocId: "Menu", after: "Soup" }));
  await acceptAll();
  expect(await body()).toBe(withoutFood);
  expect(await body("menu")).toBe(`## Soup\n\nHot\n\n${food.replaceAll("\r", "")}\n\n## Tea\n`);
});

it("lands no deletion whose copy cannot land", async () => {
  const { call, workspace, body } = await withTwo();
  const { proposalId } = await call(...edit({ op: "move", ref: "Food", section: true, toDocId: "menu" }));
  await workspace.documents.delete("menu");
  await workspace.proposals.accept(proposalId).catch(() => {});
  expect(await body()).toBe(trip);
});

it("splits a section into a child, and merges a document into another", async () => {
  const { call, acceptAll, workspace, body } = await withTwo();
  await call(...edit({ op: "split", ref: "Food" }));
  expect(await workspace.documents.tree()).toMatchObject([{ children: [] }, {}]);
  await acceptAll();
  const [{ id, title }] = (await workspace.documents.tree())[0].children;
  expect([title, (await body(id)).trim(), await body()]).toEqual(["Food", food, withoutFood]);
  expect(await call("document", { action: "merge", docId, toDocId: "menu" })).toMatchObject({
    code: "invalid_input",
  });
  await call("document", { action: "merge", docId: id, toDocId: "menu" });
  await acceptAll();
  expect(await body("menu")).toContain("## Tea\n\n## Food\n\n* Rice");
  expect((await workspace.documents.list()).total).toBe(2);
});

it.each([
  { op: "replaceText", find: "Rice", content: "Bread" },
  { op: "delete", ref: "Fruit", section: true },
  { op: "split", ref: "Fruit" },
])("refuses %j within a section that the call takes away", async (other) => {
  const { call } = await withTwo();
  const edits = [other, { op: "move", ref: "Food", section: true, toDocId: "menu" }];
  expect((await call("editDocument", { docId, edits })).message).toMatch(/"Food" leaves its document/);
});

const copy = edit({ op: "insertAfter", ref: "@end", content: "* Rice, and plenty of it" }, "menu");
const cutOut = edit({ op: "delete", ref: "Food", section: true });
const rename = (id: string) => edit({ op: "replaceText", find: "o", content: "0", all: true }, id);

it.each([
  ["a retyped copy and its deletion", [[copy], [cutOut]]],
  ["a deletion and then its copy", [[cutOut, copy]]],
  ["a copy and the deletion of its document", [[copy], [["document", { action: "delete", docId }]]]],
  ["one replacement in two documents", [[rename(docId), rename("menu")]]],
  ["a replacement in every document", [[rename("*")]]],
])("has %s decided together", async (_name, steps) => {
  const { tools, waiting } = await withTwo();
  await turn(tools, steps as Call[][]);
  expect((await waiting()).map(({ documentIds }) => documentIds.toSorted())).toEqual([["menu", docId]]);
});

it("joins a deletion to a copy that is too large for a list's page", async () => {
  const content = `${long}\n\n`.repeat(40);
  const { tools, workspace } = await latest.setUp(content, {}, { limits: { pageBytes: 1024 } });
  await workspace.documents.create({ id: "menu", title: "Menu" });
  const large = edit({ op: "insertAfter", ref: "@end", content }, "menu");
  await turn(tools, [[large], [["document", { action: "delete", docId }]]]);
  expect((await workspace.proposals.list({ status: "pending" })).items).toMatchObject([
    { action: "together" },
  ]);
});

it("asks a hook about no deletion whose copy it refused", async () => {
  const { tools, body } = await withTwo({ approve: ({ documentId }) => documentId === docId });
  expect((await turn(tools, [[copy, cutOut]])).outputs).toMatchObject([
    { code: "rejected" },
    { code: "conflict" },
  ]);
  expect(await body()).toBe(trip);
});

onEachSdk(({ turn }) => {
  it.each([
    [true, false],
    [false, false],
    [true, true],
    [false, true],
  ])(
    "asks a hook about a copy before its deletion (accepted: %s, streamed: %s)",
    async (accepted, stream) => {
      const { tools, body } = await withTwo({
        approve: ({ documentId }) => accepted || documentId === docId,
      });
      await turn(tools, [[cutOut, copy]], { stream });
      expect(await body()).toBe(accepted ? withoutFood : trip);
      expect((await body("menu")).includes("Rice")).toBe(accepted);
    },
  );
});

describe.each([{}, { approve: () => true }, { needsApproval: false }])("with %o", (options) => {
  it.each([{ ref: "99" }, { op: "add" }, { ref: "99", docId }])(
    "deletes nothing when the copy is refused: %j",
    async (fault) => {
      const { tools, body, waiting } = await withTwo(options);
      const astray = edit(
        { op: "insertAfter", ref: "@end", content: "* Rice, and plenty of it", ...fault },
        "menu",
      );
      const blank = edit({ op: "replaceText", find: "* Rice, and plenty of it", content: "" });
      await turn(tools, [[["getDocText", { docId }]], [cutOut, astray], [astray, blank]]);
      expect([await body(), await waiting()]).toEqual([trip, []]);
    },
  );

  const line = "Rice, and plenty of it";
  it.each([
    [cutOut, "insertAfter", "1", `## Food\n\n${line}`, `Top\n\n## Food\n\n${line}\n\n## A\n\n## End\n`],
    [cutOut, "insertBefore", "5", `### Meals\n\n${line}`, `Top\n\n## A\n\n### Meals\n\n${line}\n\n## End\n`],
    [
      edit({ op: "replaceText", find: line, content: "", all: true }),
      "insertAfter",
      "1",
      line,
      `Top\n\n${line}\n\n## A\n\n## Food\n\n## End\n`,
    ],
  ])(
    "keeps a copy that follows its deletion in one document (%#)",
    async (deletion, op, ref, content, after) => {
      const { tools, body, acceptAll } = await setUp(
        `Top\n\n## A\n\n## Food\n\n${line}\n\n## End\n`,
        options,
      );
      await turn(tools, [[["getDocText", { docId }]], [deletion, edit({ op, ref, content }, "Plan")]]);
      await acceptAll();
      expect(await body()).toBe(after);
    },
  );
});

it("has a free deletion wait with a copy that needs consent", async () => {
  const { tools, body, waiting } = await withTwo({ needsApproval: ({ document }) => document.id === "menu" });
  await turn(tools, [[["getDocText", { docId }]], [cutOut, copy]]);
  expect([await body(), await waiting()]).toMatchObject([trip, [{ action: "together" }]]);
});

it("can take back a deletion whose copy never came", async () => {
  const { tools, body } = await withTwo({ needsApproval: false });
  const { outputs } = await turn(tools, [
    [["getDocText", { docId }]],
    [cutOut],
    [["history", { action: "undo", docId }]],
  ]);
  expect([outputs[1].status, await body()]).toEqual(["applied", trip]);
});

describe("reference links and footnotes", () => {
  const first = "## One\n\nSee [the map][Map] and `[bus]`.[^n]";
  const second = "## Two\n\nTake the [bus].";
  const [map, bus, tram] = ['[map]: https://a.test/map\n  "Map"', "[bus]: /bus", "[tram]: /tram"];
  const note = "[^n]: Or the [tram].";
  const last = `${second}\n\n${map}\n${bus}\n${tram}\n\n${note}\n`;
  const used = `${map}\n\n${note}\n\n${tram}\n`;

  async function withLinks(other = "Other\n") {
    const setting = await setUp(`${first}\n\n${last}`, { approve: () => true });
    await setting.workspace.documents.create({ id: "other", title: "Other", content: other });
    return setting;
  }
  const move = (ref: string) => edit({ op: "move", ref, section: true, toDocId: "other" });

  it("go with a moved section, unless they are there already", async () => {
    const { call, body } = await withLinks(`${tram}\n`);
    await call(...move("One"));
    expect([await body(), await body("other")]).toEqual([last, `${tram}\n\n${first}\n\n${map}\n\n${note}\n`]);
  });

  it("go with a split section", async () => {
    const { call, body, workspace } = await withLinks();
    await call(...edit({ op: "split", ref: "One" }));
    const [child] = await workspace.documents.tree({ parentId: docId });
    expect(await body(child.id)).toBe(`${first}\n\n${used}`);
  });

  it("stay for the text that stays", async () => {
    const { call, body } = await withLinks();
    await call(...move("Two"));
    expect([await body(), await body("other")]).toEqual([`${first}\n\n${used}`, `Other\n\n${last}`]);
  });

  it.each([move("One"), move("Two"), ["document", { action: "merge", docId, toDocId: "other" }]])(
    "never change their meaning, by %s %j",
    async (name, input) => {
      const { call } = await withLinks("[MAP]: /another\n");
      expect(await call(name, input)).toMatchObject({
        code: "invalid_input",
        message: expect.stringContaining("[map]"),
      });
    },
  );
});

it.each([
  [[true, false], false],
  [[false, true], false],
  [[true, true], true],
])("lands a deletion in a chat only with its copy (answers: %j)", async (answers, lands) => {
  const { workspace, body } = await withTwo();
  const tools = () => createTools(workspace, { approve: "chat" });
  const { history } = await turn(tools(), [[cutOut, copy]]);
  const content = [...history.at(-1).content]
    .filter(({ type }) => type === "tool-approval-request")
    .map(({ approvalId }, index) => ({
      type: "tool-approval-response",
      approvalId,
      approved: answers[index],
    }));
  await turn(tools(), [], {
    messages: await settleApprovals(workspace, [...history, { role: "tool", content }]),
  });
  expect([await body(), (await body("menu")).includes("Rice")]).toEqual([lands ? withoutFood : trip, lands]);
});

it("keeps unrelated edits of two documents apart", async () => {
  const { tools, waiting } = await withTwo();
  await turn(tools, [
    [cutOut, edit({ op: "insertAfter", ref: "@end", content: "Green tea, brewed for a minute" }, "menu")],
  ]);
  expect(await waiting()).toHaveLength(2);
});

it("gives each waiting call of a group its decision", async () => {
  const { workspace, waiting } = await withTwo();
  const running = turn(createTools(workspace, { approve: "wait" }), [[cutOut, copy]]);
  await vi.waitFor(async () => expect(await waiting()).toMatchObject([{ action: "together" }]), {
    interval: 5,
  });
  await workspace.proposals.accept((await waiting())[0].id);
  expect((await running).outputs).toMatchObject([{ status: "applied" }, { status: "applied" }]);
});

it("applies a replacement of the title's word after a rename made it", async () => {
  const { call, workspace, acceptAll, body } = await setUp();
  await workspace.documents.create({ id: "cats", title: "Cats", content: "# Cats\n\nCats purr.\n" });
  await call(...edit({ op: "replaceText", find: "Cats", content: "Dogs", all: true }, "cats"));
  await call("document", { action: "update", docId: "cats", title: "Dogs" });
  await acceptAll();
  expect(await body("cats")).toBe("# Dogs\n\nDogs purr.\n");
});

it("says how far a waiting replacement reaches", async () => {
  const { read } = await withTwo();
  expect(await read(...rename("*"))).toContain("It covers 2 documents, 8 matches.");
});

it("replaces several lines in every document, whatever its line endings", async () => {
  const { tools, workspace } = await latest.setUp("Ring twice,\nthen wait.\n", { approve: () => true });
  const { id } = await workspace.documents.create({
    title: "Door",
    content: "Ring twice,\r\nthen wait.\r\n",
  });
  await turn(tools, [[edit({ op: "replaceText", find: "twice,\nthen", content: "and" }, "*")]]);
  const bodies = await Promise.all(
    [docId, id].map(async (id) => (await workspace.documents.get(id)).content),
  );
  expect(bodies).toEqual(["Ring and wait.\n", "Ring and wait.\r\n"]);
});
