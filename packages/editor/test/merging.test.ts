// @vitest-environment jsdom
import { AgentDocsError } from "@agent-docs/core";
import * as fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { open } from "./open.ts";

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

describe("a conflict", () => {
  async function conflict() {
    const opened = await open("Room 4\n\nother\n");
    const { documents, replace, type } = opened;
    const { edit } = documents;
    documents.edit = async (...request) => {
      documents.edit = edit;
      await replace("Room 4", "Room 4, 10:00");
      return edit(...request);
    };
    type("Room |4", "9");
    type("other|", "!");
    expect(await opened.save()).toBe("Room 4, 10:00\n\nother!\n");
    expect(opened.editor.state.doc.child(0).textContent).toBe("Room 94");
    expect(opened.session.getState()).toMatchObject({ status: "conflict", conflicts: 1 });
    expect(opened.all("[data-state=conflict] ins")[0].textContent).toBe("Room 4, 10:00");
    return opened;
  }

  it.each([
    ["mine", "Room 94"],
    ["theirs", "Room 4, 10:00"],
  ])("ends with %s", async (choice, text) => {
    const { all, save, editor, session } = await conflict();
    all(`[data-action=${choice}]`)[0].click();
    expect(await save()).toBe(`${text}\n\nother!\n`);
    expect([editor.state.doc.child(0).textContent, session.getState().status]).toEqual([text, "saved"]);
  });

  it("keeps both texts if the editor closes first", async () => {
    const { editor, stored } = await conflict();
    editor.destroy();
    await vi.waitFor(async () => expect(await stored()).toBe("Room 4, 10:00\n\nRoom 94\n\nother!\n"));
  });
});

describe("a failed save", () => {
  it("keeps the text, and is tried again", async () => {
    const { documents, session, type, stored } = await open("a\n");
    vi.spyOn(documents, "edit").mockRejectedValueOnce(new AgentDocsError("storage_failed", "Offline."));
    type("a|", "b");
    await expect(session.flush()).rejects.toThrow("Offline.");
    expect(session.getState()).toMatchObject({ status: "error", error: { message: "Offline." } });
    await vi.waitFor(() => expect(session.getState().status).toBe("saved"), 10_000);
    expect(await stored()).toBe("ab\n");
  });

  it("that did land is not applied twice", async () => {
    const { documents, workspace, session, press, type, save } = await open("a\n");
    vi.spyOn(documents, "edit").mockImplementationOnce(async (...request) => {
      await workspace.documents.edit(...request);
      throw new TypeError("fetch failed");
    });
    press("Enter", "a|");
    type(null, "b");
    await expect(session.flush()).rejects.toThrow("fetch failed");
    type(null, "c");
    expect(await save()).toBe("a\n\nbc\n");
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
