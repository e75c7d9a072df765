import { AgentDocsError, type Permissions, Queue } from "@agent-docs/core";
import type { NodeChange } from "@agent-docs/core/markdown";
import { Surface } from "./surface.ts";
import { DocumentSync } from "./sync/document-sync.ts";
import { type DraftStorage, Drafts } from "./sync/drafts.ts";
import { checkSavable } from "./sync/unsavable.ts";
import { isPassing, type Remote } from "./timeouts.ts";

export interface AutosaveOptions {
  remote: Remote;
  documentId: string;
  saveDelay: number;
  draftStorage: DraftStorage | undefined;
  /** Rounds run in it, one at a time. */
  queue: Queue;
}

/** Whoever shows the document. A draft that is saved in the background has nobody. */
export interface Watcher {
  /** The last work of a round that has gone well. */
  afterSync(): Promise<void>;
  /** Something that is shown may have changed. */
  onChange(): void;
  findChosen(): (change: NodeChange) => boolean;
}

/** Typing that never pauses is saved after this many delays. */
const maxDelays = 10;
const maxRetryDelay = 15_000;

/** Those whose editor has gone, and that are still trying to save. */
const lingering = new Set<Autosave>();

/**
 * When to read and write one document. Work goes in rounds: load or catch up, then save. A round that fails is tried
 * again until it works, also once the editor has gone, and a draft holds the text meanwhile.
 */
export class Autosave {
  readonly sync: DocumentSync;
  readonly #surface: Surface;
  readonly #options: AutosaveOptions;
  readonly #watcher: Watcher | undefined;
  /** What the next round has to do: ask for the version, or get at least this one. */
  readonly #due = { check: false, version: 0 };
  #drafts: Drafts | undefined;
  /** When the typing began that no save has been started for. */
  #typingSince: number | undefined;
  /** A started round that waits for its turn. Later ones join it, so that none pile up behind a call that hangs. */
  #waiting: { saves: boolean } | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #failures = 0;
  #isClosed: boolean;
  /** Set once the document, and any draft of it, has loaded. */
  permissions: Permissions | undefined;
  error: Error | null = null;
  isUnsaved = false;
  isSaving = false;
  isGone = false;

  constructor(surface: Surface, options: AutosaveOptions, watcher?: Watcher) {
    this.#surface = surface;
    this.#options = options;
    this.#watcher = watcher;
    this.#isClosed = !watcher;
    this.sync = new DocumentSync(options.remote, options.documentId, surface, {
      onSend: () => this.#keepDraft(),
      findChosen: () => watcher?.findChosen() ?? (() => false),
    });
    this.start(this.#isClosed);
  }

  /** The person has changed the text. It runs on every keystroke. */
  noteTyping(): void {
    const { saveDelay } = this.#options;
    this.isUnsaved = true;
    this.#typingSince ??= Date.now();
    this.#saveIn(Math.min(saveDelay, this.#typingSince + saveDelay * maxDelays - Date.now()));
  }

  /** The workspace has reached this version or, with none, may have changed in any way. */
  noteStored(version?: number): void {
    if (version === undefined) this.#due.check = true;
    else this.#due.version = Math.max(this.#due.version, version);
  }

  /** Runs a round, with `work` after its save. Rejects if any of it fails. */
  run(saves: boolean, work?: () => Promise<void>): Promise<void> {
    return this.#options.queue.run(() => this.#round(saves, work));
  }

  /** A round that nobody waits for. Its failure shows in `error`. */
  start(saves: boolean): void {
    if (this.#waiting) {
      this.#waiting.saves ||= saves;
      return;
    }
    const waiting = { saves };
    this.#waiting = waiting;
    const begin = (): Promise<void> => {
      this.#waiting = undefined;
      return this.#round(waiting.saves);
    };
    this.#options.queue.run(begin).catch(() => {});
  }

  /** Keeps the draft at once, since an earlier round may hang, and the page may end before a save does. */
  saveNow(): void {
    this.#typingSince = undefined;
    this.#keepDraft();
    this.start(true);
  }

  /** The document has been erased for good, so its text must not stay in the browser. */
  stopDrafting(): void {
    this.#drafts?.remove();
    this.#drafts = undefined;
  }

  close(): void {
    this.#isClosed = true;
    this.saveNow();
  }

  #saveIn(delay: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.saveNow(), Math.max(delay, 0));
    // In Node, retries for an editor that has gone do not keep the process alive.
    if (this.#isClosed) (this.#timer as { unref?(): void }).unref?.();
  }

  #keepDraft(): void {
    if (!this.#drafts) return;
    const mayDiffer = this.isUnsaved || this.isSaving || this.sync.conflicts.list().length > 0;
    const draft = mayDiffer ? this.sync.writeDraft() : undefined;
    if (draft) this.#drafts.keep(draft);
    else this.#drafts.remove();
  }

  async #round(saves: boolean, work?: () => Promise<void>): Promise<void> {
    lingering.delete(this);
    try {
      if (!this.permissions) await this.#load();
      if (!this.#isClosed) await this.#catchUp();
      if (saves) await this.#save();
      await work?.();
      if (!this.#isClosed) await this.#watcher?.afterSync();
      checkSavable(this.#surface.doc, this.sync.codec);
      if (saves || !this.isUnsaved) [this.error, this.#failures] = [null, 0];
      else if (this.error) this.#saveIn(0);
    } catch (error) {
      this.#noteFailure(error);
      if (saves && this.#isClosed && !lingering.has(this)) this.#drafts?.leave();
      throw error;
    } finally {
      this.#watcher?.onChange();
    }
  }

  #noteFailure(error: unknown): void {
    this.error = error instanceof Error ? error : new Error(String(error));
    const code = error instanceof AgentDocsError ? error.code : "storage_failed";
    this.isGone ||= code === "not_found";
    if (code !== "storage_failed" && code !== "conflict") return;
    if (this.#isClosed) lingering.add(this);
    this.#saveIn(Math.min(500 * 2 ** ++this.#failures, maxRetryDelay));
  }

  async #load(): Promise<void> {
    const { remote, documentId, draftStorage } = this.#options;
    if (this.#isClosed && this.#watcher) return;
    // Asked beside the read, whose failure is the one to report.
    const asked = remote.permissions();
    asked.catch(() => {});
    if (this.#watcher) await this.sync.pull();
    const permissions = await asked;
    const drafts =
      draftStorage && permissions.write ? new Drafts(draftStorage, permissions, documentId) : undefined;
    const claimed = (await drafts?.claim()) ?? [];
    let isRestored = false;
    try {
      if (!this.#watcher && claimed.length > 0) await this.sync.pull();
    } catch (error) {
      for (const { release } of claimed) release(isPassing(error) ? "untried" : "unusable");
      throw error;
    }
    for (const { draft, release } of claimed) {
      const fits = this.sync.restoreDraft(draft);
      release(fits ? "restored" : "unusable");
      isRestored ||= fits;
    }
    [this.permissions, this.#drafts, this.isGone] = [permissions, drafts, false];
    if (isRestored) {
      this.noteTyping();
      this.#keepDraft();
    }
    if (!this.#watcher) return;
    // The workspace answers, so text that other editors have left unsaved can land too.
    for (const other of lingering) other.start(true);
    for (const id of drafts?.listOtherDocuments() ?? [])
      new Autosave(new Surface(undefined), { ...this.#options, documentId: id, queue: new Queue() });
  }

  async #catchUp(): Promise<void> {
    const { remote, documentId } = this.#options;
    if (this.#due.check || this.isGone) {
      this.#due.check = false;
      const { version } = await remote.documents.info(documentId).catch((error) => {
        this.#due.check = true;
        throw error;
      });
      if (version !== this.sync.version) await this.sync.pull();
    }
    if (this.#due.version > (this.sync.version ?? 0) || this.sync.hasLeftMended) await this.sync.pull();
    if (this.isGone) this.noteTyping();
    this.isGone = false;
  }

  async #save(): Promise<void> {
    if (this.sync.version === null || !this.permissions?.write) return;
    do {
      // Nobody is left to choose, so both texts are kept.
      if (this.#isClosed && this.sync.conflicts.list().length > 0) {
        this.sync.conflicts.resolve("both");
        this.isUnsaved = true;
      }
      if (!this.isUnsaved) return;
      clearTimeout(this.#timer);
      this.#typingSince = undefined;
      [this.isUnsaved, this.isSaving] = [false, true];
      this.#watcher?.onChange();
      try {
        await this.sync.push();
      } catch (error) {
        this.isUnsaved = true;
        throw error;
      } finally {
        this.isSaving = false;
        this.#keepDraft();
      }
    } while (this.#isClosed);
  }
}
