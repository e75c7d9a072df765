// @vitest-environment jsdom
import * as fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { mount, open } from "./open.ts";

describe("others' changes", () => {
  it("arrive by themselves, and leave the cursor and undo as they were", async () => {
    const { editor, at, type, save, replace, workspace, id } = await open("top\n\none two three\n");
    type("two|", "X");
    await save();
    await replace("one", "first of all");
    await replace("three", "last");
    await workspace.documents.edit(id, [{ op: "insertBefore", ref: 1, content: "# New" }]);
    await vi.waitFor(() => expect(editor.state.doc.textContent).toBe("Newtopfirst of all twoX last"));
    expect(editor.state.selection.from).toBe(at("twoX|"));
    editor.commands.undo();
    expect(await save()).toBe("# New\n\ntop\n\nfirst of all two last\n");
    expect(editor.can().undo()).toBe(false);
  });

  it("merge with unsaved text in another item of the same list", async () => {
    const { type, replace, save } = await open("* a\n* b\n");
    type("a|", "!");
    await replace("b", "_B_");
    expect(await save()).toBe("* a!\n* _B_\n");
  });

  it("cannot delete unsaved text, and are not deleted unseen", async () => {
    const { editor, type, workspace, id, replace, save } = await open("a\n\nb\n\nc\n");
    editor.commands.deleteRange({ from: 0, to: 3 });
    type("c|", "!");
    await Promise.all([replace("a", "A"), workspace.documents.edit(id, [{ op: "delete", ref: 3 }])]);
    expect(await save()).toBe("A\n\nb\n\nc!\n");
  });

  it("relink text when a definition changes", async () => {
    const { all, replace, type, save } = await open("See [a].\n\n[a]: /old\n");
    await replace("/old", "/new");
    await vi.waitFor(() => expect(all("a")[0].getAttribute("href")).toBe("/new"));
    type("See|", " too");
    expect(await save()).toBe("See too [a].\n\n[a]: /new\n");
  });

  it("leave a deleted document read-only, with its typed text, until it is restored", async () => {
    const { editor, session, workspace, id, type, save } = await open("a\n");
    type("a|", "b");
    await workspace.documents.delete(id);
    await vi.waitFor(() => expect(session.getState().status).toBe("gone"));
    expect(editor.view.editable).toBe(false);
    await workspace.documents.restore(id);
    expect(await save()).toBe("ab\n");
  });
});

describe.each(["", "* ", "- [ ] ", "* top\n  * "])("a split of %j while another types in it", (lead) => {
  const cases = ["one| two", "four| five"].flatMap((split) =>
    ["on|e", "fi|ve"].flatMap((typed) => [true, false].map((isFirst) => [split, typed, isFirst])),
  );

  it("keeps each word once, whoever saves first", async () => {
    for (const [split, typed, isFirst] of cases) {
      const splitter = await open(`${lead}one two three four five\n`);
      const typist = mount(splitter.remote, splitter.id);
      await typist.session.flush();
      splitter.press("Enter", split);
      typist.type(typed, "X");
      for (const { session } of isFirst ? [splitter, typist] : [typist, splitter]) await session.flush();
      const words = "one two three four five".replace(typed.replace("|", ""), typed.replace("|", "X"));
      expect((await splitter.save()).match(/[a-zX]+/g).join(" ")).toBe(
        lead.includes("top") ? `top ${words}` : words,
      );
      expect([splitter, typist].map(({ session }) => session.getState().conflicts)).toEqual([0, 0]);
    }
  });
});

it.each([
  ["Backspace", "one.\n\ntwo or three more\n", "one.twXo or thrYee more\n"],
  ["Tab", "* one\n* two or three more\n", "* one\n  * twXo or thrYee more\n"],
  ["Backspace", "* one\n* two or three more\n", "* one\n\ntwXo or thrYee more\n"],
])(
  "typing follows the words that another moves with %s, and changes, in %j",
  async (key, content, merged) => {
    for (const isMoveFirst of [true, false]) {
      const mover = await open(content);
      const typist = mount(mover.remote, mover.id);
      await typist.session.flush();
      mover.press(key, "|two");
      mover.type("thr|ee", "Y");
      typist.type("tw|o", "X");
      for (const { session } of isMoveFirst ? [mover, typist] : [typist, mover]) await session.flush();
      expect((await mover.save()).replaceAll("-", "*")).toBe(merged);
    }
  },
);

it.each([
  ["Backspace", "one.\n\ntwo or three more\n", "one.two or\n\nthree moYre\n"],
  ["Tab", "* one\n* two or three more\n", "* one\n  * two or\n  * three moYre\n"],
])("a split follows the words that another moves with %s", async (key, content, merged) => {
  for (const isMoveFirst of [true, false]) {
    const mover = await open(content);
    const splitter = mount(mover.remote, mover.id);
    await splitter.session.flush();
    mover.press(key, "|two");
    mover.type("mo|re", "Y");
    splitter.press("Enter", "|three");
    for (const { session } of isMoveFirst ? [mover, splitter] : [splitter, mover]) await session.flush();
    expect((await mover.save()).replaceAll("-", "*")).toBe(merged);
  }
});

describe("a conflict", () => {
  const list = (room) => `* Book room ${room} today!\n* other!\n`;

  async function conflict() {
    const opened = await open("* Book room 4 today\n* other\n");
    opened.type("room |4", "9");
    opened.type("today|", "!");
    opened.type("other|", "!");
    await opened.replace("room 4", "room 5");
    expect(await opened.save()).toBe(list("5"));
    expect(opened.editor.state.doc.textContent).toBe("Book room 94 today!other!");
    expect(opened.session.getState()).toMatchObject({ status: "conflict", conflicts: 1 });
    expect(opened.texts("del[data-state=conflict], ins[data-state=conflict]")).toEqual(["94", "5"]);
    return opened;
  }

  it.each([
    ["mine", "94"],
    ["theirs", "5"],
    ["both", "5 94"],
  ])("ends with %s, and no other typing is at stake", async (choice, room) => {
    const { all, save, editor, session } = await conflict();
    all(`[data-action=${choice}]`)[0].click();
    expect(await save()).toBe(list(room));
    expect([editor.state.doc.textContent, session.getState().status]).toEqual([
      `Book room ${room} today!other!`,
      "saved",
    ]);
  });

  it("lets both sides go on in the same item", async () => {
    const { type, replace, save, editor, session } = await conflict();
    type("|Book", "Do: ");
    await replace("today", "now");
    expect(await save()).toBe("* Do: Book room 5 now!\n* other!\n");
    expect(editor.state.doc.textContent).toBe("Do: Book room 94 now!other!");
    expect(session.getState().conflicts).toBe(1);
  });

  it("gives the person's words back on undo", async () => {
    const { all, save, editor } = await conflict();
    all("[data-action=theirs]")[0].click();
    await save();
    editor.commands.undo();
    expect(await save()).toBe(list("94"));
  });

  it("keeps both sides' words, and nothing twice, if the editor closes first", async () => {
    const { editor, stored } = await conflict();
    editor.destroy();
    await vi.waitFor(async () => expect(await stored()).toBe(list("5 94")));
  });

  it("is decided apart from another, also at the end of a paragraph", async () => {
    const { type, workspace, id, save, all } = await open("One two.\n\nThree four.\n");
    type("|One", "A");
    type("two.|", " Mine");
    type("four.|", " Mine");
    await workspace.documents.update(id, { content: "One two. Theirs\n\nThree four. Theirs\n" });
    expect(await save()).toBe("AOne two. Theirs\n\nThree four. Theirs\n");
    all("[data-action=mine]")[1].click();
    expect(await save()).toBe("AOne two. Theirs\n\nThree four. Mine\n");
    all("[data-action=both]")[0].click();
    expect(await save()).toBe("AOne two. Theirs Mine\n\nThree four. Mine\n");
  });
});

describe("source that is half typed", () => {
  it.each([
    ["$$\nx\n$$\n\nafter\n", "x\n$$|", "$"],
    ["<!-- note -->\n\nafter\n", "-->|", "-->"],
    ["See [a].\n\n[a]: /url\n", "[a]:|", ":"],
    ["[a]: /1\n[b]: /2\n\nSee [b].\n", "[b]:|", ":"],
    ["---\na: 1\n---\n\nBody\n", "1\n---|", "-"],
    ["::: tip\nText\n:::\n\nafter\n", "Text\n:::|", ":"],
    ["- item\n\n  $$\n  x\n  $$\n\nafter\n", "x\n$$|", "$"],
  ])("is not mended under the cursor in %j", async (content, place, end) => {
    const { editor, at, type, save } = await open(content);
    editor
      .chain()
      .setTextSelection(at(place))
      .deleteRange({ from: at(place) - end.length, to: at(place) })
      .run();
    const typed = editor.state.doc.textContent;
    expect(await save()).not.toBe(content);
    expect(editor.state.selection.$from.parent.type.spec.code).toBe(true);
    if (!content.includes("See")) expect(editor.state.doc.textContent).toBe(typed);
    type(null, end);
    editor.commands.selectAll();
    expect(await save()).toBe(content);
  });

  it("shows as it is stored once the cursor leaves", async () => {
    const { editor, at, save } = await open("<!-- note -->\n\nafter\n");
    editor
      .chain()
      .setTextSelection(at("note|"))
      .deleteRange({ from: at("note|"), to: at("-->|") })
      .run();
    expect(await save()).toBe("<!-- note\n-->\n\nafter\n");
    editor.commands.setTextSelection(at("after|"));
    await vi.waitFor(() => expect(editor.state.doc.child(0).textContent).toBe("<!-- note\n-->"));
  });
});

it("loses nothing that either side wrote, in any order of typing, saving and editing", async () => {
  const actions = fc.constantFrom(
    "type",
    "type",
    "enter",
    "list",
    "save",
    "saveWhileTyping",
    "insert",
    "append",
    "move",
  );
  const steps = fc.array(fc.tuple(actions, fc.nat(1000)), { maxLength: 14, size: "max" });
  const property = fc.asyncProperty(steps, async (all) => {
    const { editor, workspace, id, session, press, stored } = await open(
      "# T\n\none _two_\n\n* a\n    * b\n* c\n\n> q\n\n| h |\n|---|\n| r |\n",
    );
    const written = [];
    const word = () => written[written.push(String.fromCodePoint(0x4e00 + written.length)) - 1];
    const select = (choice) => {
      const places = [];
      editor.state.doc.descendants((node, position) => {
        if (node.isTextblock)
          for (let offset = 0; offset <= node.content.size; offset++) places.push(position + 1 + offset);
      });
      editor.commands.setTextSelection(places[choice % places.length]);
    };
    for (const [action, choice] of all) {
      const nodes = await workspace.documents.nodes(id);
      const node = nodes[choice % nodes.length];
      const saving = action.startsWith("save") && session.flush();
      if (action === "saveWhileTyping") for (let tick = 0; tick < choice % 40; tick++) await null;
      select(choice);
      if (action === "type" || action === "saveWhileTyping")
        editor.view.dispatch(editor.state.tr.insertText(word()));
      if (action === "enter") press("Enter");
      if (action === "list") editor.commands.toggleBulletList();
      if (action === "insert")
        await workspace.documents.edit(id, [{ op: "insertAfter", ref: node.id, content: word() }]);
      if (action === "append" && node.type !== "table")
        await workspace.documents.edit(id, [
          { op: "update", ref: node.ref, content: `${node.markdown} ${word()}` },
        ]);
      if (action === "move" && node !== nodes[0])
        await workspace.documents.edit(id, [{ op: "move", ref: node.ref, before: nodes[0].id }]);
      await saving;
    }
    await session.flush();
    editor.state.doc.check();
    const shown = editor.state.doc.textContent;
    const hasConflict = session.getState().conflicts > 0;
    editor.destroy();
    await Promise.resolve();
    await session.flush();
    const content = await stored();
    for (const text of written) expect(content).toContain(text);
    if (!hasConflict) expect(content.replace(/<br>|\P{L}/gu, "")).toBe(shown.replace(/\P{L}/gu, ""));
  });
  await fc.assert(property, { seed: 20270102, numRuns: Number(process.env.FUZZ_RUNS ?? 25) });
}, 600_000);
