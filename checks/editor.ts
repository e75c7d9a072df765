// Usage: editor.ts DATA. Opens each of DATA/markdown/*.md in Tiptap, and types one character in several paragraphs.
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { createEditorSession } from "@agent-docs/editor";
import { AgentDocsKit } from "@agent-docs/editor/tiptap/kit";
import { Editor } from "@tiptap/core";

const data = process.argv[2];
if (data === undefined) throw new Error("Pass the data folder.");
const placesPerFile = Number(process.argv[3] ?? 4);

const { JSDOM } = createRequire(import.meta.url)("jsdom");
const { window }: { window: Window } = new JSDOM("", { pretendToBeVisual: true });
Object.assign(globalThis, { window, document: window.document });

const typed = "ǆ";
const totals = { files: 0, keystrokes: 0, oneBlock: 0, oneCharacter: 0 };

/** A spread of places in the middle of the text of paragraphs, at any depth, from last to first. */
function placesIn(editor: Editor): number[] {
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

async function check(name: string, content: string): Promise<void> {
  const docs = createAgentDocs({ storage: inMemoryStorage() });
  const workspace = docs.workspace("check");
  const { id } = await workspace.documents.create({ title: name, content });
  const session = createEditorSession(workspace, id);
  const editor = new Editor({ extensions: [AgentDocsKit.configure({ session })] });
  await session.flush();
  editor.state.doc.check();
  if ((await workspace.documents.get(id)).content !== content) throw new Error(`Opening ${name} changed it.`);
  for (const place of placesIn(editor)) {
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
  await docs.close();
}

const folder = join(data, "markdown");
for (const name of readdirSync(folder).filter((file) => file.endsWith(".md"))) {
  await check(name, readFileSync(join(folder, name), "utf8"));
}
console.log(`${totals.files} files opened unchanged, ${totals.keystrokes} keystrokes saved`);
console.log(`only that block's bytes changed: ${totals.oneBlock} (target: all)`);
console.log(`only the typed character was added: ${totals.oneCharacter}`);
if (totals.keystrokes === 0 || totals.oneBlock < totals.keystrokes) process.exitCode = 1;
window.close();
