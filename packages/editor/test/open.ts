import { AgentDocsError, createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { Editor } from "@tiptap/core";
import { onTestFinished } from "vitest";
import { createEditorSession } from "../src/index.ts";
import { AgentDocsKit } from "../src/tiptap-kit.ts";

/** The workspace behind a line that the test can cut. `documents` is a copy, so that its methods can be replaced. */
export function connect(workspace) {
  const line = { isDown: false };
  const guard =
    (call) =>
    async (...input) => {
      if (line.isDown) throw new AgentDocsError("storage_failed", "Offline.");
      return call(...input);
    };
  const guardAll = (group) =>
    Object.fromEntries(Object.entries(group).map(([name, call]) => [name, guard(call)]));
  const remote = {
    ...workspace,
    documents: guardAll(workspace.documents),
    proposals: guardAll(workspace.proposals),
    permissions: guard(workspace.permissions),
  };
  return { line, remote };
}

const kit = (session) => [AgentDocsKit.configure({ session })];

/** An editor on a document, with what a person can do in it. */
export function mount(remote, id, { extensions = kit, saveDelay = 60_000, ...options } = {}) {
  const session = createEditorSession(remote, id, { saveDelay, ...options });
  const editor = new Editor({
    extensions: extensions(session),
    editorProps: { handleScrollToSelection: () => true },
  });
  onTestFinished(() => editor.destroy());

  /** The position of the `|` in `text`, which one text node must hold without it. */
  const at = (text) => {
    let found: number | undefined;
    editor.state.doc.descendants((node, position) => {
      const index = node.text?.indexOf(text.replace("|", "")) ?? -1;
      if (index >= 0) found ??= position + index + text.indexOf("|");
    });
    if (found === undefined) throw new Error(`${text} is not in ${editor.state.doc}`);
    return found;
  };
  const moveTo = (place) => place && editor.commands.setTextSelection(at(place));
  const sendClipboard = (type, clipboardData) =>
    editor.view.dom.dispatchEvent(Object.assign(new Event(type, { cancelable: true }), { clipboardData }));
  return {
    session,
    editor,
    at,
    /** Puts the text in as it is. */
    type(place, text) {
      moveTo(place);
      editor.view.dispatch(editor.state.tr.insertText(text));
    },
    /** Types a key at a time, so that rules for typing apply. */
    keys(text, place?) {
      moveTo(place);
      for (const key of text) {
        const { from, to } = editor.state.selection;
        const insert = () => editor.state.tr.insertText(key, from, to);
        if (!editor.view.someProp("handleTextInput", (handle) => handle(editor.view, from, to, key, insert)))
          editor.view.dispatch(insert());
      }
    },
    press(key, place?) {
      moveTo(place);
      editor.view.someProp("handleKeyDown", (handle) =>
        handle(editor.view, new KeyboardEvent("keydown", { key })),
      );
    },
    /** `data` is by media type. */
    paste(data, place?) {
      moveTo(place);
      sendClipboard("paste", { getData: (type) => data[type] ?? "", files: data.files });
    },
    copy(type = "copy") {
      const data = {};
      sendClipboard(type, {
        clearData() {},
        setData: (name, value) => Object.assign(data, { [name]: value }),
      });
      return data;
    },
    all: (selector) => [...editor.view.dom.querySelectorAll<HTMLElement>(selector)],
    texts: (selector) =>
      [...editor.view.dom.querySelectorAll(selector)].map(({ textContent }) => textContent),
  };
}

/** A new document, open in Tiptap. */
export async function open(content, options = {}) {
  const docs = createAgentDocs({ storage: inMemoryStorage() });
  const workspace = docs.workspace("user");
  const { id } = await workspace.documents.create({ title: "Notes", content });
  const { line, remote } = connect(workspace);
  onTestFinished(async () => {
    await mounted.session.flush().catch(() => {});
    await docs.close();
    localStorage.clear();
  });
  const mounted = mount(remote, id, options);
  await mounted.session.flush();
  const stored = async () => (await workspace.documents.get(id)).content;
  return {
    ...mounted,
    docs,
    workspace,
    remote,
    documents: remote.documents,
    line,
    id,
    stored,
    async save() {
      await mounted.session.flush();
      return stored();
    },
    replace: (find, text) => workspace.documents.edit(id, [{ op: "replaceText", find, content: text }]),
  };
}

/** One browser's storage. `copy()` is what the next page finds after this one has ended with no warning. */
export function createStorage(items = new Map()) {
  return {
    get length() {
      return items.size;
    },
    key: (index) => [...items.keys()][index] ?? null,
    getItem: (key) => items.get(key) ?? null,
    setItem: (key, value) => void items.set(key, value),
    removeItem: (key) => void items.delete(key),
    // New keys stand for the locks that end with a page.
    copy: () => createStorage(new Map([...items].map(([key, value]) => [`${key}x`, value]))),
  };
}
