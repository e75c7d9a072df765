import type { MoveInput } from "@agent-docs/core";
import { usePermissions, useWorkspace } from "@agent-docs/react";
import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp, ChevronRight, FileText } from "lucide-react";
import type { KeyboardEvent, ReactElement } from "react";
import { Problem, useAction } from "../ui/action.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { findMoves, listRows, type Row } from "./tree-rows.ts";
import { useTreeDrag } from "./use-tree-drag.ts";
import { useUnfoldedTree } from "./use-unfolded-tree.ts";

const moveButtons = [
  { key: "ArrowUp", icon: ArrowUp, label: "Move up (Alt+Up)" },
  { key: "ArrowDown", icon: ArrowDown, label: "Move down (Alt+Down)" },
  { key: "ArrowLeft", icon: ArrowLeft, label: "Move out (Alt+Left)" },
  { key: "ArrowRight", icon: ArrowRight, label: "Move into the one above (Alt+Right)" },
];

const scrollIntoView = (row: HTMLElement | null): void => void row?.scrollIntoView({ block: "nearest" });

export function Tree({
  openId,
  onOpen,
}: {
  openId: string | undefined;
  onOpen(id: string): void;
}): ReactElement {
  const { documents } = useWorkspace();
  const { fold, ...tree } = useUnfoldedTree(openId);
  const { run, error } = useAction();
  const canWrite = usePermissions().data?.write;
  const rows = listRows(tree.data ?? []);
  const openRow = rows.find(({ node }) => node.id === openId);
  const dragProps = useTreeDrag(move);

  function move(id: string | undefined, to: MoveInput | undefined): void {
    if (!id || !to || !canWrite) return;
    if (to.parentId) fold(to.parentId, false);
    void run(() => documents.move(id, to)).then(tree.refresh);
  }

  function onKeyDown(event: KeyboardEvent, row: Row, position: number): void {
    const { id, children } = row.node;
    const elements = event.currentTarget.parentElement?.children;
    const focus = (at: number): void => (elements?.[at] as HTMLElement | undefined)?.focus();
    const expanded = children.length > 0;
    const parent = rows.findIndex(({ node }) => node.id === row.ancestors.at(-1));
    const keys: Record<string, () => void> = {
      Enter: () => onOpen(id),
      Home: () => focus(0),
      End: () => focus(rows.length - 1),
      ArrowUp: () => focus(position - 1),
      ArrowDown: () => focus(position + 1),
      ArrowLeft: () => (expanded ? fold(id, true) : focus(parent)),
      ArrowRight: () => (expanded ? focus(position + 1) : fold(id, false)),
    };
    if (!(event.key in keys)) return;
    event.preventDefault();
    if (event.altKey) move(id, findMoves(row)[event.key]);
    else keys[event.key]?.();
  }

  return (
    <>
      <div className="row tree-tools" data-repeats>
        <h2 className="grow caption">Documents</h2>
        {moveButtons.map(({ key, icon, label }) => {
          const to = openRow && findMoves(openRow)[key];
          return (
            <IconButton
              key={key}
              icon={icon}
              label={label}
              disabled={!to || !canWrite}
              onClick={() => move(openId, to)}
            />
          );
        })}
      </div>
      <Problem error={error ?? tree.error} />
      <div className="scroll tree" role="tree" aria-label="Documents">
        {rows.map((row, position) => {
          const { id, title, children, more } = row.node;
          const isFolder = more || children.length > 0;
          return (
            <div
              key={id}
              ref={id === openId ? scrollIntoView : undefined}
              className="item"
              role="treeitem"
              aria-level={row.ancestors.length + 1}
              aria-selected={id === openId}
              aria-expanded={isFolder ? !more : undefined}
              tabIndex={row === (openRow ?? rows[0]) ? 0 : -1}
              style={{ marginLeft: Math.min(row.ancestors.length, 8) * 16 }}
              onClick={() => onOpen(id)}
              onKeyDown={(event) => onKeyDown(event, row, position)}
              {...dragProps(row)}
            >
              {!isFolder ? (
                <FileText />
              ) : (
                <ChevronRight
                  className="fold"
                  aria-hidden
                  onClick={(event) => {
                    event.stopPropagation();
                    fold(id, !more);
                  }}
                />
              )}
              <span className="clip">{title}</span>
            </div>
          );
        })}
      </div>
    </>
  );
}
