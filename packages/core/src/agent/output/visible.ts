// A model reads nothing of a memory that a person cannot see. A document's text stays exact, since a model that
// writes it back must not lose its soft hyphens or direction marks.
import { stripInvisible } from "../../common/invisible.ts";
import type { Invocation } from "../definition.ts";
import type { ToolResult } from "../results.ts";
import { listStrings } from "../words.ts";
import { toModelOutput } from "./model-output.ts";

/** A JSON value without the invisible characters in its strings. */
export function toVisible<Value>(value: Value): Value {
  return JSON.parse(
    JSON.stringify(value, (_key, item) => (typeof item === "string" ? stripInvisible(item) : item)),
  );
}

/** For the result of a call about one document or memory. Which it is, is looked up only if that matters. */
export async function hideInvisible(
  result: ToolResult,
  tool: string,
  { definition, input, context }: Invocation,
): Promise<ToolResult> {
  if (listStrings(toModelOutput(result, definition)).every((text) => stripInvisible(text) === text))
    return result;
  if (tool === "remember") return toVisible(result);
  const { id, docId = id }: Record<string, unknown> = Object(input);
  const named = typeof docId === "string" && (await context.workspace.documents.info(docId).catch(() => {}));
  return named && named.type === "memory" ? toVisible(result) : result;
}
