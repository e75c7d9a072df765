import type { Fragment, Node } from "prosemirror-model";
import { EditorState, PluginKey, Selection, type Transaction } from "prosemirror-state";
import type { DecorationSet, EditorView } from "prosemirror-view";
import type { Surface } from "./document-sync.ts";
import { applyChanges, type NodeChange } from "./node-changes.ts";

export interface PluginState {
  /** False until the document is loaded, and once it is gone. */
  editable: boolean;
  decorations: DecorationSet;
}

/** A transaction with this meta is the plugin's own. The value replaces those fields of its state. */
export const pluginKey: PluginKey<PluginState> = new PluginKey("agentDocs");

/** An editor view. Once the view is destroyed its last document lives on here, so that it can still be saved. */
export class ViewSurface implements Surface {
  readonly #view: EditorView;
  #lastState: EditorState | undefined;
  /** True while a change that is not the person's goes in. */
  isChanging = false;

  constructor(view: EditorView) {
    this.#view = view;
  }

  get #state(): EditorState {
    if (this.#view.isDestroyed) this.#lastState ??= EditorState.create({ doc: this.#view.state.doc });
    return this.#lastState ?? this.#view.state;
  }

  get doc(): Node {
    return this.#state.doc;
  }

  get isComposing(): boolean {
    return !this.#view.isDestroyed && this.#view.composing;
  }

  async idle(): Promise<void> {
    // ProseMirror reads the composed text, and ends a composition that timed out, with no event to wait for.
    while (this.isComposing) await new Promise((resolve) => setTimeout(resolve, 50));
  }

  change(changes: readonly NodeChange[]): void {
    if (changes.length === 0) return;
    const { tr } = this.#state;
    applyChanges(tr, changes);
    this.#dispatch(tr.setStoredMarks(this.#state.storedMarks));
  }

  load(content: Fragment): void {
    const { tr } = this.#state;
    tr.replaceWith(0, tr.doc.content.size, content);
    const start = Selection.findFrom(tr.doc.resolve(0), 1, true);
    this.#dispatch(tr.setSelection(start ?? Selection.atStart(tr.doc)));
  }

  show(state: PluginState): void {
    this.#dispatch(this.#state.tr, state);
  }

  #dispatch(tr: Transaction, state: Partial<PluginState> = {}): void {
    // Tiptap would otherwise add links to the text that arrives.
    tr.setMeta(pluginKey, state).setMeta("addToHistory", false).setMeta("preventAutolink", true);
    this.isChanging = true;
    try {
      if (this.#lastState) this.#lastState = this.#lastState.apply(tr);
      else this.#view.dispatch(tr);
    } finally {
      this.isChanging = false;
    }
  }
}
