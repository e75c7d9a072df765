import type { EditorSession } from "@agent-docs/editor";
import { type ReactElement, useSyncExternalStore } from "react";
import { useAction } from "../ui/action.tsx";

const labels = {
  loading: "",
  saved: "Saved",
  unsaved: "Saving…",
  saving: "Saving…",
  conflict: "Conflict",
  error: "Not saved",
  gone: "",
};

export function SaveStatus({ session }: { session: EditorSession }): ReactElement {
  const { status, error } = useSyncExternalStore(session.subscribe, session.getState);
  const { run, busy } = useAction();

  return (
    <>
      <output className="status" aria-label="Save status" data-status={status} title={error?.message}>
        {labels[status]}
      </output>
      {status === "error" && (
        <button type="button" disabled={busy} onClick={() => run(session.flush)}>
          Retry
        </button>
      )}
    </>
  );
}
