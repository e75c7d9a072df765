// @vitest-environment jsdom
import { createTools } from "@agent-docs/core";
import { schema, toProseMirrorJSON } from "@agent-docs/core/markdown";
import { Editor } from "@tiptap/core";
import { StarterKit } from "@tiptap/starter-kit";
import { Schema } from "prosemirror-model";
import { EditorState, Plugin } from "prosemirror-state";
import { EditorView } from "prosemirror-view";
import { describe, expect, it, vi } from "vitest";
import { createEditorSession } from "../src/index.ts";
import { createBlockReader } from "../src/sync/remote-blocks.ts";
import { AgentDocs } from "../src/tiptap.ts";
import { AgentDocsKit } from "../src/tiptap-kit.ts";
import { open } from "./open.ts";

const everything = `---
a: 1
---

Title
=====

A _wrapped_
line with [\`code\`][ref], **\`bold\`**, ![i](/i.png), $x$, [[Page]] and <kbd>K</kbd>.

* plain
* [x] task

+ [ ] a
    + nested

| a   | b   |
|:----|----:|
| 1   | 2   |

::: tip
Text
:::

[ref]: /url
`;

describe("typing keeps the author's bytes", () => {
  it.each([
    ["_one_ and __two__ &amp; 3\\.", "on|e", "_onXe_ and __two__ &amp; 3\\."],
    ["a [link][r] b\n\n[r]: /u", "li|nk", "a [liXnk][r] b\n\n[r]: /u"],
    ["one  \n   two\nthree", "two|", "one  \n   twoX\nthree"],
    ["_a_ [one] [two]\n\n[one]: /1\n[two]: /2", "on|e", "_a_ [onXe](/1) [two]\n\n[one]: /1\n[two]: /2"],
    ["- a\n    - b\n\n\n- c\n    - d", "c|", "- a\n    - b\n\n\n- cX\n    - d"],
    ["Title\n=====", "Title|", "TitleX\n====="],
    ["*   a\n*   _b_\n    + c", "c|", "*   a\n*   _b_\n    + cX"],
    ["1) a\n1) b\n1) c", "b|", "1) a\n1) bX\n1) c"],
    ["a   | b\n----|----\none | two", "|two", "a   | b\n----|----\none | Xtwo"],
    [">quote\nlazy", "lazy|", ">quote\nlazyX"],
    ["    code\n    more", "more|", "    code\n    moreX"],
    ["\uFEFF# T\r\n\r\none\r\n_two_\r\n", "one|", "\uFEFF# T\r\n\r\noneX\r\n_two_\r\n"],
    ["---\na: 1\n---\n\ntext", "a: 1|", "---\na: 1X\n---\n\ntext"],
    ["**截止：**周五", "周|五", "**截止：**周X五"],
  ])("in %j", async (before, place, after) => {
    const { type, save } = await open(before);
    type(place, "X");
    expect(await save()).toBe(after);
  });

  it.each([
    ["*   _a_\n\t+ b\n*   c\n", "b|", "*   _a_\n\t+ b\n\t+ new\n*   c\n"],
    ["1. _a_\n1. b\n1. c\n", "a|", "1. _a_\n1. new\n1. b\n1. c\n"],
    ["> * [X] _a_ z\n> * [X] b\n", "z|", "> * [X] _a_ z\n> * [ ] new\n> * [X] b\n"],
  ])("around a new item in %j", async (before, place, after) => {
    const { editor, press, type, save } = await open(before);
    press("Enter", place);
    editor.commands.unsetAllMarks();
    editor.view.dispatch(editor.state.tr.setStoredMarks([]));
    type(null, "new");
    expect(await save()).toBe(after);
  });

  it("around a new row", async () => {
    const { editor, at, save } = await open("| a   | b |\n|-----|---|\n| _c_ | d |\n");
    editor.chain().setTextSelection(at("d|")).addRowAfter().run();
    expect(await save()).toBe("| a   | b |\n|-----|---|\n| _c_ | d |\n|  |  |\n");
  });

  it("when a deleted block comes back by undo", async () => {
    const { editor, save } = await open("a\n\n__b__\n\nc\n");
    editor.commands.deleteRange({ from: 3, to: 6 });
    expect(await save()).toBe("a\n\nc\n");
    editor.commands.undo();
    expect(await save()).toBe("a\n\n__b__\n\nc\n");
  });
});

it("saves nothing for opening, an empty paragraph or a space at the end", async () => {
  const { session, press, type, save } = await open(everything);
  press("Enter", "Title|");
  type("plain|", " ");
  expect(await save()).toBe(everything);
  expect(session.getState()).toMatchObject({ status: "saved", version: 1 });
});

it("sends one edit through a hashed ref for a keystroke, with no read, and by itself", async () => {
  const { documents, type, stored } = await open("a\n\nb\n", { saveDelay: 1 });
  const [edit, blocks] = [vi.spyOn(documents, "edit"), vi.spyOn(documents, "blocksSince")];
  type("b|", "*c*");
  await vi.waitFor(async () => expect(await stored()).toBe("a\n\nb\\*c\\*\n"));
  expect(edit.mock.calls.map(([, edits]) => edits)).toEqual([
    [{ op: "update", ref: expect.stringMatching(/^2[a-z]{3}$/), content: "b\\*c\\*" }],
  ]);
  expect(blocks).not.toHaveBeenCalled();
});

it.each([
  "> * az\nunquoted\n",
  "* top\n  * b\n  az\n",
  "| h |\n|---|\n| az |  \n| b |\n",
  "| h | i | j |\n|---|---|---|\n| az | [[b|c]] |\n",
])("typing does not tidy the rest of its item or row in %j", async (content) => {
  const { type, save } = await open(content);
  type("a|z", "X");
  expect(await save()).toBe(content.replace("az", "aXz"));
});

describe("a long document", () => {
  const long = (word) =>
    Array.from({ length: 400 }, (_, n) => `${word} ${n}:${" text".repeat(80)}\n`).join("\n");

  it("is fetched only near what changed", async () => {
    const { documents, editor, press, type, replace, save } = await open(`- item\n\n${long("Old")}`);
    const reads = vi.spyOn(documents, "blocksSince");
    press("Enter", "item|");
    type(null, "new");
    await save();
    await replace("Old 300:", "New 300:");
    await vi.waitFor(() => expect(editor.state.doc.child(301).textContent).toMatch(/^New 300:/));
    expect(await save()).toBe(`- item\n- new\n\n${long("Old").replace("Old 300:", "New 300:")}`);
    const sizes = reads.mock.settledResults.map(({ value }) => JSON.stringify(value).length);
    expect(sizes).toHaveLength(2);
    expect(Math.max(...sizes)).toBeLessThan(long("Old").length / 10);
  });

  it.each([
    ["", "*   _a_ b%z\n    + c\n", "*   new\n"],
    ["", "* _a_ b%z\r\n", "* new\r\n"],
    ["", "1. b%z\n", "1. new\n"],
    ["| h | i |\n|---|--:|\n", "| _a_   | b%z |\n"],
  ])(
    "sends only the item or row that is typed in, and keeps the bytes of %j%j",
    async (header, line, added) => {
      const lines = Array.from({ length: 130 }, (_, n) => line.replace("%", `${n}`));
      const { documents, press, type, save } = await open(header + lines.join(""));
      const [edits, reads] = [vi.spyOn(documents, "edit"), vi.spyOn(documents, "blocksSince")];
      for (const n of [64, 65]) {
        type(`b${n}|z`, "X");
        lines[n] = lines[n].replace("z", "Xz");
        expect(await save()).toBe(header + lines.join(""));
      }
      expect([JSON.stringify(edits.mock.calls).length < 300, reads.mock.calls]).toEqual([true, []]);
      if (!added) return;
      press("Enter", "b70z|");
      await save();
      type(null, "new");
      expect(await save()).toBe(lines.join("").replace(/b70z\r?\n/, `$&${added}`));
    },
  );

  it("is not mixed with a purged one that had its id", async () => {
    const { workspace, id } = await open(long("Old"));
    const read = createBlockReader(workspace.documents, id);
    await read();
    await workspace.documents.delete(id);
    await workspace.documents.purge(id);
    await workspace.documents.create({ id, title: "Again", content: long("New") });
    expect((await read()).blocks).toEqual((await workspace.documents.blocks(id)).blocks);
  });
});

describe("ids", () => {
  const idsOf = (editor) => {
    const ids = [];
    editor.state.doc.descendants(
      (node) => void (node.attrs.id && ids.push([node.attrs.id, node.textContent])),
    );
    return ids;
  };

  it("stay with the text when Enter is pressed at its start, and none occurs twice", async () => {
    const { editor, workspace, id, press, type, save } = await open("first\n\n- item\n");
    press("Enter", "|item");
    press("Enter", "|first");
    expect(idsOf(editor)).toEqual([
      [1, "first"],
      [2, "item"],
      [3, "item"],
    ]);
    editor.commands.setTextSelection(1);
    type(null, "new");
    expect(await save()).toBe("new\n\nfirst\n\n-\n- item\n");
    const [added, first, list] = await workspace.documents.nodes(id);
    expect([first.id, list.children[1].id]).toEqual([1, 3]);
    expect(idsOf(editor)).toEqual([
      [added.id, "new"],
      [1, "first"],
      [2, "item"],
      [list.children[0].id, ""],
      [3, "item"],
    ]);
  });

  it("stay with a paragraph that becomes a list", async () => {
    const { editor, at, workspace, id, save } = await open("a\n\n_b_\n");
    editor.chain().setTextSelection(at("b|")).toggleBulletList().run();
    expect(await save()).toBe("a\n\n- _b_\n");
    expect((await workspace.documents.nodes(id)).map((node) => node.id)).toEqual([1, 2]);
  });
});

it("keeps a new list apart from the list before it", async () => {
  const { editor, type, save } = await open("- a\n");
  editor.chain().insertContentAt(editor.state.doc.content.size, { type: "paragraph" }).toggleTaskList().run();
  type(null, "b");
  expect(await save()).toBe("- a\n\n* [ ] b\n");
});

it("fills an empty document, and empties one with more blocks than a batch takes", async () => {
  const { editor, type, save } = await open("");
  type(null, "a");
  expect(await save()).toBe("a\n");
  editor.commands.setContent("<p>x</p>".repeat(1100));
  expect(await save()).toBe(`${"x\n\n".repeat(1099)}x\n`);
  editor.commands.clearContent();
  expect(await save()).toBe("");
});

it("saves when the editor is destroyed, and carries on when its plugins change", async () => {
  const { editor, type, stored } = await open("a\n");
  type("a|", "b");
  editor.registerPlugin(new Plugin({}));
  await Promise.resolve();
  type(null, "c");
  editor.destroy();
  await vi.waitFor(async () => expect(await stored()).toBe("abc\n"));
});

it("shows unsaved text to the editor tools", async () => {
  const { workspace, session, type, id } = await open("# T\n\n_a_\n");
  type("a|", "b");
  const { getDocumentText } = createTools(workspace, { editor: session.bridge });
  expect(await getDocumentText.execute({}, { toolCallId: "1", messages: [] })).toMatchObject({
    docId: id,
    title: "Notes",
    content: "# T\n\n_ab_\n",
  });
});

describe("schemas", () => {
  it("the kit loads the exported JSON with its content check on, and holds all of it as nodes", async () => {
    const editor = new Editor({
      extensions: [AgentDocsKit],
      content: toProseMirrorJSON(everything),
      enableContentCheck: true,
    });
    editor.state.doc.check();
    expect(editor.state.doc.child(1).attrs.id).toBe(2);
    editor.destroy();
    expect(String((await open(everything)).editor.state.doc)).not.toContain("raw");
  });

  it("StarterKit alone keeps what it lacks as source", async () => {
    const { editor, type, save } = await open(everything, {
      extensions: (session) => [StarterKit, AgentDocs.configure({ session })],
    });
    editor.state.doc.check();
    type("line| with", "s");
    type("nested|", "!");
    expect(await save()).toBe(everything.replace("line", "lines").replace("nested", "nested!"));
  });

  it("plain ProseMirror works with core's schema, and refuses one that could lose text", async () => {
    const { workspace, id, stored } = await open(everything);
    const session = createEditorSession(workspace, id);
    const view = new EditorView(null, { state: EditorState.create({ schema, plugins: [session.plugin] }) });
    expect(view.editable).toBe(false);
    await session.flush();
    view.dispatch(view.state.tr.insertText("A ", view.state.doc.child(0).nodeSize + 1));
    await session.flush();
    view.destroy();
    expect(await stored()).toBe(everything.replace("Title", "A Title"));
    const poor = new Schema({ nodes: { doc: { content: "text*" }, text: {} } });
    expect(() => EditorState.create({ schema: poor, plugins: [session.plugin] })).toThrow(/addedNodes/);
  });
});
