import { addedNodes } from "@agent-docs/core/markdown";
import { DOMSerializer, type Node } from "prosemirror-model";
import { Selection } from "prosemirror-state";
import type { EditorView, NodeView, NodeViewConstructor } from "prosemirror-view";
import { addMarks, parseInline } from "./parse-text.ts";

/** Opens the inline source at this position, such as a formula, in a field. Says whether there is one. */
export function editSource(view: EditorView, position: number): boolean {
  const node = view.state.doc.nodeAt(position);
  const dom = view.nodeDOM(position) as HTMLElement | null;
  if (!dom || !node?.isInline || typeof node.attrs.source !== "string" || !view.editable) return false;
  dom.dispatchEvent(new (dom.ownerDocument.defaultView as typeof window).Event("agent-docs-edit"));
  return true;
}

/** Source that shows as text. A click while it is selected, or Enter, opens it in a field. */
function createSourceView(node: Node, view: EditorView, findPosition: () => number | undefined): NodeView {
  const page = view.dom.ownerDocument;
  const dom = DOMSerializer.renderSpec(page, node.type.spec.toDOM?.(node) ?? ["span"]).dom as HTMLElement;
  const { source } = node.attrs;
  let field: HTMLInputElement | undefined;

  function close(text: string): void {
    if (!field) return;
    field = undefined;
    dom.textContent = source;
    const position = findPosition();
    if (position === undefined) return;
    const { tr, schema } = view.state;
    const end = position + node.nodeSize;
    if (text !== source.replaceAll("\n", " ")) {
      const nodes = text.trim() === "" ? [] : (parseInline(text, schema)?.content ?? [schema.text(text)]);
      tr.replaceWith(position, end, addMarks(nodes, node.marks));
    }
    view.dispatch(tr.setSelection(Selection.near(tr.doc.resolve(tr.mapping.map(end)))));
  }

  function open(): void {
    if (field || !view.editable) return;
    const input = page.createElement("input");
    field = input;
    input.value = source.replaceAll("\n", " ");
    input.ariaLabel = "Markdown";
    input.size = input.value.length + 4;
    input.addEventListener("blur", () => close(input.value));
    input.addEventListener("keydown", (event) => {
      if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
      event.preventDefault();
      close(event.key === "Enter" ? input.value : input.defaultValue);
      view.focus();
    });
    input.defaultValue = input.value;
    dom.replaceChildren(input);
    input.focus();
    input.setSelectionRange(source.length - 1, source.length - 1);
  }

  let wasSelected = false;
  dom.addEventListener("mousedown", () => {
    wasSelected = dom.classList.contains("ProseMirror-selectednode");
  });
  dom.addEventListener("click", ({ detail }) => (wasSelected || detail > 1) && open());
  dom.addEventListener("agent-docs-edit", open);
  return { dom, stopEvent: ({ target }) => target !== dom, ignoreMutation: () => true };
}

/** A task with a checkbox, in any list. An item that is no task is drawn as its schema says. */
function createTaskView(
  node: Node,
  view: EditorView,
  findPosition: () => number | undefined,
): NodeView | undefined {
  const { checked } = node.attrs;
  if (typeof checked !== "boolean") return undefined;
  const { dom, contentDOM } = DOMSerializer.renderSpec(view.dom.ownerDocument, [
    "li",
    { "data-checked": checked },
    [
      "label",
      { contenteditable: false },
      ["input", { type: "checkbox", "aria-label": node.firstChild?.textContent }],
    ],
    ["div", 0],
  ]);
  const box = (dom as HTMLElement).querySelector("input") as HTMLInputElement;
  box.checked = checked;
  box.addEventListener("mousedown", (event) => event.preventDefault());
  box.addEventListener("change", () => {
    const position = findPosition();
    if (view.editable && position !== undefined)
      view.dispatch(view.state.tr.setNodeAttribute(position, "checked", box.checked));
    else box.checked = !box.checked;
  });
  return {
    dom,
    contentDOM,
    stopEvent: ({ target }) => target === box,
    update: (next) => {
      if (next.type !== node.type || typeof next.attrs.checked !== "boolean") return false;
      box.checked = next.attrs.checked;
      box.ariaLabel = next.firstChild?.textContent ?? null;
      (dom as HTMLElement).dataset.checked = String(box.checked);
      return true;
    },
  };
}

const inlineSources = Object.keys(addedNodes).filter((name) => addedNodes[name]?.atom);

export const nodeViews: Record<string, NodeViewConstructor> = {
  ...Object.fromEntries(inlineSources.map((name) => [name, createSourceView])),
  listItem: createTaskView as NodeViewConstructor,
  taskItem: createTaskView as NodeViewConstructor,
};
