import { createEditorSession } from "@agent-docs/editor";
import { useProposals, useTree, useWorkspace } from "@agent-docs/react";
import { FileText, FolderTree, MessageSquare } from "lucide-react";
import { type ReactElement, useMemo, useState } from "react";
import { flushSync } from "react-dom";
import { useLocation, useRoute } from "wouter";
import type { Backend } from "./backend/backend.ts";
import { Chat } from "./chat/chat.tsx";
import { DocumentPane } from "./document/document-pane.tsx";
import type { Spot } from "./document/editor.tsx";
import { Library } from "./library/library.tsx";
import { documentPath } from "./paths.ts";
import { Sidebar } from "./sidebar/sidebar.tsx";
import { Empty } from "./ui/empty.tsx";

/** A phone shows one pane at a time. */
const panes = [
  { name: "sidebar", label: "Documents", Icon: FolderTree },
  { name: "document", label: "Editor", Icon: FileText },
  { name: "chat", label: "Chat", Icon: MessageSquare },
] as const;

/** The document in the URL. It stays open behind the library, whose URLs name none. At first, the first one. */
function useOpenId(first: string | undefined): string | undefined {
  const [, route] = useRoute("/documents/:id");
  const [last, setLast] = useState<string>();
  const id = route?.id ?? last ?? first;
  if (id !== last) setLast(id);
  return id;
}

export function App({ backend }: { backend: Backend }): ReactElement {
  const workspace = useWorkspace();
  const [, navigate] = useLocation();
  const [inLibrary, library] = useRoute("/library/:id?");
  const [pane, setPane] = useState<(typeof panes)[number]["name"]>("document");
  const waiting = useProposals({ status: "pending" }).data?.total ?? 0;
  const { data: roots, loading } = useTree({ depth: 1 });
  const openId = useOpenId(roots?.[0]?.id);
  const session = useMemo(
    () => (openId ? createEditorSession(workspace, openId) : undefined),
    [workspace, openId],
  );

  const [spot, setSpot] = useState<Spot>();

  function open(id: string, ref: string | null = null): void {
    setSpot({ documentId: id, ref });
    navigate(documentPath(id));
    setPane("document");
  }

  return (
    <div className="app" data-pane={pane}>
      <button
        type="button"
        className="skip"
        onClick={() => {
          flushSync(() => setPane("document"));
          document.getElementById("text")?.focus();
        }}
      >
        Skip to the document
      </button>
      <Sidebar backend={backend} openId={openId} onOpen={open} />
      <main className="pane document" tabIndex={-1}>
        {openId && session ? (
          <DocumentPane
            key={openId}
            id={openId}
            session={session}
            spot={spot}
            canShare={backend.mode === "server"}
            onOpen={open}
          />
        ) : (
          !loading && <Empty title="No documents yet">Make one in the sidebar, or ask the agent to.</Empty>
        )}
      </main>
      <Chat backend={backend} session={session} onOpen={open} />
      <nav className="pane-switch" aria-label="Panes">
        {panes.map(({ name, label, Icon }) => (
          <button key={name} type="button" aria-pressed={pane === name} onClick={() => setPane(name)}>
            <Icon /> {label}
            {name === "chat" && waiting > 0 && <span className="count">{waiting}</span>}
          </button>
        ))}
      </nav>
      {inLibrary && (
        <Library
          id={library.id}
          onOpen={open}
          onClose={() => navigate(openId ? documentPath(openId) : "/")}
        />
      )}
    </div>
  );
}
