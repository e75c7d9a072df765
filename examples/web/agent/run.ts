import {
  createTools,
  type EditorDocument,
  memoryMiddleware,
  type ToolName,
  type Workspace,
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
  const sessionId = request.id;
  // With no `approve` option, an edit is stored as a proposal, and the person decides in their own time.
  const tools = createTools(workspace, {
    sessionId,
    include: request.tools,
    editor: { getDocument: () => request.open },
  });
  const result = streamText({
    model: wrapLanguageModel({ model, middleware: memoryMiddleware(workspace, { sessionId }) }),
    instructions,
    tools,
    messages: await convertToModelMessages(request.messages, { tools, ignoreIncompleteToolCalls: true }),
    stopWhen: stepCountIs(20),
    abortSignal,
  });
  return result.toUIMessageStream({ onError: () => "The model could not answer. The log says why." });
}
