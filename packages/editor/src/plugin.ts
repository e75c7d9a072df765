import { AgentDocsError } from "@agent-docs/core";
import type { Schema } from "prosemirror-model";
import { Plugin, type PluginView } from "prosemirror-state";
import type { EditorView } from "prosemirror-view";
import { keepIdsUnique } from "./ids.ts";
import { createClipboardProps } from "./input/clipboard.ts";
import { createKeyProps } from "./input/keys.ts";
import { nodeViews } from "./input/node-views.ts";
import { convertTyped } from "./input/typing.ts";
import { DecorationLayer } from "./review/decoration-layer.ts";
import { type PluginState, pluginKey } from "./surface.ts";
import type { Stored } from "./sync/plan.ts";

/** Throws unless the schema can hold a block's id, and any Markdown that it has no nodes for. */
function checkSchema({ nodes }: Schema): void {
  if (nodes.rawBlock && nodes.rawInline && nodes.paragraph?.spec.attrs?.id) return;
  throw new AgentDocsError(
    "invalid_input",
    "This editor's schema cannot hold an Agent Docs document. Use `schema` from @agent-docs/core/markdown, or a schema with its `addedNodes` and `addedAttributes`.",
  );
}

/** Two owners of one editor's text would each take in the other's copy, without end. */
export function refuseCollaboration(): never {
  throw new AgentDocsError(
    "invalid_input",
    "An editor session cannot share an editor with Collaboration (Yjs), since each would load and save the text. Keep your own document, leave out the session, and apply an agent's edits with `transformFor` from @agent-docs/core/markdown.",
  );
}

export function createPlugin(
  mount: (view: EditorView) => PluginView,
  findStored: (view: EditorView) => Stored | undefined,
): Plugin<PluginState> {
  return new Plugin<PluginState>({
    key: pluginKey,
    state: {
      init: (_config, { schema }) => {
        checkSchema(schema);
        return { editable: false, decorations: DecorationLayer.empty };
      },
      apply: (tr, state) => ({
        ...state,
        decorations: state.decorations.map(tr.mapping, tr.doc),
        ...tr.getMeta(pluginKey),
      }),
    },
    props: {
      editable: (state) => pluginKey.getState(state)?.editable === true,
      decorations: (state) => pluginKey.getState(state)?.decorations.source,
      handleTextInput: convertTyped,
      nodeViews,
      ...createKeyProps(),
      ...createClipboardProps(findStored),
    },
    appendTransaction: (transactions, _before, state) => keepIdsUnique(transactions, state),
    view: (view) => {
      const keys = view.state.plugins.map((plugin) => (plugin as Plugin & { key: string }).key);
      if (keys.some((key) => /^(?:y-sync|loro-sync|collab)\$/.test(key))) refuseCollaboration();
      return mount(view);
    },
  });
}
