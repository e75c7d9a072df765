import { checkOptionNames } from "@agent-docs/core";
import { addedAttributes, addedNodes } from "@agent-docs/core/markdown";
import { type Attribute, type Command, Extension, Node } from "@tiptap/core";
import type { AttributeSpec, NodeSpec } from "prosemirror-model";
import { refuseCollaboration } from "./plugin.ts";
import type { EditorSession } from "./session.ts";

export interface AgentDocsOptions {
  /** Without one, the editor only gains the nodes and attributes that `toProseMirrorJSON` needs. */
  session: EditorSession | undefined;
}

declare module "@tiptap/core" {
  interface Commands<ReturnType> {
    agentDocs: {
      acceptAllSuggestions(): ReturnType;
      rejectAllSuggestions(): ReturnType;
      /** These two decide the suggestion at the cursor. */
      acceptSuggestion(): ReturnType;
      rejectSuggestion(): ReturnType;
      nextSuggestion(): ReturnType;
      previousSuggestion(): ReturnType;
    };
  }
}

/** It stays out of the HTML, so a pasted copy has no id. */
const hidden = (spec: AttributeSpec): Attribute => ({
  default: spec.default,
  rendered: false,
  parseHTML: () => null,
});

/** It goes through a cut and a paste, as a `data-` attribute that is there only when it says something. */
const carried = (name: string, spec: AttributeSpec): Attribute => ({
  default: spec.default,
  parseHTML: (element) => {
    const value = element.getAttribute(`data-markdown-${name}`);
    return name === "meta" || value === null ? value : value === "true";
  },
  renderHTML: ({ [name]: value }) => (value === spec.default ? {} : { [`data-markdown-${name}`]: value }),
});

const checked: Attribute = {
  default: null,
  keepOnSplit: false,
  parseHTML: ({ dataset }) => (dataset.checked === undefined ? null : dataset.checked === "true"),
  renderHTML: (attributes) => ({ "data-checked": attributes.checked }),
};

function toAttribute(name: string, spec: AttributeSpec): Attribute {
  if (name === "checked") return checked;
  return ["meta", "tight", "bare"].includes(name) ? carried(name, spec) : hidden(spec);
}

function toAttributes(specs: Record<string, AttributeSpec> = {}): Record<string, Attribute> {
  return Object.fromEntries(Object.entries(specs).map(([name, spec]) => [name, toAttribute(name, spec)]));
}

function toExtension(name: string, { leafText, attrs, parseDOM, toDOM, ...shape }: NodeSpec): Node {
  return Node.create({
    name,
    ...(shape as Pick<NodeSpec, "group" | "content" | "marks" | "inline" | "atom" | "code" | "isolating">),
    addAttributes: () => toAttributes(attrs),
    parseHTML: () => parseDOM,
    renderHTML: ({ node }) => toDOM?.(node) ?? ["span"],
    ...(leafText && { renderText: ({ node }) => leafText(node) }),
    extendNodeSchema: (extension) => (extension.name === name && leafText ? { leafText } : {}),
  });
}

/**
 * Adds the opaque nodes, the ids and the session's plugin to an editor. Markdown that the editor's other extensions
 * cannot hold is shown, and kept, as its source. Of what they add:
 *
 * - Styles, such as colours, column widths and merged cells, are not saved.
 * - A node is saved as its text. If it has none, the rest is saved and the status is an `error` that names it.
 * - Mathematics gets `$…$` and `$$…$$` as its formulas, both ways.
 * - TableOfContents and UniqueID keep the `id` attribute, and such a node is known by its text and its place.
 * - Collaboration is `invalid_input`, since both would own the text.
 */
export const AgentDocs: Extension<AgentDocsOptions> = Extension.create<AgentDocsOptions>({
  name: "agentDocs",
  // Before other extensions' rules for typing and pasting, but for a link that is pasted over words.
  priority: 200,
  addOptions: () => ({ session: undefined }),
  addExtensions() {
    checkOptionNames(this.options, ["session"], "AgentDocs");
    return Object.entries(addedNodes).map(([name, spec]) => toExtension(name, spec));
  },
  addGlobalAttributes: () =>
    Object.entries({ ...addedAttributes, blockMath: addedAttributes.paragraph }).map(([type, specs]) => ({
      types: [type],
      attributes: toAttributes(specs),
    })),
  addCommands() {
    const { session } = this.options;
    /** A decision's failure shows in the session's status. */
    const toCommand =
      (method: "acceptAll" | "rejectAll" | "accept" | "reject" | "next" | "previous") =>
      (): Command =>
      ({ dispatch, tr }) => {
        const { pendingChanges = 0, canWrite = false } = session?.getState() ?? {};
        if (!session || pendingChanges === 0 || !(canWrite || method === "next" || method === "previous"))
          return false;
        if (!dispatch) return true;
        const run = async (): Promise<unknown> => session[method]();
        // The session dispatches transactions of its own, which must come after a chain's.
        const isChained = tr.docChanged || tr.selectionSet;
        if (!isChained) tr.setMeta("preventDispatch", true);
        (isChained ? Promise.resolve().then(run) : run()).catch(() => {});
        return true;
      };
    return {
      acceptAllSuggestions: toCommand("acceptAll"),
      rejectAllSuggestions: toCommand("rejectAll"),
      acceptSuggestion: toCommand("accept"),
      rejectSuggestion: toCommand("reject"),
      nextSuggestion: toCommand("next"),
      previousSuggestion: toCommand("previous"),
    };
  },
  addProseMirrorPlugins() {
    const { session } = this.options;
    if (!session) return [];
    if (this.editor.extensionManager.extensions.some(({ name }) => name === "collaboration"))
      refuseCollaboration();
    return [session.plugin];
  },
});
