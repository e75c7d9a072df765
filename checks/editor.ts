// Usage: editor.ts DATA. Opens each of DATA/markdown/*.md in Tiptap, and types one character in several paragraphs.
// It also pastes each into an empty document.
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { withLineFeeds } from "@agent-docs/core/markdown";
import { createEditorSession, type EditorSession } from "@agent-docs/editor";
import { AgentDocsKit } from "@agent-docs/editor/tiptap/kit";
import { Editor } from "@tiptap/core";

const data = process.argv[2];
if (data === undefined) throw new Error("Pass the data folder.");
const placesPerFile = Number(process.argv[3] ?? 4);

const { JSDOM } = createRequire(import.meta.url)("jsdom");
const { window }: { window: Window & typeof globalThis } = new JSDOM("", { pretendToBeVisual: true });
Object.assign(globalThis, { window, document: window.document });

const typed = "ǆ";
const totals = { files: 0, keystrokes: 0, oneBlock: 0, oneCharacter: 0, pasted: 0 };

/** A spread of places in the middle of the text of paragraphs, at any depth, from last to first. */
function findPlaces(editor: Editor): number[] {
  const places: number[] = [];
  editor.state.doc.descendants((node, position, parent) => {
    if (parent?.type.name === "paragraph" && node.isText && node.marks.every(({ attrs }) => !attrs.bare)) {
      const characters = [...node.textContent];
      places.push(position + characters.slice(0, characters.length >> 1).join("").length);
    }
  });
  const stride = Math.ceil(places.length / placesPerFile);
  return places.filter((_, index) => index % stride === 0).reverse();
}

const docs = createAgentDocs({ storage: inMemoryStorage() });
const workspace = docs.workspace("check");

async function open(
  title: string,
  content: string,
): Promise<{ id: string; session: EditorSession; editor: Editor }> {
  const { id } = await workspace.documents.create({ title, content });
  const session = createEditorSession(workspace, id);
  const editorProps = { handleScrollToSelection: (): boolean => true };
  const editor = new Editor({ extensions: [AgentDocsKit.configure({ session })], editorProps });
  await session.flush();
  return { id, session, editor };
}

async function checkPasting(name: string, content: string): Promise<void> {
  const { id, session, editor } = await open(name, "");
  const clipboardData = { getData: (type: string): string => (type === "text/plain" ? content : "") };
  editor.view.dom.dispatchEvent(Object.assign(new window.Event("paste"), { clipboardData }));
  await session.flush();
  if ((await workspace.documents.get(id)).content === withLineFeeds(content)) totals.pasted++;
  else console.log(`  missed: ${name}, pasted`);
  editor.destroy();
}

async function checkTyping(name: string, content: string): Promise<void> {
  const { id, session, editor } = await open(name, content);
  editor.state.doc.check();
  if ((await workspace.documents.get(id)).content !== content) throw new Error(`Opening ${name} changed it.`);
  for (const place of findPlaces(editor)) {
    const before = await workspace.documents.blocks(id);
    const index = editor.state.doc.resolve(place).index(0);
    editor.view.dispatch(editor.state.tr.insertText(typed, place));
    await session.flush();
    const after = await workspace.documents.blocks(id);
    const [old = "", source = ""] = [before, after].map(({ blocks }) => blocks[index]?.source);
    const rest = ({ lead, blocks }: typeof before): string =>
      JSON.stringify([lead, blocks.map((block, at) => (at === index ? [block.id, block.gap] : block))]);
    const isOneBlock = rest(before) === rest(after) && source.split(typed).length > old.split(typed).length;
    const isOneCharacter = isOneBlock && source.replaceAll(typed, "") === old.replaceAll(typed, "");
    totals.keystrokes++;
    totals.oneBlock += Number(isOneBlock);
    totals.oneCharacter += Number(isOneCharacter);
    if (!isOneBlock) console.log(`  missed: ${name}, block ${index}`);
  }
  totals.files++;
  editor.destroy();
}

const folder = join(data, "markdown");
for (const name of readdirSync(folder).filter((file) => file.endsWith(".md"))) {
  const content = readFileSync(join(folder, name), "utf8");
  await checkTyping(name, content);
  await checkPasting(name, content);
}
await docs.close();
console.log(`${totals.files} files opened unchanged, ${totals.keystrokes} keystrokes saved`);
console.log(`only that block's bytes changed: ${totals.oneBlock} (target: all)`);
console.log(`only the typed character was added: ${totals.oneCharacter}`);
console.log(`pasted and stored with their own bytes: ${totals.pasted} (target: all)`);
if (totals.pasted < totals.files || totals.keystrokes === 0 || totals.oneBlock < totals.keystrokes)
  process.exitCode = 1;
window.close();
