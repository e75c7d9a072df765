import type { DocumentInfo } from "@agent-docs/core";
import { usePermissions, useWorkspace } from "@agent-docs/react";
import { Trash2 } from "lucide-react";
import { type ReactElement, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { Problem, useAction } from "./action.tsx";
import { Dialog } from "./dialog.tsx";
import { IconButton } from "./icon-button.tsx";

export function DeleteButton({
  item,
  onDeleted,
}: {
  item: DocumentInfo;
  onDeleted?: () => void;
}): ReactElement | null {
  const { documents } = useWorkspace();
  const [asking, setAsking] = useState(false);
  const { run, busy, error } = useAction();
  const permissions = usePermissions().data;
  const button = useRef<HTMLButtonElement>(null);
  const isMemory = item.type === "memory";
  const verb = isMemory ? "Forget" : "Delete";

  async function remove(): Promise<void> {
    // This button is about to go, so the focus moves to what holds it.
    const holder = button.current?.closest<HTMLElement>("[tabindex='-1']");
    await documents.delete(item.id);
    flushSync(() => setAsking(false));
    holder?.focus();
    onDeleted?.();
  }

  if (!(isMemory ? permissions?.remember : permissions?.write)) return null;
  return (
    <>
      <IconButton
        ref={button}
        icon={Trash2}
        label={`${verb} ${item.title}`}
        onClick={() => setAsking(true)}
      />
      {asking && (
        <Dialog title={`${verb} this ${item.type}?`} onClose={() => setAsking(false)}>
          <form method="dialog" className="padded stack">
            <p>
              <strong>{item.title}</strong>
            </p>
            <p className="muted">
              {isMemory ? "The agent will no longer know it." : "Any documents inside it go too."} You can
              restore it from the library.
            </p>
            <Problem error={error} />
            <div className="row end">
              <button type="submit">Cancel</button>
              <button type="button" className="danger" disabled={busy} onClick={() => run(remove)}>
                {verb}
              </button>
            </div>
          </form>
        </Dialog>
      )}
    </>
  );
}
