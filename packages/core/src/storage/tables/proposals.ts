import type { Table } from "../table.ts";

export const proposalTables = {
  proposals: {
    columns: {
      id: "text",
      /** That of the memory that it concerns. Empty for a document. */
      scope: "text",
      /** 1 if it concerns a memory. */
      onMemory: "integer",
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
      summary: "text?",
      /** The ids of the proposals that it took the place of, as JSON. */
      replaces: "text?",
      /** A digest of the request, for as long as it is pending. */
      pendingDigest: "text?",
      /** 1 once another proposer has made the same request. */
      hasTwin: "integer",
      /** How many decisions it has had. The next one rests on this. */
      decisions: "integer",
      /** Set by each decision that the proposer has yet to hear of. */
      decidedSeq: "integer?",
      decidedAt: "integer?",
      decidedBy: "text?",
      outcome: "text?",
      /** What the proposer's next turn is told. Null in rows from format 1 or from an import. */
      outcomeLine: "text?",
      /** Bytes in the action as JSON. 0 in rows from format 1. */
      size: "integer",
      /** The action as JSON. If that is large, it is deflated in `packed`, and this holds only its outline. */
      action: "text",
      packed: "bytes?",
    },
    key: ["id"],
    indexes: {
      recent: ["scope", "seq"],
      status: ["scope", "status", "seq"],
      document: ["documentId", "status"],
      session: ["sessionId", "status"],
      call: ["toolCallId"],
      callKey: ["callKey"],
      step: ["step", "documentId"],
      pending: ["pendingDigest"],
      decided: ["sessionId", "decidedSeq"],
    },
    stamped: ["seq", "decidedSeq"],
  },
  /** Finds a proposal on several documents by any of them but the first. */
  proposalLinks: {
    columns: { documentId: "text", proposalId: "text", status: "text" },
    key: ["documentId", "proposalId"],
    indexes: { proposal: ["proposalId"] },
    clustered: true,
  },
} as const satisfies Record<string, Table>;
