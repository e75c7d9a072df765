import { checkOptionNames } from "@agent-docs/core";
import { Extension } from "@tiptap/core";
import { Code } from "@tiptap/extension-code";
import { Image } from "@tiptap/extension-image";
import { TaskItem, TaskList } from "@tiptap/extension-list";
import { TableKit } from "@tiptap/extension-table";
import { StarterKit, type StarterKitOptions } from "@tiptap/starter-kit";
import { AgentDocs, type AgentDocsOptions } from "./tiptap.ts";

export interface AgentDocsKitOptions extends AgentDocsOptions {
  starterKit: Partial<StarterKitOptions>;
}

/**
 * A whole editor: Tiptap's extensions for all of GFM, set up to hold whatever Markdown can say, and `AgentDocs`. It has
 * their commands, such as `setLink`, `insertTable` and `addRowAfter`.
 */
export const AgentDocsKit: Extension<AgentDocsKitOptions> = Extension.create<AgentDocsKitOptions>({
  name: "agentDocsKit",
  addOptions: () => ({ session: undefined, starterKit: {} }),
  addExtensions() {
    checkOptionNames(this.options, ["session", "starterKit"], "AgentDocsKit");
    const { session, starterKit } = this.options;
    // Tiptap would link `main.py`. A session links the addresses that Markdown does, as they are typed.
    const link = starterKit.link !== false && {
      openOnClick: false,
      autolink: !session,
      shouldAutoLink: (text: string) => /^(?:https?:\/\/|www\.|mailto:)/i.test(text),
      ...starterKit.link,
    };
    return [
      StarterKit.configure({ ...starterKit, link, code: false }),
      Code.extend({ excludes: "code" }),
      TableKit,
      TaskList,
      TaskItem.configure({ nested: true }),
      Image.configure({ inline: true, allowBase64: true }),
      AgentDocs.configure({ session }),
    ];
  },
});
