import { styleText } from "node:util";
import { type ApproveHook, createTools, memoryMiddleware, type Workspace } from "@agent-docs/core";
import { generateText, type ModelMessage, stepCountIs, wrapLanguageModel } from "ai";
import { dim, indented, printable, type Terminal } from "./terminal.ts";

export type ChatModel = Parameters<typeof wrapLanguageModel>[0]["model"];

export interface ChatSetting {
  model: ChatModel;
  terminal: Terminal;
  approve: ApproveHook;
  /** The document that "this document" means. */
  documentId: string;
}

/** Sends one message, shows the answer, and gives the number of tool calls that it took. */
export type Chat = (message: string) => Promise<number>;

const instructions =
  "You help with the document that the user has open. Remember lasting facts about them. Propose few, small edits. Answer briefly.";
const shownInput = 76;

function describeCall(toolName: string, input: unknown): string {
  const call = [...printable(`${toolName} ${JSON.stringify(input)}`)];
  return call.length > shownInput ? `${call.slice(0, shownInput).join("")}…` : call.join("");
}

/** A new conversation. This is all that an app needs: the middleware, the tools and the AI SDK's own loop. */
export function startChat(workspace: Workspace, { model, terminal, approve, documentId }: ChatSetting): Chat {
  const sessionId = crypto.randomUUID();
  const messages: ModelMessage[] = [];
  // Recording and learning come after the answer. The demo waits for them, as it is about to close the database.
  const afterwards: Promise<unknown>[] = [];
  const waitUntil = (work: Promise<unknown>): void => void afterwards.push(work);
  const middleware = memoryMiddleware(workspace, { sessionId, record: true, learn: true, waitUntil });
  const remembering = wrapLanguageModel({ model, middleware });
  const tools = createTools(workspace, {
    sessionId,
    approve,
    editor: {
      getDocument: async () => ({ ...(await workspace.documents.get(documentId)), docId: documentId }),
    },
  });

  return async (message) => {
    messages.push({ role: "user", content: message });
    const result = await generateText({
      model: remembering,
      instructions,
      messages,
      tools,
      stopWhen: stepCountIs(20),
      onToolExecutionStart: ({ toolCall }) =>
        terminal.write(dim(`  tool   ${describeCall(toolCall.toolName, toolCall.input)}\n`)),
    });
    messages.push(...result.responseMessages);
    terminal.write(
      `  ${styleText("magenta", "agent")}  ${indented(printable(result.text), " ".repeat(9)).trimStart() || "\n"}`,
    );
    await Promise.all(afterwards.splice(0));
    return result.steps.flatMap((step) => step.toolCalls).length;
  };
}
