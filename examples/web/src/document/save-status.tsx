import { AgentDocsError } from "@agent-docs/core";
import type { EditorSession } from "@agent-docs/editor";
import { type ReactElement, useSyncExternalStore } from "react";
import { useAction } from "../ui/action.tsx";

const labels = {
  loading: "",
  saved: "Saved",
  unsaved: "Saving…",
  saving: "Saving…",
  conflict: "Conflict",
  error: "Not saved yet",
  gone: "",
};

export function SaveStatus({ session }: { session: EditorSession }): ReactElement {
  const { status, error, canWrite } = useSyncExternalStore(session.subscribe, session.getState);
  const isOutage = error instanceof AgentDocsError && error.code === "storage_failed";
  const { run, busy } = useAction();

  return (
    <>
      <output className="status clip" aria-label="Save status" data-status={status} title={error?.message}>
        {status === "saved" && !canWrite
          ? "Read only"
          : status === "error" && !isOutage
            ? error?.message
            : labels[status]}
      </output>
      {status === "error" && (
        <button type="button" disabled={busy} onClick={() => run(session.flush)}>
          Retry
        </button>
      )}
    </>
  );
}
