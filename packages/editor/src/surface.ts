import { applyNodeChanges, type NodeChange, readId, schema } from "@agent-docs/core/markdown";
import { closeHistory } from "prosemirror-history";
import type { Node } from "prosemirror-model";
import { EditorState, PluginKey, Selection, type Transaction } from "prosemirror-state";
import type { EditorView } from "prosemirror-view";
import type { DecorationLayer } from "./review/decoration-layer.ts";

export interface PluginState {
  /** False until the document is loaded, once it is gone, and for someone who may not write. */
  editable: boolean;
  decorations: DecorationLayer;
}

/** A transaction with this meta is the plugin's own. The value replaces those fields of its state. */
export const pluginKey: PluginKey<PluginState> = new PluginKey("agentDocs");

/** The document of a view. With no view, or once it is destroyed, the document lives on here so that it can be saved. */
export class Surface {
  readonly #view: EditorView | undefined;
  #unviewed: EditorState | undefined;
  /** True while a change that is not the person's typing goes in. */
  isChanging = false;

  constructor(view: EditorView | undefined) {
    this.#view = view;
  }

  get #state(): EditorState {
    if (this.#view && !this.#view.isDestroyed) return this.#view.state;
    this.#unviewed ??= EditorState.create(this.#view ? { doc: this.#view.state.doc } : { schema });
    return this.#unviewed;
  }

  get doc(): Node {
    return this.#state.doc;
  }

  /** The id of the top-level block that has the cursor. */
  get cursorBlockId(): number | undefined {
    const { $head } = this.#state.selection;
    return this.#unviewed || $head.depth === 0 ? undefined : readId($head.node(1));
  }

  get isComposing(): boolean {
    return this.#view?.isDestroyed === false && this.#view.composing;
  }

  /** Resolves once no IME composition is under way, which a change to the document would break. */
  async idle(): Promise<void> {
    // ProseMirror reads the composed text, and ends a composition that timed out, with no event to wait for.
    while (this.isComposing) await new Promise((resolve) => setTimeout(resolve, 50));
  }

  /** Changes the document. The changes that the person chose become one step to undo, and the others none. */
  change(changes: readonly NodeChange[], isChosen: (change: NodeChange) => boolean = () => false): void {
    const others = this.#apply(changes.filter((change) => !isChosen(change)));
    if (others.docChanged) this.#dispatch(others.setMeta("addToHistory", false));
    const chosen = changes.filter(isChosen).map((change) => {
      const from = others.mapping.map(change.from);
      return { ...change, from, to: Math.max(from, others.mapping.map(change.to, -1)) };
    });
    if (chosen.length === 0) return;
    this.#dispatch(closeHistory(this.#apply(chosen)));
    this.#dispatch(closeHistory(this.#state.tr));
  }

  /** Replaces the whole document, outside the undo history. */
  load(blocks: readonly Node[]): void {
    const { tr } = this.#state;
    tr.replaceWith(0, tr.doc.content.size, blocks);
    const start = Selection.findFrom(tr.doc.resolve(0), 1, true);
    this.#dispatch(tr.setSelection(start ?? Selection.atStart(tr.doc)).setMeta("addToHistory", false));
  }

  show(state: PluginState): void {
    this.#dispatch(this.#state.tr.setMeta("addToHistory", false), state);
  }

  #apply(changes: readonly NodeChange[]): Transaction {
    const { tr, storedMarks } = this.#state;
    applyNodeChanges(tr, changes);
    return tr.setStoredMarks(storedMarks);
  }

  #dispatch(tr: Transaction, state: Partial<PluginState> = {}): void {
    // Tiptap would otherwise add links to the text that arrives.
    tr.setMeta(pluginKey, state).setMeta("preventAutolink", true);
    this.isChanging = true;
    try {
      if (this.#unviewed) this.#unviewed = this.#unviewed.apply(tr);
      else this.#view?.dispatch(tr);
    } finally {
      this.isChanging = false;
    }
  }
}
