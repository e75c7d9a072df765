import type { ContextInput, MemoryContext } from "../api/memory.ts";
import type { Handle } from "../kernel/handle.ts";
import { estimateTokens } from "../tokens/estimate.ts";
import { renderBlock } from "./render/block.ts";
import { makeStyle } from "./render/style.ts";
import { readCandidates } from "./select/candidates.ts";
import { chooseBlock } from "./select/choose.ts";

export async function memoryContext(handle: Handle, input: ContextInput): Promise<MemoryContext> {
  const style = makeStyle(handle, input);
  const block = chooseBlock(
    style,
    await handle.read((snapshot) => readCandidates(handle, snapshot, style, input)),
  );
  const text = renderBlock(style, block.frame, block);
  const whole = block.lines.filter((line) => !line.clipped);
  return {
    text,
    tokens: (handle.options.countTokens ?? estimateTokens)(text),
    included: block.lines.map((line) => line.note.id),
    omitted: block.frame.omitted,
    versions: Object.fromEntries(whole.map(({ note }) => [note.id, note.version])),
    recalled: block.excerpts.map(({ message }) => ({ sessionId: message.sessionId, messageId: message.id })),
  };
}
