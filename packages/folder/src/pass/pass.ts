import type { DocumentInfo, FileEntry, FileRecord } from "@agent-docs/core";
import type { Note } from "../disk.ts";
import type { Mirror } from "../mirror.ts";
import { baseName, isFolder } from "../paths.ts";
import type { Report } from "../report.ts";

/** What links knew a document by, before the pass changed it. */
export interface FormerName {
  title?: string;
  fileName?: string | null;
  parentId?: string | null;
}

/** What the steps of one pass share. */
export interface Pass extends Mirror {
  report: Report;
  /** The documents to look at: all of them, or those that a watcher has heard of. */
  entries: Set<FileEntry>;
  /** The notes that no document has claimed yet. */
  unclaimed: Set<string>;
  /** The documents whose notes have moved, where that could not be followed. Later steps leave them. */
  stuck: Set<FileEntry>;
  /** The subfolders that the pass may have emptied. */
  leftFolders: Set<string>;
  formerNames: Map<FileEntry, FormerName>;
  /** Where the notes were that have changed folders and may have relative addresses. */
  formerFolders: Map<FileEntry, string>;
}

/** The record that says that a document and its note agree. */
export function recordAgreement(
  { version, title, tags, parentId }: Pick<FileEntry, "version" | "title" | "tags" | "parentId">,
  { path, hash, stamp }: Note,
): FileRecord {
  return { path, hash, stamp, version, title, tags, parentId };
}

/** Brings an entry up to date with what a call returned. */
export function updateEntry(
  { ledger }: Pass,
  entry: FileEntry,
  { title, tags, parentId, version }: DocumentInfo,
): void {
  ledger.put({ ...entry, title, tags, parentId, version, deleted: false });
}

export function keepFormerName({ formerNames }: Pass, entry: FileEntry, former: FormerName): void {
  formerNames.set(entry, { ...former, ...formerNames.get(entry) });
}

/** The value of `metadata.fileName`, by which links find a document. Null where the title says it. */
export function fileNameHint(path: string, title: string): string | null {
  const name = baseName(path);
  return name === (isFolder(path) ? title : `${title}.md`) ? null : name;
}

export function sameItems(a: readonly string[], b: readonly string[]): boolean {
  return a.length === b.length && a.every((item, index) => item === b[index]);
}
