import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { toProseMirrorJSON } from "@agent-docs/core/markdown";
import { createEditorSession } from "@agent-docs/editor";
import { AgentDocsKit } from "@agent-docs/editor/tiptap/kit";
import { Editor } from "@tiptap/core";
import { Image } from "@tiptap/extension-image";
import { TaskItem, TaskList } from "@tiptap/extension-list";
import { TableKit } from "@tiptap/extension-table";
import { StarterKit } from "@tiptap/starter-kit";
import { markdownDocument, shortTexts } from "./inputs.ts";
import { measure } from "./measure.ts";

/** The page's clock is coarse, so keystrokes are timed in runs. */
const run = 3;

const contents = {
  "100 KB": () => markdownDocument(100_000),
  "1 MB": () => markdownDocument(1_000_000),
  "A list of 10,000 items": () =>
    shortTexts(10_000)
      .map((text) => `* ${text}\n`)
      .join(""),
};

export type DocumentName = keyof typeof contents;

/** The end of the first paragraph after the middle that is a block, or is in the document's one list. */
function findMiddle({ state: { doc } }: Editor): number {
  let found: number | undefined;
  doc.nodesBetween(doc.content.size >> 1, doc.content.size, (node, position) => {
    if (node.type.name === "paragraph") found ??= position + node.nodeSize - 1;
    return doc.childCount <= 2;
  });
  return found ?? 1;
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
async function timeEditor(name: DocumentName, pendingChanges: number): Promise<Record<string, number>> {
  const content = contents[name]();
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
  for (const editor of [ours, plain]) editor.commands.setTextSelection(findMiddle(editor));

  const keys = await measure(
    { ours: () => type(ours, run), plain: () => type(plain, run) },
    { rounds: 60, seconds: 10 },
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
