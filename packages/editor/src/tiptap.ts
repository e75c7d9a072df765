import { addedAttributes, addedNodes } from "@agent-docs/core/markdown";
import { type Attribute, Extension, Node } from "@tiptap/core";
import type { AttributeSpec, NodeSpec } from "prosemirror-model";
import type { EditorSession } from "./session.ts";

export interface AgentDocsOptions {
  /** Without one, the editor only gains the nodes and attributes that `toProseMirrorJSON` needs. */
  session: EditorSession | undefined;
}

/** These stay out of the HTML, so a pasted copy has no id. */
const hidden = (spec: AttributeSpec): Attribute => ({
  default: spec.default,
  rendered: false,
  parseHTML: () => null,
});

const checked: Attribute = {
  default: null,
  keepOnSplit: false,
  parseHTML: ({ dataset }) => (dataset.checked === undefined ? null : dataset.checked === "true"),
  renderHTML: (attributes) => ({ "data-checked": attributes.checked }),
};

function attributesOf(specs: Record<string, AttributeSpec> = {}): Record<string, Attribute> {
  return Object.fromEntries(
    Object.entries(specs).map(([name, spec]) => [name, name === "checked" ? checked : hidden(spec)]),
  );
}

function nodeOf(name: string, spec: NodeSpec): Node {
  const {
    group,
    content,
    marks,
    inline,
    atom,
    selectable,
    code,
    defining,
    leafText,
    attrs,
    parseDOM,
    toDOM,
  } = spec;
  return Node.create({
    name,
    ...{ group, content, marks, inline, atom, selectable, code, defining },
    addAttributes: () => attributesOf(attrs),
    parseHTML: () => parseDOM,
    renderHTML: ({ node }) => toDOM?.(node) ?? ["span"],
    ...(leafText && { renderText: ({ node }) => leafText(node) }),
    extendNodeSchema: (extension) => (extension.name === name && leafText ? { leafText } : {}),
  });
}

/**
 * Adds the opaque nodes, the ids and the session's plugin to an editor. Markdown that the editor's other extensions
 * cannot hold is shown, and kept, as its source.
 */
export const AgentDocs: Extension<AgentDocsOptions> = Extension.create<AgentDocsOptions>({
  name: "agentDocs",
  addOptions: () => ({ session: undefined }),
  addExtensions: () => Object.entries(addedNodes).map(([name, spec]) => nodeOf(name, spec)),
  addGlobalAttributes: () =>
    Object.entries(addedAttributes).map(([type, specs]) => ({
      types: [type],
      attributes: attributesOf(specs),
    })),
  addProseMirrorPlugins() {
    return this.options.session ? [this.options.session.plugin] : [];
  },
});
