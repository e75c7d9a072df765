import {
  createTools,
  type EditorDocument,
  memoryMiddleware,
  type ToolName,
  type Workspace,
  type WriteAction,
} from "@agent-docs/core";
import {
  convertToModelMessages,
  stepCountIs,
  streamText,
  type UIMessage,
  type UIMessageChunk,
  wrapLanguageModel,
} from "ai";
import type { Model } from "./model.ts";

export interface ChatRequest {
  /** The conversation's id. */
  id: string;
  messages: UIMessage[];
  /** The names of the tools that are switched on. */
  tools: ToolName[];
  /** What no tool may do. */
  disabledEffects: WriteAction[];
  timeZone: string;
  /** What the person has open, unsaved text included. */
  open: EditorDocument | null;
}

const instructions = `You help a person with their documents, in the language that they write.
"This document" is the one open in their editor. Change as little as the request needs.
Remember lasting facts and preferences. Keep your replies short.`;

/** One turn of the agent. The server and the page run this same code. */
export async function runAgent(
  workspace: Workspace,
  model: Model,
  request: ChatRequest,
  abortSignal?: AbortSignal,
): Promise<ReadableStream<UIMessageChunk>> {
  const { id: sessionId, timeZone, disabledEffects } = request;
  // With no `approve` option, an edit is stored as a proposal, and the person decides in their own time.
  const tools = createTools(workspace, {
    sessionId,
    timeZone,
    include: request.tools,
    disabledEffects,
    editor: { getDocument: () => request.open },
  });
  // The chat is recorded, so that later ones can recall it. Lasting facts are learned after each answer.
  const learn = !disabledEffects.includes("remember") || undefined;
  const middleware = memoryMiddleware(workspace, {
    sessionId,
    timeZone,
    record: true,
    learn,
    onError: console.error,
  });
  const result = streamText({
    model: wrapLanguageModel({ model, middleware }),
    instructions,
    tools,
    messages: await convertToModelMessages(request.messages, { tools, ignoreIncompleteToolCalls: true }),
    stopWhen: stepCountIs(20),
    abortSignal,
  });
  return result.toUIMessageStream({ onError: () => "The model could not answer. The log says why." });
}
