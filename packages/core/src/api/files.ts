import * as z from "zod/v4";
import { identifier, listOf, tags, text, versionNumber } from "./values.ts";

/** The most documents that one call may name. */
const mostAtOnce = 1000;

const fileRecord = z.strictObject({
  /** From the top of the folder, with `/` between names. That of a subfolder ends in `/`. */
  path: text.min(1).max(4096),
  /** A hash of the file's text, and the version of the document that had this text. */
  hash: identifier,
  version: versionNumber,
  /** The document's title, tags and parent, as far as the folder has heard of them. */
  title: text.max(10_000),
  tags,
  parentId: identifier.nullable(),
  /** The file's size and times, which tell that it is unchanged without reading it. Empty if they cannot. */
  stamp: text.max(256),
  /** The file is gone: `deleted` along with its document, or `vanished` along with all other files. */
  gone: z.enum(["deleted", "vanished"]).optional(),
});

export const fileListInput = z
  .strictObject({
    ids: listOf(identifier, mostAtOnce).optional(),
    /** Gives the bodies of the live ones too, in the order of `ids`, for as long as they come to 2 MB at most. */
    content: z.boolean().optional(),
  })
  .refine(({ ids, content }) => ids !== undefined || !content, "`content` needs `ids`");
export const fileChanges = listOf(z.strictObject({ id: identifier, record: fileRecord }), mostAtOnce);

/** What a document and its file in one folder last agreed on. */
export type FileRecord = z.output<typeof fileRecord>;
export type FileListInput = z.input<typeof fileListInput>;
export type FileChange = z.input<typeof fileChanges>[number];

/** A document of the tree as it is now, beside its record. */
export interface FileEntry {
  id: string;
  parentId: string | null;
  title: string;
  tags: string[];
  version: number;
  deleted: boolean;
  /** The body has no text. */
  empty: boolean;
  record: FileRecord | null;
  /** Only where there is no record. */
  metadata?: Record<string, unknown>;
  /** The body at `version`, if it was asked for and there was room. */
  content?: string;
}

/**
 * The bookkeeping of `@agent-docs/folder`. `source` names a folder. A record is no part of its document: writing
 * one makes no version and no event, and a revert leaves it.
 */
export interface Files {
  /** Every document but the memories, deleted ones too, with siblings in order. With `ids`, only those. */
  list(source: string, input?: FileListInput): Promise<FileEntry[]>;
  /** Sets records in one commit. An id that names no document is passed over. */
  record(source: string, changes: FileChange[]): Promise<void>;
}
