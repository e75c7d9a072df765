import type { Table } from "../table.ts";
import { memoryColumns, memoryIndexes } from "./memory.ts";

export const documentTables = {
  documents: {
    columns: {
      id: "text",
      type: "text",
      /** Empty for a document, and for a memory that every handle sees. */
      scope: "text",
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
      ...memoryColumns,
      /** A memory's whole body, so that reading it takes no second trip. Null for a document. */
      text: "text?",
      /** UTF-8 bytes in the body. */
      size: "integer",
      /** The cost of the deltas since the last checkpoint. */
      deltaCost: "integer",
      /** Which chunks the body has, and which node ids each holds. */
      layout: "text",
    },
    key: ["id"],
    stamped: ["seq"],
    indexes: {
      changes: ["scope", "type", "deleted", "seq", "ordinal"],
      children: ["parentId", "position"],
      ...memoryIndexes,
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
  /** The link index. `name` is a hash of a name that the document answers to, or links to. */
  linkNames: {
    columns: { name: "text", relation: "text", documentId: "text" },
    key: ["name", "relation", "documentId"],
    indexes: { document: ["documentId"] },
    clustered: true,
    derived: true,
  },
  /** One row: the link index holds every change up to `seq`. `revision` counts its commits. */
  linkState: {
    columns: { id: "integer", seq: "integer", revision: "integer" },
    key: ["id"],
    indexes: {},
    derived: true,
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
      acceptedBy: "text?",
      amendedBy: "text?",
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
} as const satisfies Record<string, Table>;
