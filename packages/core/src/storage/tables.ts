import { memoryTables } from "./memory-tables.ts";
import { searchTables } from "./search-tables.ts";
import type { RowOf, Table } from "./table.ts";

/** The storage format that `tables` describes. A storage refuses a database with a higher one. */
export const storageFormat = 1;

/** Times are milliseconds since 1970. A `seq` is the sequence number of the commit that set it. */
export const tables = {
  documents: {
    columns: {
      id: "text",
      type: "text",
      title: "text",
      /** Empty at the root. */
      parentId: "text",
      /** Sorts siblings. Null for a memory, which is not in the tree. */
      position: "text?",
      version: "integer",
      /** The last change, deletion or restoring. A move leaves it. */
      seq: "integer",
      /** Orders the documents that one commit changed. */
      ordinal: "integer",
      /** Rises with each document that arrives, also within one commit. */
      createdSeq: "integer",
      createdAt: "integer",
      updatedAt: "integer",
      /** 0 or 1. */
      deleted: "integer",
      deletedAt: "integer?",
      sessionId: "text?",
      /** The host's own summary. */
      summary: "text?",
      /** What `summarize` wrote, until the body next changes. */
      generatedSummary: "text?",
      excerpt: "text",
      tags: "text",
      metadata: "text",
      /** These five are null unless the document is a memory. */
      key: "text?",
      category: "text?",
      /** 1 or null. */
      pinned: "integer?",
      expiresAt: "integer?",
      digest: "text?",
      /** UTF-8 bytes in the body. */
      size: "integer",
      /** The cost of the deltas since the last checkpoint. */
      deltaCost: "integer",
      /** Which chunks the body has, and which node ids each holds. */
      layout: "text",
    },
    key: ["id"],
    indexes: {
      recent: ["deleted", "type", "seq", "ordinal"],
      children: ["parentId", "position"],
      key: ["key"],
      digest: ["digest"],
      pinned: ["pinned", "deleted", "seq"],
      category: ["category", "deleted", "seq"],
      expiry: ["deleted", "expiresAt"],
    },
  },
  /** A body in pieces of about 8 KB. Joining `text` by `position` gives the Markdown. */
  chunks: {
    columns: { documentId: "text", position: "text", blocks: "text", text: "text" },
    key: ["documentId", "position"],
    indexes: {},
  },
  tags: {
    columns: { tag: "text", documentId: "text" },
    key: ["tag", "documentId"],
    indexes: {},
    clustered: true,
  },
  /** `undo` turns this version into the one before it. */
  versions: {
    columns: {
      documentId: "text",
      version: "integer",
      at: "integer",
      actor: "text",
      byAgent: "integer",
      sessionId: "text?",
      proposalId: "text?",
      changed: "text",
      undo: "text",
    },
    key: ["documentId", "version"],
    indexes: {},
    clustered: true,
  },
  /** Whole versions, kept often enough that none is far behind one. */
  checkpoints: {
    columns: { documentId: "text", version: "integer", state: "text" },
    key: ["documentId", "version"],
    indexes: {},
  },
  proposals: {
    columns: {
      id: "text",
      documentId: "text",
      status: "text",
      seq: "integer",
      createdAt: "integer",
      actor: "text",
      byAgent: "integer",
      sessionId: "text?",
      toolCallId: "text?",
      callKey: "text?",
      step: "text?",
      /** A digest of the request, for as long as it is pending. */
      pendingDigest: "text?",
      decidedSeq: "integer?",
      decidedAt: "integer?",
      decidedBy: "text?",
      outcome: "text?",
      action: "text",
    },
    key: ["id"],
    indexes: {
      recent: ["seq"],
      status: ["status", "seq"],
      document: ["documentId", "seq"],
      call: ["toolCallId", "seq"],
      callKey: ["callKey", "seq"],
      step: ["step", "documentId"],
      pending: ["pendingDigest"],
      decided: ["sessionId", "decidedSeq"],
    },
  },
  shares: {
    columns: { id: "text", documentId: "text", token: "text", createdAt: "integer", expiresAt: "integer?" },
    key: ["id"],
    indexes: { document: ["documentId", "createdAt"], token: ["token"] },
  },
  /** Finds a share link's owner. Its rows belong to the empty user id, which no user has. */
  shareOwners: {
    columns: { token: "text", owner: "text" },
    key: ["token"],
    indexes: { owner: ["owner"] },
  },
  /** The latest commits' events, for subscribers. They hold ids, never text. */
  events: {
    columns: { page: "integer", seq: "integer", events: "text" },
    key: ["page", "seq"],
    indexes: {},
    clustered: true,
  },
  ...memoryTables,
  ...searchTables,
} as const satisfies Record<string, Table>;

export type TableName = keyof typeof tables;
export type Row<Name extends TableName> = RowOf<(typeof tables)[Name]>;
