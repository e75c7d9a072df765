import type { ErrorCode } from "../api/errors.ts";

/** A call that did nothing. `message` lets the model mend its next one. */
export interface Refusal {
  success: false;
  /** `unavailable`: the editor did not answer, or the call was aborted. */
  code: ErrorCode | "unavailable";
  message: string;
  /** For `ambiguous_match`: the nodes that hold the matches. */
  nodes?: WrittenNode[];
  status?: undefined;
}

/** A node beside its whole text, which is what entitles a model to its full ref. */
export interface WrittenNode {
  ref: string;
  markdown: string;
}

/** A write of which something was stored. */
export interface Applied {
  success: true;
  status: "applied" | "partial";
  /** Null when the write needed no consent. */
  proposalId: string | null;
  docId: string;
  message: string;
  /** The new version, when the model knows the whole body as it now is. */
  version?: number;
  /** The nodes that the write made. A bare id stands for one whose text the model has not seen whole. */
  refs?: string[];
  /** Those of `refs` that hold more, or other, text than the model wrote. */
  nodes?: WrittenNode[];
}

/** A write that needed consent, and of which nothing is stored. */
export interface NotApplied {
  success: false;
  code: "pending" | "rejected" | "conflict" | "withdrawn";
  status: "pending" | "rejected" | "conflict" | "withdrawn";
  proposalId: string;
  docId: string;
  message: string;
  action?: string;
  /** On a pending one: what it covers, and what it has to do with the agent's other proposals. */
  note?: string;
}

export type ToolResult = Refusal | NotApplied | { success: true };

export function refuse(code: Refusal["code"], message: string): Refusal {
  return { success: false, code, message };
}
