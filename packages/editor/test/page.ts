import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { Editor } from "@tiptap/core";
import { createEditorSession } from "../src/index.ts";
import { AgentDocsKit } from "../src/tiptap-kit.ts";

/** What browser.test.ts runs in Chromium. */
Object.assign(window, {
  async start(content: string) {
    const workspace = createAgentDocs({ storage: inMemoryStorage() }).workspace("user");
    const { id } = await workspace.documents.create({ title: "Notes", content });
    const session = createEditorSession(workspace, id, { saveDelay: 5 });
    const editor = new Editor({ element: document.body, extensions: [AgentDocsKit.configure({ session })] });
    await session.flush();
    const edits = (find: string, text: string) => [{ op: "replaceText" as const, find, content: text }];
    Object.assign(window, {
      editor,
      stored: async () => (await workspace.documents.get(id)).content,
      replace: (find, text) => workspace.documents.edit(id, edits(find, text)),
      propose: (find, text) => workspace.proposals.create(id, edits(find, text)),
    });
  },
});
