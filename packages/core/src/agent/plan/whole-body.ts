// A model replaces a whole body by naming the version of a full read. A number can be guessed, so the read is looked
// for: in what this tool set has shown, and in the conversation's earlier results.
import type { ModelMessage } from "ai";
import type { DocumentInfo, DocumentPatch } from "../../api/documents.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { DocumentRequest } from "../../api/proposals.ts";
import type { PlannedWrite, ToolContext } from "../definition.ts";
import { listParts } from "../middleware/transcript.ts";
import { cleanText } from "./body-writes.ts";
import { inspectMemory, requireSeenMemory } from "./seen-memory.ts";

const readFirst =
  "Read the whole document first, and pass the `version` that the read gives. Nothing changed.";

/** Whether a result in the conversation gives this version, as only those do that leave the whole body known. */
function wasGiven({ id, title, version }: DocumentInfo, { messages = [], meter }: ToolContext): boolean {
  return messages.flatMap(listParts).some((part) => {
    const value: unknown = part.type === "tool-result" && "value" in part.output && part.output.value;
    if (typeof value !== "string") {
      const result: Record<string, unknown> = Object(value);
      return result.version === version && (result.docId ?? result.id) === id;
    }
    const [header = ""] = value.split("\n", 1);
    const name = meter.clip(title, 100);
    const isNamed = /^\["/.test(header)
      ? header.startsWith(`[${JSON.stringify(name)}, `)
      : value.includes(` # ${name}\n`);
    return isNamed && header.endsWith(`version ${version}]`);
  });
}

/** Other frameworks pass no messages, and a provider that keeps the history is sent only the new turn. */
function showsEarlierTurns(messages: readonly ModelMessage[] = []): boolean {
  const asked = messages.findLastIndex(({ role }) => role === "user");
  return messages.some(({ role }, index) => role === "assistant" && index < asked);
}

/** Where an earlier read could not be seen from here, the model is believed, unless it has shown that it made none. */
function isGuess(document: DocumentInfo, context: ToolContext): boolean {
  const { known, shown, messages } = context;
  if (known.version(document.id) === document.version || wasGiven(document, context)) return false;
  return showsEarlierTurns(messages) || shown.has(`told to read ${document.id}`);
}

export async function planContent(
  docId: string,
  patch: DocumentPatch & { content: string },
  version: number | undefined,
  context: ToolContext,
): Promise<PlannedWrite & { request: DocumentRequest }> {
  const target = await context.workspace.documents.info(docId);
  let baseVersion = version ?? context.known.version(docId);
  let unseen: string | undefined;
  if (target.type === "memory") {
    // A memory is seen in the prompt, which gives no version, so one that a model names would be a guess.
    const inspection = await inspectMemory({ id: docId }, context);
    requireSeenMemory(inspection, patch.content, context);
    baseVersion = inspection.memory?.version ?? target.version;
  } else if (baseVersion !== target.version) {
    context.shown.note([`told to read ${docId}`]);
    // Neither refusal gives the current version away.
    if (baseVersion === undefined) throw new AgentDocsError("invalid_input", readFirst);
    throw new AgentDocsError(
      "conflict",
      "The document has changed since that version; nothing was written. Read all of it again, then redo your change.",
    );
  } else if (isGuess(target, context)) {
    unseen = readFirst;
  }
  if (unseen === undefined) context.shown.noteOwnVersion(docId, baseVersion);
  const content = await cleanText(patch.content, docId, context);
  return { docId, request: { ...patch, content, baseVersion }, target, unseen };
}
