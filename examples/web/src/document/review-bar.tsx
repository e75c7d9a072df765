import type { EditorSession } from "@agent-docs/editor";
import { ChevronDown, ChevronUp } from "lucide-react";
import { type ReactElement, useSyncExternalStore } from "react";
import { useAction } from "../ui/action.tsx";
import { IconButton } from "../ui/icon-button.tsx";

/** It is below the text, so that nothing moves when it comes or goes. The save status reports a failure. */
export function ReviewBar({ session }: { session: EditorSession }): ReactElement | null {
  const { pendingChanges, canWrite } = useSyncExternalStore(session.subscribe, session.getState);
  const { run } = useAction();
  if (pendingChanges === 0) return null;
  return (
    <section className="row review-bar" aria-label="Review">
      <span className="row grow" data-repeats>
        <span className="clip">
          {pendingChanges === 1 ? "1 suggestion" : `${pendingChanges} suggestions`}
        </span>
        <IconButton icon={ChevronUp} label="Previous suggestion" onClick={session.previous} />
        <IconButton icon={ChevronDown} label="Next suggestion" onClick={session.next} />
      </span>
      {canWrite && (
        <>
          <button type="button" onClick={() => run(session.rejectAll)}>
            Reject all
          </button>
          <button type="button" className="primary" onClick={() => run(session.acceptAll)}>
            Accept all
          </button>
        </>
      )}
    </section>
  );
}
