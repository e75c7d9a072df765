import * as z from "zod/v4";
import { AgentDocsError } from "../../api/errors.ts";
import type { MemoryReview, Remembered } from "../../api/memory.ts";
import { type PlannedWrite, type Stored, type ToolContext, writeTool } from "../definition.ts";
import { findTimeZone, formatMoment, parseMoment } from "../moments.ts";
import { cleanText } from "../plan/body-writes.ts";
import { inspectMemory, requireSeenMemory } from "../plan/seen-memory.ts";
import { fields, flag, optional, refuseUnused, required, title } from "../schema.ts";

export interface RememberFields {
  id: string;
  outcome: Remembered["outcome"] | "forgotten";
  /** The text that the key held before. */
  superseded?: string;
  similar?: MemoryReview["similar"];
  warning?: string;
}

const saving = {
  content: optional(z.string()).describe("One fact that reads on its own"),
  key: optional(z.string().trim()).describe('Short topic, such as "diet"'),
  category: optional(z.string()),
  pinned: optional(flag).describe("Always in context"),
  expiresAt: optional(z.string()).describe("Its last day, as 2027-03-01"),
};
const forget = optional(z.string().trim());
const input = fields({ ...saving, title: optional(title), forget });

type Input = z.output<typeof input>;

const aboutSaving =
  "Save a lasting fact or preference of the user's for future conversations. To correct one, write its key again.";
const description = `${aboutSaving} To delete one, give only forget: its id or key.`;

/** By the call's context. It is started beside the write, so that it adds no wait. */
const comparisons = new WeakMap<ToolContext, Promise<MemoryReview>>();

async function planForgetting(name: string, { workspace: { memory } }: ToolContext): Promise<PlannedWrite> {
  const [byId, byKey] = await Promise.all([memory.inspect({ id: name }), memory.list({ key: name })]);
  const target = byId.memory ?? byKey.items[0];
  if (target) return { docId: target.id, request: { delete: true }, target };
  throw new AgentDocsError(
    "not_found",
    `No memory has the id or key ${JSON.stringify(name)}. Use the [id] that stands before it in your memory.`,
  );
}

async function plan({ forget, ...call }: Input, context: ToolContext): Promise<PlannedWrite> {
  if (forget !== undefined) {
    refuseUnused({ content: call.content }, [], "forget");
    return planForgetting(forget, context);
  }
  const content = await cleanText(required(call.content, "content", "remember"), null, context);
  const expiresAt = call.expiresAt && parseMoment(call.expiresAt, "expiresAt", "end", findTimeZone(context));
  const remember = { ...call, content, expiresAt, sessionId: context.options.sessionId };
  const comparison = context.workspace.memory.compare({ content, key: call.key });
  comparisons.set(context, comparison);
  comparison.catch(() => {});
  const inspection = await inspectMemory(remember, context);
  const { memory } = inspection;
  // Such a memory would never be shown. On one that exists, it is a deletion.
  if (!memory && expiresAt && Date.parse(expiresAt) <= Date.now()) {
    const now = formatMoment(Date.now(), findTimeZone(context));
    throw new AgentDocsError(
      "invalid_input",
      `\`expiresAt\` has passed: it is now ${now}. Give a later date.`,
    );
  }
  // With no key it is a repeat, which leaves the text as it is.
  if (call.key !== undefined) requireSeenMemory(inspection, content, context);
  const replaces = memory && { id: memory.id, version: memory.version };
  return { docId: null, request: { remember: { ...remember, replaces } }, target: memory };
}

async function report(
  stored: Stored,
  { content, key }: Input,
  context: ToolContext,
): Promise<RememberFields> {
  const { workspace, meter, shown } = context;
  const { docId: id, changes, remembered } = stored;
  if (content === undefined) return { id, outcome: "forgotten" };
  shown.noteText(content);
  const { before = "", after } = changes[0] ?? {};
  const outcome = remembered?.outcome ?? (before === after ? "unchanged" : before ? "superseded" : "created");
  const superseded = outcome === "superseded" && (remembered?.superseded ?? before);
  const result: RememberFields = { id, outcome };
  if (superseded) result.superseded = meter.clip(superseded, 500);
  const review = await (comparisons.get(context) ?? workspace.memory.compare({ content, key }));
  const similar = review.similar
    .filter((memory) => memory.id !== id)
    .map((memory) => ({ ...memory, content: meter.clip(memory.content, 200) }));
  if (similar.length > 0) result.similar = meter.take(similar, 2000);
  for (const memory of result.similar ?? []) shown.noteText(memory.content);
  if (review.overBudget)
    result.warning =
      "Memory is past its budget, so some memories are found only by search. Prefer correcting to adding.";
  return result;
}

export const remember = writeTool("store", {
  effects: ["remember", "delete"],
  description,
  input,
  form: ({ allows }) =>
    allows("delete")
      ? { description, input: fields({ ...saving, forget }) }
      : { description: aboutSaving, input: fields(saving) },
  plan,
  report,
});
