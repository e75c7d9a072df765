import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { toProseMirrorJSON } from "@agent-docs/core/markdown";
import { createEditorSession } from "@agent-docs/editor";
import { AgentDocsKit } from "@agent-docs/editor/tiptap/kit";
import { Editor } from "@tiptap/core";
import { Image } from "@tiptap/extension-image";
import { TaskItem, TaskList } from "@tiptap/extension-list";
import { TableKit } from "@tiptap/extension-table";
import { StarterKit } from "@tiptap/starter-kit";
import { markdownDocument } from "./inputs.ts";
import { measure } from "./measure.ts";

/** The page's clock is coarse, so keystrokes are timed in runs. */
const run = 3;

/** The end of the first top-level paragraph after this share of the document. */
function paragraphEnd({ state: { doc } }: Editor, share: number): number {
  let index = Math.floor(doc.childCount * share);
  while (doc.child(index).type.name !== "paragraph") index++;
  return doc.resolve(0).posAtIndex(index + 1) - 1;
}

/** Each editor scrolls in a pane of its own, so that neither's layout is charged to the other. */
function mount(): HTMLElement {
  const pane = document.body.appendChild(document.createElement("div"));
  pane.style.cssText = "height: 300px; overflow: auto; contain: strict";
  return pane;
}

function type(editor: Editor, count: number): void {
  for (let key = 0; key < count; key++)
    editor.view.dispatch(editor.state.tr.insertText(key === 2 ? " " : "x"));
}

/** Milliseconds for a keystroke's transaction and redraw, with the layout that ProseMirror forces. */
async function timeEditor(bytes: number, pendingChanges: number): Promise<Record<string, number>> {
  const content = markdownDocument(bytes);
  const workspace = createAgentDocs({ storage: inMemoryStorage() }).workspace("bench");
  const { id } = await workspace.documents.create({ title: "Notes", content });
  const paragraphs = (await workspace.documents.nodes(id)).filter((node) => node.type === "paragraph");
  const edits = paragraphs
    .filter((_, index) => index % Math.floor(paragraphs.length / pendingChanges) === 0)
    .slice(0, pendingChanges)
    .map(({ ref, markdown }) => ({
      op: "update" as const,
      ref,
      content: markdown.replace(/\p{L}+/u, "New"),
    }));
  if (edits.length > 0) await workspace.proposals.create(id, edits);

  const session = createEditorSession(workspace, id, { saveDelay: 600_000 });
  const ours = new Editor({ element: mount(), extensions: [AgentDocsKit.configure({ session })] });
  await session.flush();
  if (ours.view.dom.querySelectorAll("[data-action=accept]").length !== pendingChanges)
    throw new Error("The suggestions are not shown.");
  const extensions = [StarterKit, TableKit, TaskList, TaskItem, Image];
  const plain = new Editor({ element: mount(), extensions, content: toProseMirrorJSON(content) });
  for (const editor of [ours, plain]) editor.commands.setTextSelection(paragraphEnd(editor, 0.5));

  const keys = await measure(
    { ours: () => type(ours, run), plain: () => type(plain, run) },
    { rounds: 60, seconds: 15 },
  );
  const { save } = await measure(
    {
      save: () => {
        type(ours, 1);
        return session.flush();
      },
    },
    { rounds: 20 },
  );
  if (!(await workspace.documents.get(id)).content.includes("xx xx xx"))
    throw new Error("The typing was not saved.");
  return { plain: keys.plain / run, ours: keys.ours / run, save };
}

Object.assign(globalThis, { timeEditor });
