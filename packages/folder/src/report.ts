import { setImmediate } from "node:timers/promises";
import { AgentDocsError } from "@agent-docs/core";
import { readErrorCode } from "./errors.ts";

export interface FolderProgress {
  done: number;
  total: number;
  /** The file that was just handled. */
  path: string;
}

export interface FolderOptions {
  /**
   * The document that stands for the folder itself. By default the one used before, or else the top of what the
   * handle sees. A folder also holds the notes of one whose document is under its own, so give each its own to keep
   * them wholly apart.
   */
  parentId?: string;
  /**
   * What identifies the folder from one run to the next; its real path by default. After a move, give the former real
   * path. Without it, a folder that moved within its disk is `invalid_input`, and a copy is added as a new folder.
   */
  source?: string;
  /** Larger files are skipped unread. The default is the workspace's limit on a document. */
  maxBytes?: number;
  onProgress?: (progress: FolderProgress) => void;
  /** Stops the run. What was done stays, and running again finishes the rest. */
  signal?: AbortSignal;
}

export interface SkippedFile {
  /** From the folder, with `/` between names. */
  path: string;
  /**
   * `refused`: it is past a limit, or has a NUL character. `file_error`: the system would not read or write it.
   * `elsewhere`, for the path `.`: the folder stays empty, since the documents are another folder's.
   */
  reason:
    | "conflict"
    | "deleted"
    | "elsewhere"
    | "exists"
    | "missing"
    | "not_utf8"
    | "symlink"
    | "refused"
    | "file_error";
  message: string;
}

/** The counts are of notes, on whichever side the change was made. */
export interface FolderResult {
  created: number;
  /** Edited, renamed, moved or restored. */
  updated: number;
  deleted: number;
  unchanged: number;
  /** Files that are not Markdown, such as attachments. Hidden ones are not counted. */
  ignored: number;
  skipped: SkippedFile[];
  /** What now waits for review: the workspace's side of a conflict, or edits that mend the links to a note. */
  proposals: { path: string; proposalId: string; reason: "conflict" | "links" }[];
}

type Outcome = "created" | "updated" | "deleted" | "unchanged";

/** Thrown to leave one file out. The run goes on. */
export class Skip extends Error {
  readonly reason: SkippedFile["reason"];

  constructor(reason: SkippedFile["reason"], message: string) {
    super(message);
    this.reason = reason;
  }
}

/** One side changed under the pass. Another pass will see it. */
export class Raced extends Skip {
  constructor() {
    super("conflict", "It kept changing while it was being handled. Run again.");
  }
}

/** Describes what kept one file out. Rethrows what would keep them all out, such as a failing storage. */
export function describeSkip(path: string, error: unknown): SkippedFile {
  if (error instanceof Skip) return { path, reason: error.reason, message: error.message };
  const isFatal = ["storage_failed", "forbidden", "unauthorized", "ENOSPC"].includes(
    String(readErrorCode(error)),
  );
  if (isFatal || !(error instanceof Error)) throw error;
  if (error instanceof AgentDocsError)
    return { path, reason: error.code === "conflict" ? "conflict" : "refused", message: error.message };
  if ("syscall" in error) return { path, reason: "file_error", message: error.message };
  throw error;
}

/** Gathers the result of one run, which may take several passes. */
export class Report {
  readonly proposals: FolderResult["proposals"] = [];
  /** The latest pass left work for another, or something changed under it. */
  isUnfinished = false;
  readonly #options: FolderOptions;
  readonly #outcomes = new Map<string, Outcome>();
  #skipped: SkippedFile[] = [];
  #progress = { done: 0, total: 0 };
  #lastPause = performance.now();

  constructor(options: FolderOptions) {
    this.#options = options;
  }

  startPass(total: number): void {
    this.#progress = { done: 0, total };
    this.#skipped = [];
    this.isUnfinished = false;
  }

  /** A document counts once, by the first change made to it. */
  count(id: string, outcome: Outcome): void {
    if ((this.#outcomes.get(id) ?? "unchanged") === "unchanged") this.#outcomes.set(id, outcome);
  }

  skip(path: string, error: unknown): void {
    this.#skipped.push(describeSkip(path, error));
    this.isUnfinished ||= error instanceof Raced || readErrorCode(error) === "conflict";
  }

  /** Does the work for one path, and notes what kept it out. */
  async attempt(path: string, work: () => Promise<unknown>): Promise<void> {
    await this.pause();
    await work().catch((error: unknown) => this.skip(path, error));
  }

  /** Small files are quickest to read and write synchronously, so the event loop gets its turn between them. */
  async pause(): Promise<void> {
    if (performance.now() - this.#lastPause > 20) {
      await setImmediate();
      this.#lastPause = performance.now();
    }
    this.#options.signal?.throwIfAborted();
  }

  advance(path: string): void {
    if (this.#progress.done === this.#progress.total) return;
    this.#progress.done++;
    this.#options.onProgress?.({ ...this.#progress, path });
  }

  finish(ignored: number, unreadable: SkippedFile[]): FolderResult {
    const counts = { created: 0, updated: 0, deleted: 0, unchanged: 0 };
    for (const outcome of this.#outcomes.values()) counts[outcome]++;
    return { ...counts, ignored, skipped: [...unreadable, ...this.#skipped], proposals: this.proposals };
  }
}
