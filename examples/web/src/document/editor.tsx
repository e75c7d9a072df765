import type { EditorSession } from "@agent-docs/editor";
import { AgentDocsKit } from "@agent-docs/editor/tiptap/kit";
import { useWorkspace } from "@agent-docs/react";
import { EditorContent, type Editor as Tiptap, useEditor } from "@tiptap/react";
import { type ReactElement, useEffect, useSyncExternalStore } from "react";
import { Problem, useAction } from "../ui/action.tsx";
import { Empty } from "../ui/empty.tsx";
import { FormatBar } from "./format-bar.tsx";
import { ReviewBar } from "./review-bar.tsx";

/** A block, item or row to scroll to. Each request is a new object. */
export interface Spot {
  documentId: string;
  ref: string | null;
}

const editorProps = {
  attributes: { id: "text", class: "prose sheet", role: "textbox", "aria-label": "Document", tabindex: "0" },
};

/** A ref starts with the node's id. */
function scrollTo(editor: Tiptap, ref: string): void {
  editor.state.doc.descendants(({ attrs }, position) => {
    if (attrs.id !== Number.parseInt(ref, 10)) return true;
    const element = editor.view.nodeDOM(position) as HTMLElement;
    element.scrollIntoView({ block: "center" });
    element.animate({ backgroundColor: ["#fc05", "#fc05", "transparent"] }, 2000);
    return false;
  });
}

interface Props {
  id: string;
  session: EditorSession;
  spot: Spot | undefined;
}

/** The session loads and saves the document, follows others' changes, and shows proposals in place. */
export function Editor({ id, session, spot }: Props): ReactElement {
  const editor = useEditor({ extensions: [AgentDocsKit.configure({ session })], editorProps }, [session]);
  const isGone = useSyncExternalStore(session.subscribe, () => session.getState().status === "gone");
  const isLoaded = useSyncExternalStore(session.subscribe, () => session.getState().version !== null);
  const canWrite = useSyncExternalStore(session.subscribe, () => session.getState().canWrite);
  const { documents } = useWorkspace();
  const { run, error } = useAction();
  useEffect(() => {
    if (isLoaded && spot?.documentId === id && spot.ref && !editor.isDestroyed) scrollTo(editor, spot.ref);
  }, [editor, id, isLoaded, spot]);

  return (
    <>
      {isGone ? (
        <Empty title="This document is not here">
          It was deleted, or the link is wrong.
          <button type="button" onClick={() => run(() => documents.restore(id))}>
            Restore it
          </button>
          <Problem error={error} />
        </Empty>
      ) : (
        (canWrite || !isLoaded) && <FormatBar editor={editor} />
      )}
      <EditorContent editor={editor} className="scroll" hidden={isGone} />
      {!isGone && <ReviewBar session={session} />}
    </>
  );
}
