// @vitest-environment jsdom
import { describe, expect, it, vi } from "vitest";
import { mount, open } from "./open.ts";

const replacing = (find, content) => ({ op: "replaceText", find, content });

async function propose(content, edits, options?) {
  const opened = await open(content);
  const proposal = await opened.workspace.proposals.create(opened.id, edits, options);
  await opened.session.flush();
  return {
    ...opened,
    proposal,
    click: (index, action) => opened.all(`[data-action=${action}]`)[index].click(),
    states: () => opened.all(".agent-docs-change").map(({ dataset }) => dataset.state),
    statuses: async () =>
      (await opened.workspace.proposals.get(proposal.id)).changes.map(({ status }) => status),
  };
}

describe("a suggestion is shown", () => {
  it("as struck and inserted words in formatted text, with its author and reasons", async () => {
    const edits = [{ ...replacing("on Monday", "**by** Friday"), why: "Monday is a holiday." }];
    const { texts, type } = await propose("_We ship on Monday_ at ten.\n", edits, {
      summary: "Move the date",
      agent: true,
    });
    type("|We", "Yes. ");
    expect([texts("p del"), texts("p ins"), texts("p ins em strong, p ins strong em")]).toEqual([
      ["on Monday"],
      ["by Friday"],
      ["by"],
    ]);
    expect(texts(".agent-docs-author, .agent-docs-summary, .agent-docs-why")).toEqual([
      "Agent",
      "Move the date",
      "Monday is a holiday.",
    ]);
  });

  it("among the items and rows that it adds to", async () => {
    const { all, texts } = await propose("- a\n- b\n\n| h |\n|---|\n| r |\n", [
      { op: "insertAfter", ref: 2, content: "new" },
      { op: "delete", ref: 3 },
      { op: "insertAfter", ref: 6, content: "| row |" },
    ]);
    expect(texts("ul > li.agent-docs-added ins, tbody > tr.agent-docs-added ins")).toEqual(["new", "row"]);
    expect(all(".agent-docs-removed").map(({ tagName }) => tagName)).toEqual(["LI"]);
  });

  it.each([
    ["", "1. word%z\n"],
    ["| h |\n|---|\n", "| word%z |\n"],
  ])("in its place far down in %j%j", async (header, line) => {
    const lines = Array.from({ length: 16 }, (_, n) => line.replace("%", `${n}`)).join("");
    const { texts, type, save, session } = await propose(`top\n\n${header}${lines}`, [
      replacing("word8z", "new"),
    ]);
    type("word1z|", " typed");
    await save();
    expect(texts("p del, p ins")).toEqual(["word8z", "new"]);
    await session.acceptAll();
    expect(await save()).toBe(
      `top\n\n${header}${lines.replace("word1z", "$& typed").replace("word8z", "new")}`,
    );
  });

  it("where a move goes, and with what a deletion does to its neighbours", async () => {
    const { all, texts } = await propose("- a\n\nP\n\n    code\n\nfirst\n\nmiddle\n\nlast\n", [
      { op: "delete", ref: 3 },
      { op: "move", ref: 7, before: 5 },
    ]);
    expect(texts(".agent-docs-removed")).toEqual(["P", "last"]);
    expect(texts(".agent-docs-added")).toEqual(["<!-- -->", "last"]);
    expect(all("[data-kind=delete] .agent-docs-remark")[0].textContent).toContain("comment");
  });

  it.each([
    ["[a](/old)\n", "/old", "/new"],
    ["## a\n", "## a", "### a"],
    ["_a_\n", "_a_", "*a*"],
  ])("with its Markdown, where %j would not show all of it", async (content, find, text) => {
    const { texts } = await propose(content, [replacing(find, text)]);
    expect(texts("details[open] ins").join("")).not.toBe("");
  });

  it("while it streams, until it is done", async () => {
    const { workspace, id, all } = await open("a\n\nb\n");
    const stream = (ref, content, done = false) =>
      workspace.proposals.preview({
        toolCallId: "call",
        documentId: id,
        edits: [{ op: "insertAfter", ref, content }],
        done,
      });
    const shown = () =>
      all(".agent-docs-added").map((added) => [added.previousSibling.textContent, added.textContent]);
    await stream("#", "");
    await stream("1", "**Hel**");
    await vi.waitFor(() => expect(shown()).toEqual([["a", "Hel"]]));
    await stream("@end", "Hello");
    await vi.waitFor(() => expect(shown()).toEqual([["b", "Hello"]]));
    expect(all("button")).toEqual([]);
    await stream("@end", "Hello", true);
    await vi.waitFor(() => expect(shown()).toEqual([]));
  });

  it("no longer, if the end of its stream may have been missed", async () => {
    const { workspace, id, texts } = await open("a\n");
    const subscribe = vi.fn(workspace.subscribe);
    const other = mount({ ...workspace, subscribe }, id);
    await other.session.flush();
    await workspace.proposals.preview({
      toolCallId: "call",
      documentId: id,
      edits: [replacing("a", "b")],
      done: false,
    });
    await vi.waitFor(() => expect(other.texts("p ins")).toEqual(["b"]));
    subscribe.mock.calls[0][0]({ type: "reset", seq: 0 });
    await vi.waitFor(() => expect([other.texts("p ins"), texts("p ins")]).toEqual([[], ["b"]]));
  });

  it("with no HTML, image or script link, as the document is", async () => {
    const hostile =
      "<script>alert(1)</script>\n\na <img src=x onerror=alert(1)> [b](javascript:alert(1)) [c](java&#9;script:alert(1))";
    const { all, texts } = await propose(`${hostile}\n\nend\n`, [
      replacing("end", `${hostile} ![](/pixel.png)`),
    ]);
    expect(all("script, img[src], [onerror]")).toEqual([]);
    expect(all("a").filter((link) => (link as HTMLAnchorElement).protocol === "javascript:")).toEqual([]);
    expect(texts("ins").join()).toMatch(/<script>alert\(1\)<\/script>.*pixel\.png/s);
  });
});

describe("two suggestions", () => {
  const both = () =>
    propose("We ship on Monday at ten.\n\nBring tea.\n", [
      replacing("Monday", "Friday"),
      replacing("tea", "cake"),
    ]);

  it("apply beside typing in their paragraph", async () => {
    const { type, click, save, session } = await both();
    type("ten.|", " Be early.");
    click(0, "accept");
    await save();
    click(0, "accept");
    expect(await save()).toBe("We ship on Friday at ten. Be early.\n\nBring cake.\n");
    expect(session.getState()).toMatchObject({ status: "saved", pendingChanges: 0 });
  });

  it("go stale one at a time, before anyone clicks, and come back with their words", async () => {
    const { editor, type, states, save, session, all } = await both();
    type("Monday|", "s");
    await vi.waitFor(() => expect(states()).toEqual(["stale", "pending"]));
    expect(all("[data-state=stale] [data-action=accept]")).toEqual([]);
    await session.acceptAll();
    expect([await save(), states()]).toEqual(["We ship on Mondays at ten.\n\nBring cake.\n", ["stale"]]);
    editor.commands.deleteRange({ from: 18, to: 19 });
    await save();
    await vi.waitFor(() => expect(states()).toEqual(["pending"]));
  });

  it("are each decided at once, for every view", async () => {
    const { workspace, id, click, stored, statuses } = await both();
    const other = mount(workspace, id);
    click(0, "accept");
    await vi.waitFor(async () => expect(await statuses()).toEqual(["applied", "pending"]));
    expect(await stored()).toBe("We ship on Friday at ten.\n\nBring tea.\n");
    await vi.waitFor(() => expect(other.texts("p del")).toEqual(["tea"]));
  });

  it("keep a rejection when the rest is accepted elsewhere", async () => {
    const { workspace, proposal, click, save } = await both();
    click(0, "reject");
    await save();
    await workspace.proposals.accept(proposal.id);
    expect(await save()).toBe("We ship on Monday at ten.\n\nBring cake.\n");
  });

  it("take one decision from a double click", async () => {
    const { all, save, statuses } = await both();
    for (const detail of [1, 2]) {
      all("[data-action=accept]")[0].dispatchEvent(new MouseEvent("click", { detail }));
      await save();
    }
    expect(await statuses()).toEqual(["applied", "pending"]);
  });

  it.each(["inline", "on a card"])("are undone before earlier typing when accepted %s", async (where) => {
    const { editor, workspace, proposal, type, click, replace, save } = await both();
    type("ten|", " sharp");
    if (where === "inline") click(0, "accept");
    else await workspace.proposals.accept(proposal.id, { only: ["c1"], rest: "pending" });
    await replace("We", "They");
    expect(await save()).toBe("They ship on Friday at ten sharp.\n\nBring tea.\n");
    editor.commands.undo();
    expect(await save()).toBe("They ship on Monday at ten sharp.\n\nBring tea.\n");
    editor.commands.undo();
    expect(await save()).toBe("They ship on Monday at ten.\n\nBring tea.\n");
  });

  it("are walked and decided by commands", async () => {
    const { editor, at, save, statuses } = await both();
    const go = (command) => editor.commands[command]() && editor.state.selection.from;
    expect([
      go("nextSuggestion"),
      go("nextSuggestion"),
      go("nextSuggestion"),
      go("previousSuggestion"),
    ]).toEqual(["|Monday", "|tea", "|Monday", "|tea"].map(at));
    editor.commands.acceptSuggestion();
    await save();
    editor.commands.rejectAllSuggestions();
    await save();
    expect([await statuses(), editor.can().acceptAllSuggestions()]).toEqual([["rejected", "applied"], false]);
  });

  it("stay pending if the decision cannot be sent", async () => {
    const { line, session, states } = await both();
    line.isDown = true;
    await expect(session.acceptAll()).rejects.toThrow("Offline.");
    expect([states(), session.getState().status]).toEqual([["pending", "pending"], "error"]);
    line.isDown = false;
  });
});

describe.each(["", "- "])("a suggestion after %j", (lead) => {
  const gap = lead ? "\n- " : "\n\n";

  it("follows its words when Enter is pressed before and among them", async () => {
    const edits = [replacing("ship on Monday at ten.", "ship on Friday at nine. Be early.")];
    const { press, type, save, states, texts, session } = await propose(
      `${lead}We ship on Monday at ten.\n`,
      edits,
    );
    press("Enter", "|Monday");
    type(null, "this ");
    press("Enter", "|at ten");
    for (const wait of [() => new Promise((resolve) => setTimeout(resolve, 150)), save]) {
      await wait();
      expect([states(), texts("p del")]).toEqual([["pending"], ["Monday", "ten"]]);
    }
    await session.acceptAll();
    expect(await save()).toBe(`${lead}We ship on${gap}this Friday${gap}at nine. Be early.\n`);
  });

  it("does not go to the same words in an older neighbour", async () => {
    const { editor, at, save, states } = await propose(`${lead}We ship on Monday${gap}on Monday\n`, [
      { ...replacing("Monday", "Friday"), ref: lead ? 2 : 1 },
    ]);
    editor.commands.deleteRange({ from: at("ship|"), to: at("Monday|") });
    await save();
    expect(states()).toEqual(["stale"]);
  });
});

it("never accepts a revision in place of what was shown", async () => {
  const { workspace, id, proposal, all, save, texts } = await propose("one\n", [replacing("one", "1")]);
  const [shown] = all("[data-action=accept]");
  await workspace.proposals.create(id, [replacing("one", "unseen")], { replaces: proposal.id });
  shown.click();
  expect(await save()).toBe("one\n");
  expect([texts("p ins"), all("[data-action=accept]:disabled").length]).toEqual([["unseen"], 1]);
});

it("shows all of a group, and decides it as one", async () => {
  const { workspace, id, session, all, texts, save } = await open("keep\n\nmoved\n");
  const other = await workspace.documents.create({ title: "Archive", content: "old\n" });
  const together = [
    { id, what: [{ op: "delete", ref: 2 }, replacing("keep", "kept")] },
    { id: other.id, what: [{ op: "insertAfter", ref: "@end", content: "moved" }] },
  ];
  await workspace.proposals.create(null, { together });
  await session.flush();
  expect(texts("details[open]")).toEqual([expect.stringMatching(/Archive.*moved/)]);
  expect(all("[data-action=accept]")).toHaveLength(1);
  all("[data-action=accept]")[0].click();
  expect([await save(), (await workspace.documents.get(other.id)).content]).toEqual([
    "kept\n",
    "old\n\nmoved\n",
  ]);
});

it.each(["reader", "suggester"])("gives a %s no caret and no buttons", async (role) => {
  const { docs, id } = await propose("one\n", [replacing("one", "1")]);
  const { session, editor, all, texts } = mount(docs.workspace("user", { role }), id);
  await session.flush();
  expect([editor.view.editable, session.getState().canWrite, editor.can().acceptAllSuggestions()]).toEqual([
    false,
    false,
    false,
  ]);
  expect([texts("p ins"), all("button")]).toEqual([["1"], []]);
});
