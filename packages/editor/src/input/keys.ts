import { NodeSelection } from "prosemirror-state";
import type { EditorProps, EditorView } from "prosemirror-view";
import { isSourceNode } from "../sync/saved.ts";
import { editSource } from "./node-views.ts";

/** A block of source never joins its neighbours, so Backspace makes an empty one a paragraph. */
function removeEmptySource({ state, dispatch }: EditorView): boolean {
  const { $from } = state.selection;
  const { paragraph } = state.schema.nodes;
  if (!paragraph || !isSourceNode($from.parent) || $from.parent.content.size > 0) return false;
  dispatch(state.tr.setBlockType($from.pos, $from.pos, paragraph));
  return true;
}

export function createKeyProps(): EditorProps {
  let followsEscape = false;
  return {
    handleKeyDown: (view, { key }) => {
      const { selection } = view.state;
      if (key === "Enter" && selection instanceof NodeSelection) return editSource(view, selection.from);
      return key === "Backspace" && removeEmptySource(view);
    },
    handleDOMEvents: {
      // Tables and lists take Tab for themselves. After Escape no keymap hears it, so the browser moves the focus.
      keydown: (_view, { key }) => {
        const leaves = followsEscape && key === "Tab";
        if (key !== "Shift") followsEscape = key === "Escape";
        return leaves;
      },
    },
  };
}
