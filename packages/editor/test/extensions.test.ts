// @vitest-environment jsdom
import { Editor, Extension, Node } from "@tiptap/core";
import { Plugin, PluginKey } from "prosemirror-state";
import { expect, it } from "vitest";
import { createEditorSession } from "../src/index.ts";
import { AgentDocs } from "../src/tiptap.ts";
import { AgentDocsKit } from "../src/tiptap-kit.ts";
import { mount, open } from "./open.ts";

// These stand in for Tiptap's extensions, with their names, attributes and behaviour.
const TableOfContents = Extension.create({
  name: "tableOfContents",
  addGlobalAttributes: () => [
    { types: ["heading"], attributes: { id: { default: null }, "data-toc-id": { default: null } } },
  ],
  addProseMirrorPlugins: () => [
    new Plugin({
      appendTransaction(_transactions, _before, { tr, doc }) {
        doc.descendants((node, position) => {
          if (node.type.name !== "heading" || node.attrs["data-toc-id"]) return;
          const id = crypto.randomUUID();
          tr.setNodeMarkup(position, undefined, { ...node.attrs, id, "data-toc-id": id });
        });
        return tr.docChanged ? tr : null;
      },
    }),
  ],
});
const atom = (name, inline, attribute) =>
  Node.create({
    name,
    group: inline ? "inline" : "block",
    inline,
    atom: true,
    addAttributes: () => ({ [attribute]: { default: "" } }),
    renderHTML: () => [inline ? "span" : "div"],
  });
const beside = (...others) => ({ extensions: (session) => [AgentDocsKit.configure({ session }), ...others] });

it("leaves a heading's id to a table of contents, and still follows the heading", async () => {
  const { editor, type, replace, save } = await open("# Old\n\ntext\n\n## Two ##\n", beside(TableOfContents));
  const { id } = editor.state.doc.child(0).attrs;
  type("text|", "!");
  await replace("Old", "New");
  type("Two|", "!");
  expect(await save()).toBe("# New\n\ntext!\n\n## Two! ##\n");
  expect(editor.state.doc.child(0).attrs.id).toEqual(expect.stringMatching(id));
});

it("reads and writes the formulas of Mathematics", async () => {
  const math = beside(atom("inlineMath", true, "latex"), atom("blockMath", false, "latex"));
  const { editor, workspace, id, at, save, texts } = await open("So $a$ and\n\n$$ b $$\n", math);
  expect(String(editor.state.doc)).toContain('paragraph("So ", inlineMath, " and"), blockMath');
  editor.commands.insertContentAt(at("and|"), { type: "inlineMath", attrs: { latex: "x^2" } });
  editor.commands.insertContentAt(0, { type: "blockMath", attrs: { latex: "y" } });
  expect(await save()).toBe("$$\ny\n$$\n\nSo $a$ and$x^2$\n\n$$ b $$\n");
  await workspace.proposals.create(id, [{ op: "replaceText", find: "$a$", content: "$z$" }]);
  await save();
  expect(texts("details[open] ins")).toEqual(["z"]);
});

it("says which node it cannot save, and saves the rest", async () => {
  const { editor, session, type, stored, save } = await open("a\n", beside(atom("video", false, "src")));
  type("a|", "b");
  editor.commands.insertContentAt(0, { type: "video", attrs: { src: "/film" } });
  await expect(session.flush()).rejects.toThrow(/video/);
  expect([await stored(), session.getState().status]).toEqual(["ab\n", "error"]);
  editor.commands.deleteRange({ from: 0, to: 1 });
  expect([await save(), session.getState().status]).toEqual(["ab\n", "saved"]);
});

it.each([
  Extension.create({ name: "collaboration" }),
  Extension.create({
    name: "own",
    addProseMirrorPlugins: () => [new Plugin({ key: new PluginKey("y-sync") })],
  }),
])("refuses to share an editor with Yjs", async (extension) => {
  const { workspace, id } = await open("a\n");
  expect(() => mount(workspace, id, beside(extension))).toThrow(/transformFor/);
});

it("refuses an option that it does not know", async () => {
  const { workspace, id, session } = await open("a\n");
  for (const [create, name] of [
    [() => createEditorSession(workspace, id, { savedelay: 1 }), "savedelay"],
    [() => createEditorSession(workspace, id, { saveDelay: "1s" }), "saveDelay"],
    [() => createEditorSession(workspace, id, { labels: { acept: "Ja" } }), "acept"],
    [() => new Editor({ extensions: [AgentDocsKit.configure({ sesion: session })] }), "sesion"],
    [() => new Editor({ extensions: [AgentDocs.configure({ readOnly: true })] }), "readOnly"],
  ])
    expect(create).toThrow(
      expect.objectContaining({ code: "invalid_input", message: expect.stringContaining(name) }),
    );
});
