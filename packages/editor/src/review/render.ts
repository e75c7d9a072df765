import { DOMSerializer, Fragment, type Node } from "prosemirror-model";
import type { EditorView } from "prosemirror-view";
import type { Labels } from "./labels.ts";
import type { Note, NoteAction } from "./notes.ts";

/** Milliseconds for a person to see that a suggestion has been revised. */
const revisionDelay = 1000;

type Child = HTMLElement | DocumentFragment | string;
type Create = (tag: string, attributes: Record<string, string>, ...children: Child[]) => HTMLElement;

const createIn =
  ({ dom }: EditorView): Create =>
  (tag, attributes, ...children) => {
    const element = dom.ownerDocument.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    for (const child of children) element.append(child);
    return element;
  };

/** An image is shown as its Markdown: it would be fetched before anyone had agreed. */
function serialize(
  { state: { schema }, dom }: EditorView,
  content: Fragment,
): DocumentFragment | HTMLElement {
  const { nodes, marks } = DOMSerializer.fromSchema(schema);
  const image = ({ attrs }: Node): [string, object, string] => [
    "span",
    { class: "agent-docs-source", "data-type": "image" },
    `![${attrs.alt ?? ""}](${attrs.src})`,
  ];
  return new DOMSerializer({ ...nodes, image }, marks).serializeFragment(content, {
    document: dom.ownerDocument,
  });
}

/** Inserted words, formatted as they would be. */
export function renderInline(view: EditorView, content: Fragment, state: string): HTMLElement {
  return createIn(view)("ins", { class: "agent-docs-added", "data-state": state }, serialize(view, content));
}

/** An inserted block, item or row. It is that element itself, so that it fits into a list or a table. */
export function renderBlock(view: EditorView, node: Node, state: string): HTMLElement {
  const create = createIn(view);
  const holder = create("div", {}, serialize(view, Fragment.from(node)));
  for (const text of holder.querySelectorAll("p, h1, h2, h3, h4, h5, h6, pre"))
    text.append(create("ins", {}, ...([...text.childNodes] as HTMLElement[])));
  for (const input of holder.querySelectorAll("input")) input.disabled = true;
  const element = holder.firstElementChild as HTMLElement;
  element.classList.add("agent-docs-added");
  element.dataset.state = state;
  return element;
}

function renderButton(
  view: EditorView,
  { name, label, waits, run }: NoteAction,
  findPosition: () => number | undefined,
): HTMLElement {
  const button = createIn(view)("button", { type: "button", "data-action": name }, label);
  if (waits) {
    button.setAttribute("disabled", "");
    setTimeout(() => button.removeAttribute("disabled"), revisionDelay);
  }
  // A click leaves the cursor where it is. From the keyboard, focus returns to the text, as the button goes.
  button.addEventListener("mousedown", (event) => event.preventDefault());
  button.addEventListener("click", ({ detail }) => {
    // The second click of a double click may meet another card's button, which has slid under the pointer.
    if (detail > 1) return;
    if (button.ownerDocument.activeElement === button) view.focus();
    run(findPosition() ?? -1);
  });
  return button;
}

const spanTags = { same: "span", removed: "del", added: "ins" };

export function renderCard(
  view: EditorView,
  note: Note,
  labels: Labels,
  findPosition: () => number | undefined,
): HTMLElement {
  const create = createIn(view);
  const line = (name: string, text: string | undefined): HTMLElement[] =>
    text ? [create("div", { class: `agent-docs-${name}` }, text)] : [];
  const sources = note.sources.map(({ caption, spans, isOpen }) => {
    const diff = create("div", { class: "agent-docs-diff" });
    diff.style.whiteSpace = "pre-wrap";
    const details = create("details", isOpen ? { open: "" } : {}, create("summary", {}, caption), diff);
    const fill = (): void => {
      if (!diff.firstChild) for (const { kind, text } of spans) diff.append(create(spanTags[kind], {}, text));
    };
    if (isOpen) fill();
    else details.addEventListener("toggle", fill);
    return details;
  });
  const { kind, state } = note;
  return create(
    "div",
    {
      class: "agent-docs-change",
      role: "group",
      "aria-label": labels[state],
      "data-kind": kind,
      "data-state": state,
    },
    ...line("author", note.author),
    ...line("label", labels[state]),
    ...line("summary", note.summary),
    ...line("why", note.why),
    ...line("remark", note.remarks.join(" ")),
    ...sources,
    create(
      "div",
      { class: "agent-docs-actions" },
      ...note.actions.map((action) => renderButton(view, action, findPosition)),
    ),
  );
}
