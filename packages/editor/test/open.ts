import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { Editor } from "@tiptap/core";
import { onTestFinished } from "vitest";
import { createEditorSession } from "../src/index.ts";
import { AgentDocsKit } from "../src/tiptap-kit.ts";

/** A document open in Tiptap. `documents` replaces methods for the editor alone, as a bad network would. */
export async function open(
  content,
  { extensions = (session) => [AgentDocsKit.configure({ session })], saveDelay = 60_000 } = {},
) {
  const docs = createAgentDocs({ storage: inMemoryStorage() });
  const workspace = docs.workspace("user");
  const { id } = await workspace.documents.create({ title: "Notes", content });
  const documents = { ...workspace.documents };
  const session = createEditorSession({ ...workspace, documents }, id, { saveDelay });
  const editor = new Editor({
    extensions: extensions(session),
    editorProps: { handleScrollToSelection: () => true },
  });
  onTestFinished(async () => {
    editor.destroy();
    await session.flush().catch(() => {});
    await docs.close();
  });
  await session.flush();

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
  const stored = async () => (await workspace.documents.get(id)).content;
  return {
    workspace,
    id,
    documents,
    session,
    editor,
    at,
    stored,
    type(place, text) {
      if (place) editor.commands.setTextSelection(at(place));
      editor.view.dispatch(editor.state.tr.insertText(text));
    },
    press(key, place?) {
      if (place) editor.commands.setTextSelection(at(place));
      editor.view.someProp("handleKeyDown", (handle) =>
        handle(editor.view, new KeyboardEvent("keydown", { key })),
      );
    },
    async save() {
      await session.flush();
      return stored();
    },
    replace: (find, text) => workspace.documents.edit(id, [{ op: "replaceText", find, content: text }]),
    all: (selector) => [...editor.view.dom.querySelectorAll<HTMLElement>(selector)],
  };
}
