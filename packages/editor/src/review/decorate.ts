import type { NodeChange } from "@agent-docs/core/markdown";
import type { Node } from "prosemirror-model";
import { Decoration } from "prosemirror-view";
import { DecorationLayer } from "./decoration-layer.ts";
import type { Labels } from "./labels.ts";
import { findCardPosition, type Note } from "./notes.ts";
import { renderBlock, renderCard, renderInline } from "./render.ts";

const widget = { stopEvent: (): boolean => true, ignoreSelection: true };

/** Replacements that only a space parts read better as one. */
function joinNeighbours(doc: Node, changes: readonly NodeChange[]): NodeChange[] {
  const joined: NodeChange[] = [];
  for (const change of changes) {
    const last = joined.at(-1);
    if (last && "content" in last && "content" in change && change.from === last.to + 1) {
      const between = doc.slice(last.to, change.from).content;
      if (between.firstChild?.text === " " && last.content.size > 0 && last.from < last.to) {
        joined[joined.length - 1] = {
          ...last,
          to: change.to,
          content: last.content.append(between).append(change.content),
        };
        continue;
      }
    }
    joined.push(change);
  }
  return joined;
}

function decorateChange(doc: Node, change: NodeChange, { state }: Note, side: number): Decoration[] {
  const { from, to } = change;
  const mark = (start: number, name: string): Decoration =>
    Decoration.node(start, start + (doc.nodeAt(start)?.nodeSize ?? 1), { class: name, "data-state": state });
  if (!("content" in change)) return [mark(from, "agent-docs-altered")];
  const { content } = change;
  if (doc.resolve(from).parent.inlineContent) {
    const struck = Decoration.inline(from, to, {
      nodeName: "del",
      class: "agent-docs-removed",
      "data-state": state,
    });
    const key = JSON.stringify([state, content]);
    // The cursor stays before the new words, so typing after them never lands inside.
    const inserted = Decoration.widget(to, (view) => renderInline(view, content, state), {
      key,
      side: 1,
      marks: [],
      ignoreSelection: true,
    });
    return [...(from < to ? [struck] : []), ...(content.size > 0 ? [inserted] : [])];
  }
  const decorations: Decoration[] = [];
  for (let start = from; start < to; start += doc.nodeAt(start)?.nodeSize ?? 1)
    decorations.push(mark(start, "agent-docs-removed"));
  content.forEach((node, _offset, index) => {
    const spec = {
      ...widget,
      key: JSON.stringify([state, node]),
      side: side + index / (2 * content.childCount),
    };
    decorations.push(Decoration.widget(to, (view) => renderBlock(view, node, state), spec));
  });
  return decorations;
}

export function decorate(doc: Node, notes: readonly Note[], labels: Labels): DecorationLayer {
  const positions = notes.map((note) => findCardPosition(doc, note.changes, note.fallbackPosition));
  const byPosition = Map.groupBy(positions, (position) => position);
  const decorations = notes.flatMap((note, index) => {
    const position = positions[index] ?? 0;
    // Cards that lie together, as those of a table do, are told apart by their Markdown.
    const isCrowded = (byPosition.get(position)?.length ?? 0) > 1;
    const sources = note.sources.map((source) => ({ ...source, isOpen: source.isOpen || isCrowded }));
    // Widgets at one place are sorted by their side: each note's blocks, then its card.
    const side = index - notes.length;
    const card = Decoration.widget(
      position,
      (view, findPosition) => renderCard(view, { ...note, sources }, labels, findPosition),
      { ...widget, key: [note.key, note.remarks, isCrowded].join(), side: side + 0.5 },
    );
    return [
      ...joinNeighbours(doc, note.changes).flatMap((change) => decorateChange(doc, change, note, side)),
      card,
    ];
  });
  return DecorationLayer.create(doc, decorations);
}
