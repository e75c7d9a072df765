import { useDocument, useMemory, usePermissions } from "@agent-docs/react";
import { ArrowLeft, Pin } from "lucide-react";
import type { ReactElement } from "react";
import { useLocation } from "wouter";
import { libraryPath } from "../paths.ts";
import { Problem, useAction } from "../ui/action.tsx";
import { DeleteButton } from "../ui/delete-button.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Time } from "../ui/time.tsx";
import { MemoryDetail } from "./memory-detail.tsx";

export function LibraryDetail({ id, onOpen }: { id: string; onOpen(id: string): void }): ReactElement {
  const { data: item, error, update } = useDocument(id);
  const memory = useMemory(item?.type === "memory" ? id : null).data;
  const canRemember = usePermissions().data?.remember;
  const action = useAction();
  const [, navigate] = useLocation();
  const back = (): void => navigate(libraryPath() + location.search);

  return (
    <>
      <div className="row detail-bar">
        <IconButton icon={ArrowLeft} label="Back to the list" autoFocus onClick={back} />
        <strong className="grow clip">{item?.type === "memory" ? "Memory" : item?.title}</strong>
        {item?.type === "memory" && (
          <IconButton
            icon={Pin}
            label="Always tell the agent"
            aria-pressed={item.pinned}
            disabled={!canRemember}
            onClick={() => action.run(() => update({ pinned: !item.pinned }))}
          />
        )}
        {item && <DeleteButton item={item} onDeleted={back} />}
      </div>
      <Problem error={action.error ?? error} />
      {memory ? (
        <MemoryDetail memory={memory} />
      ) : (
        <article className="scroll padded">{item && <Markdown text={item.content} />}</article>
      )}
      {item && (
        <footer className="row">
          <span className="badge">{item.category ?? item.type}</span>
          <span className="grow muted">
            <Time at={item.updatedAt} />
          </span>
          {item.type === "document" && (
            <button type="button" onClick={() => onOpen(id)}>
              Open
            </button>
          )}
        </footer>
      )}
    </>
  );
}
