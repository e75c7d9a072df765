import type { Table } from "../table.ts";

export const workspaceTables = {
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
  /** Every event, for subscribers and for `activity.list`. It holds ids, never text. */
  activity: {
    columns: {
      seq: "integer",
      /** Orders the events of one commit. */
      ordinal: "integer",
      at: "integer",
      actor: "text",
      byAgent: "integer",
      scope: "text",
      documentId: "text?",
      /** 1 if the tree says who may hear of it: a handle whose subtree has the document, or else the parent. */
      inTree: "integer",
      /** Only for a document that is new, proposed or purged, and not at the root. */
      parentId: "text?",
      /** What `activity.list` calls it, and `at` again. Both are null if it is not listed. */
      action: "text?",
      listedAt: "integer?",
      /** Set on the few events that other writes must not miss: see kernel/marks.ts. */
      mark: "text?",
      event: "text",
    },
    key: ["seq", "ordinal"],
    indexes: {
      time: ["scope", "inTree", "listedAt"],
      document: ["documentId", "listedAt"],
      parent: ["parentId", "listedAt"],
      mark: ["mark", "seq"],
    },
    stamped: ["seq"],
    clustered: true,
  },
  /** How long a long list was at `seq`. `name` is a hash of what it lists. */
  tallies: {
    columns: { name: "text", count: "integer", seq: "integer" },
    key: ["name"],
    indexes: {},
    derived: true,
  },
} as const satisfies Record<string, Table>;
