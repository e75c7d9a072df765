import { AgentDocsError, checkOptionNames, type EditorBridge, Queue, type Workspace } from "@agent-docs/core";
import type { Plugin, PluginView } from "prosemirror-state";
import type { EditorView } from "prosemirror-view";
import { Connection, type EditorStatus } from "./connection.ts";
import { findLocalStorage } from "./page.ts";
import { createPlugin } from "./plugin.ts";
import { defaultLabels, type Labels } from "./review/labels.ts";
import { findAtCursor, goToSuggestion } from "./review/navigate.ts";
import type { Verdict } from "./review/notes.ts";
import type { Suggestion } from "./review/suggestions.ts";
import type { DraftStorage } from "./sync/drafts.ts";
import { withTimeouts } from "./timeouts.ts";

export interface EditorSessionOptions {
  /** Milliseconds after the last keystroke until a save. 500 by default. Typing that never pauses is saved after ten such delays. */
  saveDelay?: number;
  /** The words in the inline review. */
  labels?: Partial<Labels>;
  /**
   * Where unsaved text is kept until it is stored. `localStorage` by default; `false` keeps it in memory only.
   *
   * A draft is written before each save and when the page is hidden. The next editor of the same user and actor merges
   * it in, whichever document that opens, unless an open tab still holds it. It goes when its editor hears that the
   * document is purged, and after 30 days if the document cannot be found.
   */
  drafts?: DraftStorage | false;
}

/**
 * One document in one editor. It does nothing until a view has its plugin, and saves when that view is destroyed.
 *
 * A call with no answer is given up after 10 seconds, and later ones get up to two minutes. A save that may yet work is
 * tried again at least every 15 seconds, and never lands twice. The browser asks before it leaves unsaved text. Nothing
 * is saved or merged during an IME composition.
 */
export interface EditorSession {
  /** A schema of your own needs Tiptap's names, with `addedNodes` and `addedAttributes` from @agent-docs/core/markdown. */
  plugin: Plugin;
  /** The `editor` option of `createTools`. */
  bridge: EditorBridge;
  /** The same object until something in it changes. */
  getState(): EditorStatus;
  /** Returns the unsubscribe. */
  subscribe(listener: () => void): () => void;
  /** Waits for the load, takes in others' changes and saves now. Rejects if it could not. */
  flush(): Promise<void>;
  /**
   * Accepts every suggestion that is shown and is not stale, and resolves once the text has changed. A proposal on
   * several documents is shown, and decided, as one.
   */
  acceptAll(): Promise<void>;
  rejectAll(): Promise<void>;
  /** Decide the suggestion at the cursor, if there is one. */
  accept(): Promise<void>;
  reject(): Promise<void>;
  /** Put the cursor at a suggestion, going round at the ends. False if there is none. */
  next(): boolean;
  previous(): boolean;
}

interface Mounted {
  view: EditorView;
  connection: Connection;
  isMounted: boolean;
}

function checkOptions(options: EditorSessionOptions): void {
  checkOptionNames(options, ["saveDelay", "labels", "drafts"], "createEditorSession");
  checkOptionNames(options.labels, Object.keys(defaultLabels), "createEditorSession's labels");
  const { saveDelay = 0, drafts } = options;
  if (!(typeof saveDelay === "number" && saveDelay >= 0 && saveDelay < 2 ** 31))
    throw new AgentDocsError("invalid_input", "saveDelay must be a number of milliseconds, such as 500.");
  if (drafts && typeof drafts.setItem !== "function")
    throw new AgentDocsError("invalid_input", "drafts must be false, or a storage such as sessionStorage.");
}

/** An unknown option is `invalid_input`. */
export function createEditorSession(
  workspace: Workspace,
  documentId: string,
  options: EditorSessionOptions = {},
): EditorSession {
  checkOptions(options);
  const { saveDelay = 500, labels, drafts } = options;
  const listeners = new Set<() => void>();
  const queue = new Queue();
  const open = new Map<EditorView, Mounted>();
  let latest: Mounted | undefined;
  let state: EditorStatus = {
    status: "loading",
    version: null,
    error: null,
    canWrite: false,
    conflicts: 0,
    pendingChanges: 0,
  };

  function onStatus(): void {
    const next = latest?.connection.status ?? state;
    if ((Object.keys(next) as (keyof EditorStatus)[]).every((key) => next[key] === state[key])) return;
    state = next;
    for (const listener of listeners) listener();
  }

  const connect = (view: EditorView): Connection =>
    new Connection(view, {
      remote: withTimeouts(workspace),
      subscribe: (...input) => workspace.subscribe(...input),
      documentId,
      saveDelay,
      draftStorage: (drafts ?? findLocalStorage(view.dom.ownerDocument)) || undefined,
      labels: { ...defaultLabels, ...labels },
      queue,
      onStatus,
    });

  function mount(view: EditorView): PluginView {
    const mounted = open.get(view) ?? { view, connection: connect(view), isMounted: true };
    mounted.isMounted = true;
    open.set(view, mounted);
    latest = mounted;
    return {
      update: ({ state: { doc, selection } }, before) => {
        if (before.doc !== doc) mounted.connection.noteTyping();
        if (before.selection.$head.index(0) !== selection.$head.index(0)) mounted.connection.noteCursor();
      },
      destroy: () => {
        mounted.isMounted = false;
        // When an editor's plugins change, ProseMirror destroys every plugin view and makes it again at once.
        queueMicrotask(() => {
          if (mounted.isMounted || !open.delete(view)) return;
          mounted.connection.close();
          latest = [...open.values()].at(-1) ?? latest;
        });
      },
    };
  }

  const listWaiting = (): Suggestion[] =>
    latest?.isMounted ? latest.connection.suggestions.list().filter(({ proposal }) => proposal) : [];

  async function decide(verdict: Verdict, which: "all" | "atCursor"): Promise<void> {
    if (!latest) return;
    const waiting = listWaiting().filter((own) => verdict === "reject" || own.state !== "stale");
    const atCursor = which === "atCursor" && findAtCursor(latest.view, waiting);
    const chosen = which === "all" ? waiting : atCursor ? [atCursor] : [];
    if (chosen.length > 0) await latest.connection.decide(chosen, verdict);
  }

  return {
    plugin: createPlugin(mount, (view) => open.get(view)?.connection.autosave.sync),
    bridge: {
      async getDocument() {
        const sync = latest?.isMounted ? latest.connection.autosave.sync : undefined;
        if (!sync || sync.version === null) return null;
        const { title, metadata } = await workspace.documents.info(documentId);
        return { docId: documentId, title, metadata, content: sync.readContent() };
      },
    },
    getState: () => state,
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    async flush() {
      await latest?.connection.flush();
    },
    acceptAll: () => decide("accept", "all"),
    rejectAll: () => decide("reject", "all"),
    accept: () => decide("accept", "atCursor"),
    reject: () => decide("reject", "atCursor"),
    next: () => latest !== undefined && goToSuggestion(latest.view, listWaiting(), 1),
    previous: () => latest !== undefined && goToSuggestion(latest.view, listWaiting(), -1),
  };
}
