import type { DocumentInfo } from "@agent-docs/core";
import { useWorkspace } from "@agent-docs/react";
import { Trash2 } from "lucide-react";
import { type ReactElement, useState } from "react";
import { Problem, useAction } from "./action.tsx";
import { Dialog } from "./dialog.tsx";
import { IconButton } from "./icon-button.tsx";

export function DeleteButton({
  item,
  onDeleted,
}: {
  item: DocumentInfo;
  onDeleted?: () => void;
}): ReactElement {
  const { documents } = useWorkspace();
  const [asking, setAsking] = useState(false);
  const { run, busy, error } = useAction();

  async function remove(): Promise<void> {
    await documents.delete(item.id);
    setAsking(false);
    onDeleted?.();
  }

  return (
    <>
      <IconButton icon={Trash2} label={`Delete ${item.title}`} onClick={() => setAsking(true)} />
      {asking && (
        <Dialog title={`Delete this ${item.type}?`} onClose={() => setAsking(false)}>
          <form method="dialog" className="padded stack">
            <p>
              <strong>{item.title}</strong>
            </p>
            <p className="muted">
              {item.type === "memory" ? "The agent will forget it." : "Any documents inside it go too."} You
              can restore it from the library.
            </p>
            <Problem error={error} />
            <div className="row end">
              <button type="submit">Cancel</button>
              <button type="button" className="danger" disabled={busy} onClick={() => run(remove)}>
                Delete
              </button>
            </div>
          </form>
        </Dialog>
      )}
    </>
  );
}
