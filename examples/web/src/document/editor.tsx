import type { EditorSession } from "@agent-docs/editor";
import { AgentDocsKit } from "@agent-docs/editor/tiptap/kit";
import { useWorkspace } from "@agent-docs/react";
import { EditorContent, useEditor } from "@tiptap/react";
import { type ReactElement, useSyncExternalStore } from "react";
import { Problem, useAction } from "../ui/action.tsx";
import { Empty } from "../ui/empty.tsx";
import { FormatBar } from "./format-bar.tsx";

const editorProps = { attributes: { class: "prose sheet", role: "textbox", "aria-label": "Document" } };

/** The session loads and saves the document, follows others' changes, and shows proposals in place. */
export function Editor({ id, session }: { id: string; session: EditorSession }): ReactElement {
  const editor = useEditor({ extensions: [AgentDocsKit.configure({ session })], editorProps }, [session]);
  const gone = useSyncExternalStore(session.subscribe, () => session.getState().status === "gone");
  const { documents } = useWorkspace();
  const { run, error } = useAction();

  return (
    <>
      {gone ? (
        <Empty title="This document is not here">
          It was deleted, or the link is wrong.
          <button type="button" onClick={() => run(() => documents.restore(id))}>
            Restore it
          </button>
          <Problem error={error} />
        </Empty>
      ) : (
        <FormatBar editor={editor} />
      )}
      <EditorContent editor={editor} className="scroll" hidden={gone} />
    </>
  );
}
