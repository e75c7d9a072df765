import {
  type AgentTools,
  allTools,
  compactTools,
  createTools,
  type defaultTools,
  type EditorBridge,
  settleApprovals,
  type ToolName,
  type Workspace,
} from "@agent-docs/core";
import {
  convertToModelMessages,
  generateText,
  type InferUITools,
  type LanguageModel,
  type ModelMessage,
  streamText,
  type UIDataTypes,
  type UIMessage,
} from "ai";

declare const workspace: Workspace;
declare const model: LanguageModel;
declare const editor: EditorBridge;
declare const chosen: ToolName[];

type Same<A, B> = [A, B] extends [B, A] ? true : false;
const keysOf =
  <Tools>(_tools: Tools) =>
  <Names>(_same: Same<keyof Tools, Names>) => {};

keysOf(createTools(workspace, { include: compactTools }))<(typeof compactTools)[number]>(true);
keysOf(createTools(workspace, { include: ["time", "appendToDocument"], prefix: "kb_" }))<
  "kb_getCurrentTime" | "kb_appendToDocument"
>(true);
keysOf(createTools(workspace, { include: ["store"], readOnly: true }))<"document" | "searchDocuments">(true);
keysOf(createTools(workspace, { include: ["editor"], editor }))<"getDocumentText" | "getDocumentStructure">(
  true,
);
keysOf(createTools(workspace))<(typeof defaultTools)[number]>(true);
keysOf(createTools(workspace, { include: allTools }))<
  Exclude<ToolName, "getDocumentText" | "getDocumentStructure">
>(true);
// @ts-expect-error No tool has this name.
createTools(workspace, { include: ["getText"] });

type ChatMessage = UIMessage<unknown, UIDataTypes, InferUITools<AgentTools<ToolName>>>;

export function render(part: ChatMessage["parts"][number]): string | number | undefined {
  if (part.type === "tool-getDocText" && part.state === "output-available") {
    return part.output.success ? part.output.wordCount : part.output.code;
  }
  if (part.type === "tool-editDocument" && part.state === "approval-requested")
    return part.input.edits[0]?.op;
  if (part.type === "tool-deleteNodes" && part.state === "output-available") {
    // @ts-expect-error Only a success has a count.
    part.output.deletedCount;
    if (part.output.status === "pending") return part.output.proposalId;
    return part.output.success ? part.output.deletedCount : part.output.message;
  }
  return undefined;
}

export async function route(received: ChatMessage[]): Promise<Response> {
  const tools = createTools(workspace, { include: allTools, approve: "chat" });
  const settled: ChatMessage[] = await settleApprovals(workspace, received);
  return streamText({
    model,
    tools,
    messages: await convertToModelMessages(settled, { tools }),
  }).toUIMessageStreamResponse();
}

export async function script(history: ModelMessage[]): Promise<number | undefined> {
  const tools = {
    ...createTools(workspace, {
      include: chosen,
      approve: async (proposal, { signal }) => ({ approved: !signal.aborted, only: [proposal.id] }),
      needsApproval: ({ action, document }) => action === "move" || document?.tags.includes("locked"),
    }),
    ...createTools(workspace, { include: ["time"], prefix: "kb_", readOnly: true }),
  };
  const result = await generateText({ model, tools, messages: await settleApprovals(workspace, history) });
  const [first] = result.staticToolResults;
  return first?.toolName === "kb_getCurrentTime" && first.output.success ? first.output.timestamp : undefined;
}
