import type { MoveInput } from "@agent-docs/core";
import { type ComponentProps, type DragEvent, useState } from "react";
import type { Row } from "./tree-rows.ts";

type Zone = keyof MoveInput;
type DragProps = ComponentProps<"div"> & { "data-drop": Zone | undefined };

/** A row's edges drop beside it, and its middle inside it. */
function zoneAt({ currentTarget, clientY }: DragEvent): Zone {
  const { top, height } = currentTarget.getBoundingClientRect();
  const share = (clientY - top) / height;
  if (share < 0.25) return "before";
  return share > 0.75 ? "after" : "parentId";
}

/** Gives the props that let a row be dragged and dropped on. */
export function useTreeDrag(move: (id: string, to: MoveInput) => void): (row: Row) => DragProps {
  const [dragged, setDragged] = useState<string>();
  const [target, setTarget] = useState<{ id: string; zone: Zone }>();

  function finish(): void {
    setDragged(undefined);
    setTarget(undefined);
  }

  return ({ node: { id, title }, ancestors }) => ({
    draggable: true,
    "data-drop": target?.id === id ? target.zone : undefined,
    onDragStart: (event) => {
      // Not as text/plain, which a slip over the editor would paste.
      event.dataTransfer.setData("application/x-document", title);
      setDragged(id);
    },
    onDragOver: (event) => {
      if (!dragged || dragged === id || ancestors.includes(dragged)) return;
      event.preventDefault();
      setTarget({ id, zone: zoneAt(event) });
    },
    onDragLeave: () => setTarget(undefined),
    onDrop: (event) => {
      if (dragged) move(dragged, { [zoneAt(event)]: id });
      finish();
    },
    onDragEnd: finish,
  });
}
