import type { JSONValue } from "ai";
import type { AnyDefinition } from "../definition.ts";
import type { NotApplied, ToolResult } from "../results.ts";

export type ModelOutput =
  | { type: "text"; value: string }
  | { type: "json"; value: JSONValue }
  | { type: "execution-denied"; reason: string };

/** A call that a chat's user denied, as `settleApprovals` keeps it for the requests that follow. */
export interface Denied extends NotApplied {
  denied: true;
}

/** What a model reads of a result. It depends on the result alone, so every request of a chat repeats it. */
export function toModelOutput(result: ToolResult, definition: Pick<AnyDefinition, "toText">): ModelOutput {
  if (result.success) {
    const text = "proposalId" in result ? undefined : definition.toText?.(result);
    if (text !== undefined) return { type: "text", value: text };
  } else if ("denied" in result) {
    return { type: "execution-denied", reason: result.message };
  } else if (result.status === "pending") {
    // `success: false` would have a model try again, or apologise. The memory middleware reads these two fields.
    const { proposalId, note } = result;
    const message = `Not applied until the user accepts.${note ? ` ${note}` : ""}`;
    return { type: "json", value: { status: "waiting", proposalId, message } };
  }
  return { type: "json", value: result as unknown as JSONValue };
}
