import type { EditorSession } from "@agent-docs/editor";
import { useDocumentInfo, usePermissions, useWorkspace } from "@agent-docs/react";
import { History, Library, Share2 } from "lucide-react";
import { type ReactElement, useState } from "react";
import { useLocation } from "wouter";
import { libraryPath, type Open } from "../paths.ts";
import { Problem, useAction } from "../ui/action.tsx";
import { DeleteButton } from "../ui/delete-button.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Backlinks } from "./backlinks.tsx";
import { Editor, type Spot } from "./editor.tsx";
import { HistoryDialog } from "./history-dialog.tsx";
import { SaveStatus } from "./save-status.tsx";
import { ShareDialog } from "./share-dialog.tsx";

interface Props {
  id: string;
  session: EditorSession;
  spot: Spot | undefined;
  canShare: boolean;
  onOpen: Open;
}

export function DocumentPane({ id, session, spot, canShare, onOpen }: Props): ReactElement {
  const { documents } = useWorkspace();
  const info = useDocumentInfo(id).data;
  const permissions = usePermissions().data;
  const [dialog, setDialog] = useState<"history" | "share">();
  const [, navigate] = useLocation();
  const { run, error } = useAction();
  const close = (): void => setDialog(undefined);

  function rename(input: HTMLInputElement): void {
    const title = input.value.trim();
    // With no baseVersion, since the editor's own saves move the version on, and a rename erases no text.
    if (title && title !== info?.title) void run(() => documents.update(id, { title }));
    else input.value = input.defaultValue;
  }

  return (
    <>
      <header className="bar">
        {info && <title>{`${info.title} · Agent Docs`}</title>}
        <input
          key={info?.title}
          className="grow title"
          aria-label="Title"
          defaultValue={info?.title}
          disabled={!info}
          readOnly={!permissions?.write}
          onBlur={(event) => rename(event.currentTarget)}
          onKeyDown={(event) => {
            if (event.key === "Enter" && !event.nativeEvent.isComposing) event.currentTarget.blur();
          }}
        />
        <SaveStatus session={session} />
        <IconButton icon={History} label="History" disabled={!info} onClick={() => setDialog("history")} />
        {canShare && permissions?.manage && (
          <IconButton icon={Share2} label="Share" disabled={!info} onClick={() => setDialog("share")} />
        )}
        {info && <DeleteButton item={info} />}
        <IconButton icon={Library} label="Library" onClick={() => navigate(libraryPath())} />
      </header>
      <Problem error={error} />
      <Editor id={id} session={session} spot={spot} />
      <Backlinks id={id} onOpen={onOpen} />
      {dialog === "history" && <HistoryDialog id={id} onClose={close} />}
      {dialog === "share" && <ShareDialog id={id} onClose={close} />}
    </>
  );
}
