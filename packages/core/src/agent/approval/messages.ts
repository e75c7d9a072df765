import * as z from "zod/v4";
import { parseInput } from "../../api/values.ts";

const reason = z.string().nullish();

const uiPart = z.object({ type: z.string(), approval: z.object({ id: z.string(), reason }).nullish() });
const uiMessages = z.array(z.object({ role: z.string(), parts: z.array(uiPart) }));

const modelPart = z
  .object({ type: z.string(), reason, output: z.unknown().optional() })
  .refine(({ type, output }) => type !== "tool-result" || output != null, "is a tool result with no output");
const content = z.union([z.string(), z.array(modelPart)], "expected text, or parts that each have a type");
const modelMessages = z.array(z.object({ role: z.string(), content }));

/** Messages come from a request's body. Throws `invalid_input` unless all are of one kind, and can be settled. */
export function kindOfMessages(messages: unknown): "ui" | "model" {
  const isUI = Array.isArray(messages) && messages.some((message) => "parts" in Object(message));
  parseInput<unknown>(isUI ? uiMessages : modelMessages, messages, "messages");
  return isUI ? "ui" : "model";
}
