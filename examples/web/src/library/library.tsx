import type { ReactElement } from "react";
import { Dialog } from "../ui/dialog.tsx";
import { LibraryDetail } from "./library-detail.tsx";
import { LibraryList } from "./library-list.tsx";

interface Props {
  /** The item to show; without one, the list. */
  id: string | undefined;
  onOpen(id: string): void;
  onClose(): void;
}

/** The drawer with all that the agent has written and remembered. */
export function Library({ id, onOpen, onClose }: Props): ReactElement {
  return (
    <Dialog title="Library" shape="drawer" onClose={onClose}>
      {id ? <LibraryDetail id={id} onOpen={onOpen} /> : <LibraryList />}
    </Dialog>
  );
}
