import type { Span } from "@agent-docs/core";
import type { Node } from "prosemirror-model";
import { Decoration, DecorationSet } from "prosemirror-view";
import { type Placed, placesById } from "./ids.ts";
import type { Saved } from "./merge.ts";

export const defaultLabels = {
  accept: "Accept",
  reject: "Reject",
  accepted: "Accepted",
  rejected: "Rejected",
  keepMine: "Keep mine",
  takeTheirs: "Take theirs",
  conflict: "Someone else changed this to:",
  streaming: "Writing…",
  pending: "Suggested change",
};

export type Labels = typeof defaultLabels;

/** Something shown beside a node: a proposed change, one that is still streaming, or a conflict. */
export interface Note {
  key: string;
  kind: string;
  state: "pending" | "accepted" | "rejected" | "streaming" | "conflict";
  /** Null at an edge of the document. */
  nodeId: number | null;
  /** The last block, where a change overwrites several. */
  lastId?: number;
  /** Where a move goes. The note is shown there. */
  target?: { kind: string; nodeId: number | null };
  spans: Span[];
  actions: { name: string; label: string; pressed?: boolean; run: () => void }[];
}

export function conflictNote(
  { block }: Saved,
  labels: Labels,
  resolve: (resolution: "mine" | "theirs") => void,
): Note {
  return {
    key: `conflict ${block.id}`,
    kind: "update",
    state: "conflict",
    nodeId: block.id,
    spans: [{ kind: "added", text: block.source }],
    actions: [
      { name: "mine", label: labels.keepMine, run: () => resolve("mine") },
      { name: "theirs", label: labels.takeTheirs, run: () => resolve("theirs") },
    ],
  };
}

const spanTags = { same: "span", removed: "del", added: "ins" };

/** An agent's Markdown is shown as text only: an image in it would be fetched before anyone had agreed. */
function render(
  { kind, state, spans, actions }: Note,
  labels: Labels,
  editor: { dom: HTMLElement; focus(): void },
): HTMLElement {
  const create = (
    tag: string,
    attributes: Record<string, string>,
    ...children: (HTMLElement | string)[]
  ): HTMLElement => {
    const element = editor.dom.ownerDocument.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
  };
  const buttons = actions.map(({ name, label, pressed, run }) => {
    const button = create("button", { type: "button", "data-action": name }, label);
    if (pressed !== undefined) button.setAttribute("aria-pressed", String(pressed));
    // A click leaves the cursor where it is. From the keyboard, focus returns to the text, as the button is redrawn.
    button.addEventListener("mousedown", (event) => event.preventDefault());
    button.addEventListener("click", () => {
      if (button.ownerDocument.activeElement === button) editor.focus();
      run();
    });
    return button;
  });
  const diff = create("div", { class: "agent-docs-diff" });
  diff.style.whiteSpace = "pre-wrap";
  for (const span of spans) diff.append(create(spanTags[span.kind], {}, span.text));
  return create(
    "div",
    {
      class: "agent-docs-change",
      role: "group",
      "aria-label": labels[state],
      "data-kind": kind,
      "data-state": state,
    },
    create("div", { class: "agent-docs-label" }, labels[state]),
    diff,
    create("div", { class: "agent-docs-actions" }, ...buttons),
  );
}

const overwriting = ["update", "replace", "delete", "move"];

export function decorate(doc: Node, notes: readonly Note[], labels: Labels): DecorationSet {
  if (notes.length === 0) return DecorationSet.empty;
  const places: Map<unknown, Placed> = placesById(doc);
  const decorations: Decoration[] = [];
  notes.forEach((note, index) => {
    const anchor = note.target ?? { kind: note.kind, nodeId: note.lastId ?? note.nodeId };
    const { node, position = 0 } = places.get(anchor.nodeId) ?? {};
    const isBefore = anchor.kind === "insertBefore" || anchor.kind === "field";
    let at = isBefore ? 0 : doc.content.size;
    // Only rows can lie between rows.
    if (node?.type.name === "tableRow") at = doc.resolve(position).after();
    else if (node) at = isBefore ? position : position + node.nodeSize;
    decorations.push(
      Decoration.widget(at, (view) => render(note, labels, view), {
        key: JSON.stringify([note.key, note.state, note.spans]),
        side: isBefore ? index + 1 : index - notes.length,
        stopEvent: () => true,
        ignoreSelection: true,
      }),
    );
    if (!overwriting.includes(note.kind) || note.state === "conflict" || note.state === "rejected") return;
    const first = places.get(note.nodeId);
    const last = places.get(note.lastId) ?? first;
    for (let from = first?.position ?? 0; first && last && from <= last.position; ) {
      const to = from + (doc.nodeAt(from)?.nodeSize ?? 1);
      decorations.push(Decoration.node(from, to, { class: "agent-docs-removed" }));
      from = to;
    }
  });
  return DecorationSet.create(doc, decorations);
}
