import type { EditorBridge, Workspace } from "@agent-docs/core";
import { Plugin, type PluginView } from "prosemirror-state";
import { DecorationSet, type EditorView } from "prosemirror-view";
import { checkSchema } from "./codec.ts";
import { Connection, type EditorStatus } from "./connection.ts";
import { keepIdsUnique } from "./ids.ts";
import { defaultLabels, type Labels } from "./notes.ts";
import { type PluginState, pluginKey } from "./view-surface.ts";

export interface EditorSessionOptions {
  /** Milliseconds after the last keystroke until a save. 500 by default. */
  saveDelay?: number;
  /** The words in the inline review. */
  labels?: Partial<Labels>;
}

/** One document in one editor. It does nothing until a view has its plugin, and saves when that view is destroyed. */
export interface EditorSession {
  plugin: Plugin;
  /** The `editor` option of `createTools`. */
  bridge: EditorBridge;
  /** The same object until something in it changes. */
  getState(): EditorStatus;
  /** Returns the unsubscribe. */
  subscribe(listener: () => void): () => void;
  /** Waits for the load, takes in others' changes and saves now. Rejects if it could not. */
  flush(): Promise<void>;
}

function createPlugin(view: (view: EditorView) => PluginView): Plugin<PluginState> {
  return new Plugin<PluginState>({
    key: pluginKey,
    state: {
      init: (_config, { schema }) => {
        checkSchema(schema);
        return { editable: false, decorations: DecorationSet.empty };
      },
      apply: (tr, state) => ({
        ...state,
        decorations: state.decorations.map(tr.mapping, tr.doc),
        ...tr.getMeta(pluginKey),
      }),
    },
    props: {
      editable: (state) => pluginKey.getState(state)?.editable === true,
      decorations: (state) => pluginKey.getState(state)?.decorations,
    },
    appendTransaction: (transactions, _before, state) => keepIdsUnique(transactions, state),
    view,
  });
}

export function createEditorSession(
  workspace: Workspace,
  documentId: string,
  { saveDelay = 500, labels }: EditorSessionOptions = {},
): EditorSession {
  const listeners = new Set<() => void>();
  const open = new Map<EditorView, { connection: Connection; isMounted: boolean }>();
  let latest: Connection | undefined;
  let state: EditorStatus = {
    status: "loading",
    version: null,
    error: null,
    conflicts: 0,
    pendingChanges: 0,
  };
  let queue: Promise<unknown> = Promise.resolve();

  function enqueue(work: () => Promise<void>): Promise<void> {
    const done = queue.then(work);
    queue = done.catch(() => {});
    return done;
  }

  function onStatus(): void {
    const next = latest?.status ?? state;
    if ((Object.keys(next) as (keyof EditorStatus)[]).every((key) => next[key] === state[key])) return;
    state = next;
    for (const listener of listeners) listener();
  }

  function mount(view: EditorView): PluginView {
    const options = {
      workspace,
      documentId,
      saveDelay,
      labels: { ...defaultLabels, ...labels },
      enqueue,
      onStatus,
    };
    const mounted = open.get(view) ?? { connection: new Connection(view, options), isMounted: true };
    mounted.isMounted = true;
    open.set(view, mounted);
    latest = mounted.connection;
    return {
      update: (_view, before) => {
        if (before.doc !== view.state.doc) mounted.connection.noteChange();
      },
      destroy: () => {
        mounted.isMounted = false;
        // When an editor's plugins change, ProseMirror destroys every plugin view and makes it again at once.
        queueMicrotask(() => {
          if (mounted.isMounted || !open.delete(view)) return;
          mounted.connection.close();
          latest = [...open.values()].at(-1)?.connection ?? latest;
        });
      },
    };
  }

  return {
    plugin: createPlugin(mount),
    bridge: {
      async getDocument() {
        const sync = open.size > 0 ? latest?.sync : undefined;
        if (!sync || sync.version === null) return null;
        const { title, metadata } = await workspace.documents.info(documentId);
        return { docId: documentId, title, metadata, content: sync.content() };
      },
    },
    getState: () => state,
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    async flush() {
      await latest?.flush();
    },
  };
}
