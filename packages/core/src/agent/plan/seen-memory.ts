import { AgentDocsError } from "../../api/errors.ts";
import type { InspectTarget, MemoryInspection } from "../../api/memory.ts";
import { stripInvisible } from "../../common/invisible.ts";
import type { ToolContext } from "../definition.ts";
import { userTexts } from "../middleware/transcript.ts";

/** A longer memory is read with a tool, page by page. */
const quotedTokens = 1000;

export function inspectMemory(target: InspectTarget, context: ToolContext): Promise<MemoryInspection> {
  const { workspace, options, messages } = context;
  const conversation = {
    sessionId: options.sessionId,
    messages: messages?.length ? userTexts(messages) : undefined,
  };
  return workspace.memory.inspect(target, conversation);
}

/** Throws `conflict`, with the memory's text, if `content` would erase any of it that the model has not seen. */
export function requireSeenMemory(
  { memory, shownVersion }: MemoryInspection,
  content: string,
  { known, shown, meter, offer }: ToolContext,
): void {
  if (memory === null || memory.expired || content.includes(memory.content.trim())) return;
  const { id, version } = memory;
  if (
    shownVersion === version ||
    known.version(id) === version ||
    known.hasText(memory.content) ||
    known.hasText(stripInvisible(memory.content))
  )
    return;
  const fits = meter.clip(memory.content, quotedTokens) === memory.content;
  if (fits) shown.noteText(memory.content);
  const reader = offer.has("getDocText") ? "getDocText" : "a tool that reads documents";
  throw new AgentDocsError(
    "conflict",
    fits
      ? `Nothing was written: memory ${id} has text that you have not seen. Call again, keeping what still holds of it:\n${memory.content}`
      : `Nothing was written: memory ${id} has text that you have not seen. Read all of it with ${reader}, then call again.`,
  );
}
