import type { Table } from "../table.ts";

/**
 * The search index, all of which can be rebuilt. A `shelf` is the index of one type in one scope. Each of its
 * passages has a `slot`, a small number, and a `page` is a run of slots.
 */
export const searchTables = {
  searchShelves: {
    columns: {
      shelf: "text",
      /** How its terms and bytes were made. A shelf of another version is built anew. */
      version: "integer",
      /** Differs after each commit to the shelf, so that the next can rest on it. */
      revision: "integer",
      /** JSON: how far each feed of changes has been indexed. */
      cursors: "text",
      passageCount: "integer",
      nextSlot: "integer",
      /** JSON: for each page of sketches, a number that changes when its sketches and their vectors do. */
      sketchStamps: "text",
    },
    key: ["shelf"],
    indexes: {},
    clustered: true,
    derived: true,
  },
  searchPassages: {
    columns: {
      shelf: "text",
      slot: "integer",
      /** These four say where its text is. */
      owner: "text",
      part: "text",
      nodeId: "integer",
      piece: "integer",
      /** A hash of the text, and a hash of whatever else its postings depend on. */
      digest: "integer",
      contextDigest: "integer",
      /** The buckets that hold its postings. */
      buckets: "bytes",
      /** A hash of the embedding model that has embedded or refused it; 0 for none. */
      model: "integer",
      expiresAt: "integer?",
    },
    key: ["shelf", "slot"],
    indexes: { owner: ["shelf", "owner", "part"], expiry: ["shelf", "expiresAt"], model: ["shelf", "model"] },
    clustered: true,
    derived: true,
  },
  /** Terms are hashed into buckets, so a row has several terms, each with its postings. */
  searchPostings: {
    columns: { shelf: "text", bucket: "integer", page: "integer", terms: "text", postings: "bytes" },
    key: ["shelf", "bucket", "page"],
    indexes: {},
    derived: true,
  },
  /** What a source keeps about one of its owners: for a document, which state of each chunk is indexed. */
  searchNotes: {
    columns: { shelf: "text", owner: "text", note: "text" },
    key: ["shelf", "owner"],
    indexes: {},
    derived: true,
  },
  searchVectors: {
    columns: { shelf: "text", slot: "integer", model: "integer", vector: "bytes" },
    key: ["shelf", "slot"],
    indexes: {},
    vectorColumn: "vector",
    derived: true,
  },
  /** The vectors again, at about one bit for each dimension, to be scanned where the database cannot rank them. */
  searchSketches: {
    columns: { shelf: "text", page: "integer", model: "integer", sketchSize: "integer", sketches: "bytes" },
    key: ["shelf", "page", "model"],
    indexes: {},
    derived: true,
  },
} as const satisfies Record<string, Table>;
