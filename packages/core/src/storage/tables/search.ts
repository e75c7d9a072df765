import type { Table } from "../table.ts";

/**
 * The search index. All of it can be rebuilt from the documents. Memories and documents are indexed apart, by
 * `type`. Each passage has a `slot`, a small number, and a `page` is a run of slots.
 * A change to the terms or to the packed bytes needs a new storage format, whose migration empties these tables.
 */
export const searchTables = {
  searchState: {
    columns: {
      type: "text",
      /** Every change up to this sequence number is in the index. */
      seq: "integer",
      passageCount: "integer",
      nextSlot: "integer",
    },
    key: ["type"],
    indexes: {},
    clustered: true,
  },
  searchPassages: {
    columns: {
      type: "text",
      slot: "integer",
      documentId: "text",
      /** The chunk's. Empty, with a null node, for a whole memory and for a document's title. */
      position: "text",
      nodeId: "integer?",
      /** Counts the passages of a long node. */
      part: "integer",
      /** A hash of the text, and a hash of whatever else its postings depend on. */
      digest: "integer",
      contextDigest: "integer",
      /** A hash of a memory's session, or of a passage's document; 0 for none. */
      family: "integer",
      /** The buckets that hold its postings. */
      buckets: "bytes",
      /** A hash of the embedding model that made its vector; 0 for none. */
      model: "integer",
      createdAt: "integer",
      createdSeq: "integer",
      expiresAt: "integer?",
    },
    key: ["type", "slot"],
    indexes: { document: ["documentId", "position"], expiry: ["expiresAt"], model: ["type", "model"] },
    clustered: true,
  },
  /** Terms are hashed into buckets, so a row packs the postings of several. */
  searchPostings: {
    columns: { type: "text", bucket: "integer", page: "integer", entries: "bytes" },
    key: ["type", "bucket", "page"],
    indexes: {},
  },
  /** The memories of one session, in the order in which they were learned. */
  searchSessions: {
    columns: { family: "integer", page: "integer", entries: "bytes" },
    key: ["family", "page"],
    indexes: {},
  },
  /** Which state of each of a document's chunks is in the index. */
  searchOutlines: {
    columns: { documentId: "text", chunks: "text" },
    key: ["documentId"],
    indexes: {},
  },
  searchVectors: {
    columns: { type: "text", page: "integer", model: "integer", dimensions: "integer", entries: "bytes" },
    key: ["type", "page", "model"],
    indexes: {},
  },
} as const satisfies Record<string, Table>;
