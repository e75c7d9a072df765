import * as z from "zod/v4";
import { listOf, parseInput } from "../../api/values.ts";

const mostItems = 100_000;
const reason = z.string().nullish();

const uiPart = z.object({ type: z.string(), approval: z.object({ id: z.string(), reason }).nullish() });
const uiMessages = listOf(z.object({ role: z.string(), parts: listOf(uiPart, mostItems) }), mostItems);

const modelPart = z
  .object({ type: z.string(), reason, output: z.unknown().optional() })
  .refine(({ type, output }) => type !== "tool-result" || output != null, "is a tool result with no output");
const content = z.union(
  [z.string(), listOf(modelPart, mostItems)],
  "expected text, or parts that each have a type",
);
const modelMessages = listOf(z.object({ role: z.string(), content }), mostItems);

/** Messages come from a request's body. Throws `invalid_input` unless all are of one kind, and can be settled. */
export function checkMessages(messages: unknown): "ui" | "model" {
  const isUI = Array.isArray(messages) && messages.some((message) => "parts" in Object(message));
  parseInput<unknown>(isUI ? uiMessages : modelMessages, messages, "messages");
  return isUI ? "ui" : "model";
}
