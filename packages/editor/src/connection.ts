import { AgentDocsError, type Proposal, type Workspace, type WorkspaceEvent } from "@agent-docs/core";
import type { EditorView } from "prosemirror-view";
import { DocumentSync, type Resolution } from "./document-sync.ts";
import { conflictNote, decorate, type Labels } from "./notes.ts";
import { Review } from "./review.ts";
import { ViewSurface } from "./view-surface.ts";

export interface EditorStatus {
  /** `conflict`: all is saved but the blocks that wait for a choice. `gone`: the document is deleted, or never was. */
  status: "loading" | "saved" | "unsaved" | "saving" | "conflict" | "error" | "gone";
  /** The version that the editor shows; null until it has loaded. */
  version: number | null;
  /** Why the last load, save or decision failed. */
  error: Error | null;
  conflicts: number;
  /** Proposed changes that wait for an answer. */
  pendingChanges: number;
}

export interface ConnectionOptions {
  workspace: Workspace;
  documentId: string;
  saveDelay: number;
  labels: Labels;
  /** Runs the work after all that was queued before it. */
  enqueue: (work: () => Promise<void>) => Promise<void>;
  onStatus: () => void;
}

/** Typing that never pauses is saved after this many delays. */
const maxDelays = 10;
const maxRetryDelay = 30_000;
const retriesOnceClosed = 6;

/** One view's tie to the workspace: when to load and save, and what to show beside the text. */
export class Connection {
  readonly sync: DocumentSync;
  readonly #options: ConnectionOptions;
  readonly #surface: ViewSurface;
  readonly #stop: () => void;
  readonly #review: Review;
  /** What the next round has to do. */
  readonly #due = { check: false, version: 1 };
  #unsavedSince: number | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #error: Error | null = null;
  /** Why the last decision failed. It shows until the person does something else. */
  #refusal: Error | null = null;
  #failures = 0;
  #isSaving = false;
  #isGone = false;
  #isClosed = false;

  constructor(view: EditorView, options: ConnectionOptions) {
    this.#options = options;
    this.#surface = new ViewSurface(view);
    this.#review = new Review(options.workspace, options.documentId);
    this.sync = new DocumentSync(options.workspace, options.documentId, this.#surface);
    const unsubscribe = options.workspace.subscribe((event) => this.#onEvent(event), {
      onReady: () => this.#onEvent({ type: "reset", seq: 0 }),
    });
    const page = view.dom.ownerDocument;
    const onHide = (): void => this.#start(true);
    const onUnload = (event: Event): void => {
      if (this.#unsavedSince === undefined && !this.#isSaving && this.status.conflicts === 0) return;
      onHide();
      event.preventDefault();
    };
    page.addEventListener("visibilitychange", onHide);
    page.defaultView?.addEventListener("beforeunload", onUnload);
    this.#stop = () => {
      unsubscribe();
      page.removeEventListener("visibilitychange", onHide);
      page.defaultView?.removeEventListener("beforeunload", onUnload);
    };
    this.#start(false);
  }

  get status(): EditorStatus {
    const { version, saved } = this.sync;
    const conflicts = saved.filter(({ conflict }) => conflict).length;
    const error = this.#error ?? this.#refusal;
    const holds = {
      gone: this.#isGone,
      error: error !== null,
      loading: version === null,
      saving: this.#isSaving,
      unsaved: this.#unsavedSince !== undefined,
      conflict: conflicts > 0,
    };
    const status = (Object.keys(holds) as (keyof typeof holds)[]).find((name) => holds[name]) ?? "saved";
    return { status, version, error, conflicts, pendingChanges: this.#review.unanswered };
  }

  /** Call it after each change to the editor's document. It runs on every keystroke. */
  noteChange(): void {
    if (this.#surface.isChanging) return;
    const { saveDelay, onStatus } = this.#options;
    this.#refusal = null;
    const wasSaved = this.#unsavedSince === undefined;
    this.#unsavedSince ??= Date.now();
    this.#startIn(Math.min(saveDelay, this.#unsavedSince + saveDelay * maxDelays - Date.now()));
    if (wasSaved) onStatus();
  }

  flush(): Promise<void> {
    this.#refusal = null;
    return this.#options.enqueue(() => this.#round(true));
  }

  close(): void {
    this.#isClosed = true;
    this.#stop();
    this.#start(true);
  }

  #onEvent(event: WorkspaceEvent): void {
    if (event.type !== "reset" && event.documentId !== this.#options.documentId) return;
    if (event.type === "preview") {
      this.#review.preview(event);
      void this.#show();
      return;
    }
    if (event.type === "document.updated") this.#due.version = Math.max(this.#due.version, event.version);
    else {
      this.#review.isStale = true;
      this.#due.check ||= !("proposalId" in event);
    }
    this.#start(false);
  }

  /** A round that nobody waits for. Its failure shows in the status. */
  #start(save: boolean, then?: () => Promise<void>): void {
    this.#options.enqueue(() => this.#round(save, then)).catch(() => {});
  }

  #startIn(delay: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#start(true), Math.max(delay, 0));
  }

  async #round(save: boolean, then?: () => Promise<void>): Promise<void> {
    try {
      if (!this.#isClosed) await this.#catchUp();
      if (save) await this.#save();
      await then?.();
      if (!this.#isClosed) await this.#review.refresh();
      if (save || this.#unsavedSince === undefined) [this.#error, this.#failures] = [null, 0];
    } catch (error) {
      this.#error = error instanceof Error ? error : new Error(String(error));
      const code = error instanceof AgentDocsError ? error.code : "storage_failed";
      this.#isGone ||= code === "not_found";
      const mayPass = code === "storage_failed" || code === "conflict";
      this.#failures++;
      if (mayPass && !(this.#isClosed && this.#failures > retriesOnceClosed))
        this.#startIn(Math.min(500 * 2 ** this.#failures, maxRetryDelay));
      throw error;
    } finally {
      await this.#show();
    }
  }

  async #catchUp(): Promise<void> {
    const { workspace, documentId } = this.#options;
    const due = this.#due;
    const { conflicts } = this.status;
    if ((due.check || this.#isGone) && this.sync.version !== null) {
      due.check = false;
      const { version } = await workspace.documents.info(documentId).catch((error) => {
        due.check = true;
        throw error;
      });
      if (version !== this.sync.version) await this.sync.pull();
    }
    if (due.version > (this.sync.version ?? 0)) await this.sync.pull();
    // Text that could not be saved before can be now.
    if (this.#isGone || this.status.conflicts < conflicts) this.noteChange();
    this.#isGone = false;
  }

  async #save(): Promise<void> {
    do {
      // Nobody is left to choose, so both texts are kept.
      if (this.#isClosed)
        for (const { block } of this.sync.saved.filter(({ conflict }) => conflict))
          this.#resolve(block.id, "both");
      if (this.#unsavedSince === undefined || this.sync.version === null) return;
      clearTimeout(this.#timer);
      this.#unsavedSince = undefined;
      this.#isSaving = true;
      this.#options.onStatus();
      try {
        await this.sync.push();
      } catch (error) {
        this.#unsavedSince = Date.now();
        throw error;
      } finally {
        this.#isSaving = false;
      }
    } while (this.#isClosed);
  }

  #resolve(id: number, resolution: Resolution): void {
    this.sync.resolve(id, resolution);
    this.#unsavedSince ??= Date.now();
  }

  #answer(proposal: Proposal, changeId: string, accepted: boolean): void {
    const isComplete = this.#review.answer(proposal, changeId, accepted);
    this.#refusal = null;
    void this.#show();
    if (!isComplete) return;
    // Saving comes first: a change to text that the person has since typed in must conflict.
    this.#start(true, async () => {
      const version = await this.#review.decide(proposal).catch((error) => {
        this.#refusal = error;
        return null;
      });
      if (version !== null) await this.sync.pull();
    });
  }

  async #show(): Promise<void> {
    if (this.#surface.isComposing) await this.#surface.idle();
    if (this.#isClosed) return this.#options.onStatus();
    const { labels, enqueue, onStatus } = this.#options;
    const { saved, version } = this.sync;
    const notes = [
      ...saved
        .filter(({ conflict }) => conflict)
        .map((entry) =>
          conflictNote(entry, labels, (resolution) => {
            void enqueue(async () => this.#resolve(entry.block.id, resolution));
            this.#start(true);
          }),
        ),
      ...this.#review.notes(saved, labels, (...answer) => this.#answer(...answer)),
    ];
    this.#surface.show({
      editable: version !== null && !this.#isGone,
      decorations: decorate(this.#surface.doc, notes, labels),
    });
    onStatus();
  }
}
