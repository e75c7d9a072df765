import type { Workspace, WorkspaceEvent } from "@agent-docs/core";
import type { EditorView } from "prosemirror-view";
import { Autosave, type AutosaveOptions } from "./autosave.ts";
import { watchPage } from "./page.ts";
import { decorate } from "./review/decorate.ts";
import type { Labels } from "./review/labels.ts";
import {
  describeConflict,
  describeSuggestion,
  findCardPosition,
  type Note,
  type Verdict,
} from "./review/notes.ts";
import { type Suggestion, Suggestions } from "./review/suggestions.ts";
import { Surface } from "./surface.ts";
import type { Resolution } from "./sync/conflicts.ts";
import { isPassing } from "./timeouts.ts";

export interface EditorStatus {
  /**
   * `conflict`: all is saved but the words that wait for a choice. `error`: a load, save or decision failed, and the text
   * stays. `gone`: the document is deleted, or never was; typed text is saved if it is restored.
   */
  status: "loading" | "saved" | "unsaved" | "saving" | "conflict" | "error" | "gone";
  /** The version that the editor shows; null until it has loaded. */
  version: number | null;
  /** Why the last load, save or decision failed. */
  error: Error | null;
  /** Whether the person may type and decide. False while loading. */
  canWrite: boolean;
  conflicts: number;
  /** Suggestions that wait for a decision, stale ones included. */
  pendingChanges: number;
}

export interface ConnectionOptions extends AutosaveOptions {
  subscribe: Workspace["subscribe"];
  labels: Labels;
  onStatus(): void;
}

/** Milliseconds after a keystroke until suggestions are placed anew. Until then they only move with the text. */
const redrawDelay = 120;

/** One view's tie to the workspace: its events, its status, and the notes beside its text. */
export class Connection {
  readonly autosave: Autosave;
  readonly suggestions: Suggestions;
  readonly #surface: Surface;
  readonly #options: ConnectionOptions;
  readonly #stops: (() => void)[];
  #shown: { notes: Note[]; editable: boolean } = { notes: [], editable: false };
  #redraw: ReturnType<typeof setTimeout> | undefined;
  /** Why the last decision was refused. It shows until the person does something else. */
  #refusal: Error | null = null;
  #isClosed = false;

  constructor(view: EditorView, options: ConnectionOptions) {
    this.#options = options;
    this.#surface = new Surface(view);
    this.autosave = new Autosave(this.#surface, options, {
      afterSync: () => this.suggestions.refresh(),
      onChange: () => void this.#show(),
      findChosen: () => this.suggestions.findAccepted(),
    });
    const { autosave } = this;
    this.suggestions = new Suggestions(options.remote, options.documentId, autosave.sync, this.#surface);
    this.#stops = [
      options.subscribe((event) => this.#onEvent(event), {
        onReady: () => this.#onEvent({ type: "reset", seq: 0 }),
      }),
      watchPage(view.dom.ownerDocument, {
        onHide: () => autosave.saveNow(),
        onOnline: () => autosave.start(true),
        hasUnsavedText: () => autosave.isUnsaved || autosave.isSaving || this.status.conflicts > 0,
      }),
    ];
  }

  get status(): EditorStatus {
    const { sync, permissions, isGone, isSaving, isUnsaved } = this.autosave;
    const conflicts = this.#shown.notes.filter(({ state }) => state === "conflict").length;
    const error = this.autosave.error ?? this.#refusal;
    const holds = {
      gone: isGone,
      error: error !== null,
      loading: permissions === undefined,
      saving: isSaving,
      unsaved: isUnsaved,
      conflict: conflicts > 0,
    };
    const status = (Object.keys(holds) as (keyof typeof holds)[]).find((name) => holds[name]) ?? "saved";
    const canWrite = permissions?.write === true;
    return {
      status,
      version: sync.version,
      error,
      canWrite,
      conflicts,
      pendingChanges: this.suggestions.count,
    };
  }

  /** Call it after each change to the editor's document. It runs on every keystroke. */
  noteTyping(): void {
    if (this.#surface.isChanging || !this.#shown.editable) return;
    const wasQuiet = !this.autosave.isUnsaved || this.#refusal !== null;
    this.#refusal = null;
    this.autosave.noteTyping();
    if (wasQuiet) this.#options.onStatus();
    if (this.#shown.notes.length === 0) return;
    clearTimeout(this.#redraw);
    this.#redraw = setTimeout(() => this.#show(), redrawDelay);
  }

  /** Call it when the cursor has gone to another block. */
  noteCursor(): void {
    if (this.autosave.sync.hasLeftMended) this.autosave.start(true);
  }

  flush(): Promise<void> {
    this.#refusal = null;
    return this.autosave.run(true);
  }

  /** Saves first, so that the workspace applies a suggestion to the text that it is shown in. */
  async decide(chosen: readonly Suggestion[], verdict: Verdict): Promise<void> {
    const decision = this.suggestions.begin(chosen, verdict);
    this.#refusal = null;
    void this.#show();
    try {
      await this.autosave.run(true, async () => {
        await decision.send().catch((error) => {
          // With no answer it may have landed. The next round finds out, and shows the suggestion again if not.
          if (isPassing(error)) throw error;
          this.#refusal = error;
        });
        if (verdict === "accept") await this.autosave.sync.pull();
      });
    } finally {
      decision.end();
      await this.#show();
    }
    if (this.#refusal) throw this.#refusal;
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#redraw);
    for (const stop of this.#stops) stop();
    this.autosave.close();
  }

  #onEvent(event: WorkspaceEvent): void {
    if (event.type !== "reset" && event.documentId !== this.#options.documentId) return;
    this.suggestions.hear(event, this.autosave.permissions?.actor);
    if (event.type === "preview") return void this.#show();
    if (event.type === "document.purged") this.autosave.stopDrafting();
    if (event.type === "document.updated") this.autosave.noteStored(event.version);
    else if (!("proposalId" in event)) this.autosave.noteStored();
    this.autosave.start(false);
  }

  #resolve(resolution: Resolution, cardPosition: number): void {
    const { doc } = this.#surface;
    this.autosave.sync.conflicts.resolve(
      resolution,
      (conflict) => findCardPosition(doc, conflict) === cardPosition,
    );
    this.autosave.noteTyping();
    this.autosave.saveNow();
    void this.#show();
  }

  async #show(): Promise<void> {
    if (this.#surface.isComposing) await this.#surface.idle();
    const { labels, onStatus } = this.#options;
    const { sync, permissions, isGone } = this.autosave;
    const { doc } = this.#surface;
    const editable = permissions?.write === true && !isGone;
    const decide = (suggestion: Suggestion, verdict: Verdict): void =>
      void this.decide([suggestion], verdict).catch(() => {});
    const notes = [
      ...sync.conflicts
        .list()
        .map((conflict) => describeConflict(conflict, labels, (...choice) => this.#resolve(...choice))),
      ...this.suggestions
        .list()
        .map((suggestion) => describeSuggestion(suggestion, labels, editable ? decide : undefined)),
    ];
    const earlier = this.#shown;
    const isSame =
      editable === earlier.editable &&
      notes.length === earlier.notes.length &&
      notes.every(
        ({ key, drawing }, index) =>
          key === earlier.notes[index]?.key && drawing === earlier.notes[index].drawing,
      );
    this.#shown = { notes, editable };
    if (!isSame && !this.#isClosed)
      this.#surface.show({ editable, decorations: decorate(doc, notes, labels) });
    onStatus();
  }
}
