import type { Workspace } from "@agent-docs/core";
import { shortTexts } from "../inputs.ts";

const notesPerFolder = 100;

/** Folders of notes that each link to the next, and as many memories and messages as there are notes. */
export async function fill(workspace: Workspace, size: number): Promise<void> {
  const { documents, memory, conversations, search } = workspace;
  const texts = shortTexts(size);
  for (let start = 0; start < size; start += notesPerFolder) {
    const parentId = `folder-${start}`;
    const own = texts.slice(start, start + notesPerFolder);
    const notes = own.map((text, index) => {
      const number = start + index;
      return {
        id: `note-${number}`,
        parentId,
        title: `Note ${number}`,
        tags: [parentId, "note"],
        content: `${text}\n\n## Next\n\nSee [[Note ${number + 1}]].\n`,
      };
    });
    await documents.createAll([{ id: parentId, title: parentId }, ...notes]);
    await memory.rememberAll(own.map((content) => ({ content })));
    await conversations.append(
      `chat-${start}`,
      own.map((text, index) => ({ role: index % 2 ? "assistant" : "user", text })),
    );
  }
  await Promise.all([search("note"), search("note", { type: "conversation" }), documents.links("note-1")]);
}
