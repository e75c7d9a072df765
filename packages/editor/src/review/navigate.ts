import { Selection } from "prosemirror-state";
import type { EditorView } from "prosemirror-view";
import type { Suggestion } from "./suggestions.ts";

/** The suggestions in document order, each with the cursor position that stands for it. */
function locate(
  { state: { doc } }: EditorView,
  suggestions: readonly Suggestion[],
): [Suggestion, Selection][] {
  const located = suggestions.map((suggestion): [Suggestion, Selection] => {
    const { drawing, offset, blockEnd } = suggestion;
    const [first] = drawing.changes;
    const isInsertion = !first || first.from === first.to;
    return [
      suggestion,
      Selection.near(doc.resolve(first ? first.from + offset : blockEnd), isInsertion ? -1 : 1),
    ];
  });
  return located.sort(([, one], [, other]) => one.from - other.from);
}

/** Puts the cursor at the next suggestion or the one before, going round at the ends. Says whether there is one. */
export function goToSuggestion(
  view: EditorView,
  suggestions: readonly Suggestion[],
  direction: 1 | -1,
): boolean {
  const places = locate(view, suggestions).map(([, selection]) => selection);
  if (direction < 0) places.reverse();
  const place = places.find(({ from }) => (from - view.state.selection.from) * direction > 0) ?? places[0];
  if (!place) return false;
  view.focus();
  view.dispatch(view.state.tr.setSelection(place).scrollIntoView());
  return true;
}

/** The suggestion that the cursor is at, or in the struck words of. */
export function findAtCursor(view: EditorView, suggestions: readonly Suggestion[]): Suggestion | undefined {
  const cursor = view.state.selection.from;
  return locate(view, suggestions).find(
    ([{ drawing, offset }, { from }]) =>
      from === cursor ||
      drawing.changes.some((change) => change.from + offset <= cursor && cursor <= change.to + offset),
  )?.[0];
}
