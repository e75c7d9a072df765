// The export format. Fields that format 1 lacks are optional, so that one schema reads both.
import * as z from "zod/v4";
import { documentType, identifier, listOf, metadata, tags, text, title, versionNumber } from "./values.ts";

export const exportFormat = 2;

const isoTime = /^(?:\d{4}|[+-]\d{6})-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-]\d\d:\d\d))?$/;

/** Any time that can be stored. An offset can carry an input past the year 9999, which is then written with six digits. */
export const storedTime = z
  .string()
  .refine((time) => isoTime.test(time) && Number.isFinite(Date.parse(time)), "expected an ISO date or time");

const count = z.int().min(0);
const anyLength = Number.POSITIVE_INFINITY;

function jsonOf(schema: z.ZodType): z.ZodString {
  return text.refine((json) => {
    try {
      return schema.safeParse(JSON.parse(json)).success;
    } catch {
      return false;
    }
  }, "is damaged");
}

/** A field's old value as it is stored, and a delta for the content. A delta may cut a surrogate pair. */
const undo = z.strictObject({
  content: listOf(
    z.tuple([count, count, z.string().refine((value) => !value.includes("\0"), "holds a NUL")]),
    anyLength,
  ).optional(),
  title: text.optional(),
  summary: text.nullish(),
  tags: jsonOf(listOf(identifier, anyLength)).optional(),
  metadata: jsonOf(metadata).optional(),
  category: identifier.nullish(),
  pinned: count.nullish(),
  expiresAt: z.int().nullish(),
});

/** Consecutive versions, oldest first. */
export const exportedVersions = listOf(
  z.strictObject({
    at: storedTime,
    actor: identifier,
    byAgent: z.boolean(),
    sessionId: identifier.nullable(),
    proposalId: identifier.nullable(),
    acceptedBy: identifier.nullish(),
    amendedBy: identifier.nullish(),
    changed: tags.optional(),
    undo,
  }),
  anyLength,
).refine((versions) => versions.length > 0, "is empty");

export const exportedDocument = z.strictObject({
  id: identifier,
  type: documentType,
  title,
  parentId: identifier.nullable(),
  /** Its place among its siblings. */
  order: count,
  /** Its place among all the documents, by creation. */
  arrival: count,
  summary: text.nullable(),
  tags: listOf(identifier, anyLength),
  metadata,
  sessionId: identifier.nullable(),
  createdAt: storedTime,
  updatedAt: storedTime,
  deletedAt: storedTime.nullable(),
  scope: identifier.optional(),
  key: identifier.nullable(),
  category: identifier.nullable(),
  pinned: z.boolean(),
  expiresAt: storedTime.nullable(),
  /** Where a memory's text came from. */
  source: z
    .strictObject({ sessionId: text.nullable(), messageId: text.nullable(), quote: text.nullable() })
    .optional(),
  content: text,
  /** The ids of its blocks, list items and table rows, in document order. */
  nodeIds: z.custom<number[]>(
    (ids) => Array.isArray(ids) && ids.every((id) => Number.isSafeInteger(id) && id > 0),
    "expected a list of node ids",
  ),
  nextId: versionNumber,
  /** In format 1, the length of `history`. */
  version: versionNumber.optional(),
  /** It ends with `version`, and starts above 1 if it was pruned. */
  history: exportedVersions,
});

export type ExportedDocument = z.output<typeof exportedDocument>;
export type ExportedVersion = ExportedDocument["history"][number];

/** All of a user's data. The search index and the middleware's records are left out: they are made anew. */
export interface WorkspaceExport {
  format: 1 | 2;
  /** Least recently changed first. */
  documents: ExportedDocument[];
  /** Oldest first. These, and the lists below, are for `import` alone to read. */
  proposals: Record<string, unknown>[];
  shares: Record<string, unknown>[];
  files?: Record<string, unknown>[];
  conversations?: Record<string, unknown>[];
  activity?: Record<string, unknown>[];
}

export type SectionName = Exclude<keyof WorkspaceExport, "format" | "documents">;

/** An export, a piece at a time. Each is plain JSON, and about as large as one document at most. */
export type ExportRecord =
  | { type: "start"; format: WorkspaceExport["format"] }
  | { type: "documents"; value: ExportedDocument }
  /** More of the last document's history: the versions before those that have come. */
  | { type: "history"; value: ExportedVersion[] }
  | { type: SectionName; value: Record<string, unknown> }
  /** `records` counts those between the start and this, so that a cut is noticed. */
  | { type: "end"; records: number };

export interface Transfer {
  /** The whole workspace as one JSON value. It starts over if anything is written meanwhile; its third try stands. */
  export(): Promise<WorkspaceExport>;
  /**
   * Adds an export to this workspace, all or none. An id that is already here is a `conflict`. Fields of your own
   * beside the lists are passed over. If a document's Markdown now splits into other nodes, its text stays, its nodes
   * get new ids, and its pending changes are stale.
   */
  import(data: WorkspaceExport): Promise<{ documents: number }>;
  /** `export`, read only as fast as it is taken. The tree is as at the start, and each document as when its turn came. */
  exportRecords(): AsyncIterable<ExportRecord>;
  /**
   * `import`, for what `exportRecords` gave. Large text is stored ahead of the commit, where nothing shows it. If the
   * process dies, it stays there until those documents are imported again, any import runs a day later, or the user
   * is erased. The commit is tried again, for up to two minutes, while another process writes to the workspace.
   */
  importRecords(
    records: AsyncIterable<ExportRecord> | Iterable<ExportRecord>,
  ): Promise<{ documents: number }>;
}
