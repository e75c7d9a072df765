import type { Table } from "../table.ts";

export const proposalTables = {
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
} as const satisfies Record<string, Table>;
