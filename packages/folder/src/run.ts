import { realpath, stat } from "node:fs/promises";
import { setImmediate } from "node:timers/promises";
import { AgentDocsError } from "@agent-docs/core";
import { codeOf, messageOf } from "./errors.ts";

export interface FolderProgress {
  done: number;
  total: number;
  /** The file that was just handled. */
  path: string;
}

export interface FolderOptions {
  /** The document that stands for the folder itself; the root of the tree by default. */
  parentId?: string;
  /** Goes ahead with the files that would be skipped as `conflict`, `deleted` or `exists`. */
  overwrite?: boolean;
  onProgress?: (progress: FolderProgress) => void;
  /** Stops between two files. What was done stays, and running again finishes the rest. */
  signal?: AbortSignal;
}

export interface SkippedFile {
  /** From the folder, with `/` between names. */
  path: string;
  reason: "conflict" | "deleted" | "exists" | "not_utf8" | "symlink" | "refused" | "file_error";
  message: string;
}

export interface FolderResult {
  created: number;
  updated: number;
  unchanged: number;
  skipped: SkippedFile[];
}

export type Outcome = "created" | "updated" | "unchanged";

/** Thrown to leave one file out. The run goes on. */
export class Skip extends Error {
  readonly reason: SkippedFile["reason"];

  constructor(reason: SkippedFile["reason"], message: string) {
    super(message);
    this.reason = reason;
  }
}

/** Describes what kept one file out. Rethrows what would keep them all out, such as a failing storage. */
export function skipped(path: string, error: unknown): SkippedFile {
  const message = messageOf(error);
  if (error instanceof Skip) return { path, reason: error.reason, message };
  if (error instanceof AgentDocsError && error.code !== "storage_failed") {
    return { path, reason: error.code === "conflict" ? "conflict" : "refused", message };
  }
  if ("syscall" in Object(error) && codeOf(error) !== "ENOSPC")
    return { path, reason: "file_error", message };
  throw error;
}

/** The folder's real path. */
export async function resolveFolder(folder: string): Promise<string> {
  const stats = await stat(folder).catch(() => undefined);
  if (stats?.isDirectory()) return realpath(folder);
  throw new AgentDocsError(
    "invalid_input",
    `"${folder}" is not a folder that can be opened. Check the path.`,
  );
}

/** Small files are quickest to read and write synchronously, so the event loop gets its turn between them. */
export async function beforeNextFile(signal: AbortSignal | undefined): Promise<void> {
  await setImmediate();
  signal?.throwIfAborted();
}
