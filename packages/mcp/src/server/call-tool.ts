import type { BoundTool, Permissions, ToolResult, Workspace } from "@agent-docs/core";
import type { FolderSync } from "@agent-docs/folder";
import type {
  CallToolResult,
  ClientCapabilities,
  InputRequiredResult,
  ServerContext,
} from "@modelcontextprotocol/server";
import { readErrorMessage } from "../errors.ts";
import { ask, canAsk, decide, readAnswer } from "./consent.ts";

export interface CallSettings {
  /**
   * `ask`, the default, shows each diff through elicitation. The proposal stays pending, with no question, if the client
   * has no forms, the question would be over 50,000 characters, or the handle is a suggester's.
   *
   * `client` takes the client's own prompt before each call for consent: the proposal is stored and accepted at once.
   * The person then sees the call's arguments and no diff, and nothing at all if the client always allows the tool.
   */
  approve?: "ask" | "client";
  /** Completes "Tell the user to review it …" in a result that waits. The command gives the line to type. */
  whereToReview?: string;
  /**
   * What `syncFolder` gives with `watch`. A call then reads what is on disk, and its writes are on disk when it returns.
   * If one could not be written, the result says so, with no path for a handle that is limited to a subtree.
   */
  folder?: Pick<FolderSync, "flush">;
}

export interface Call {
  workspace: Workspace;
  tool: BoundTool;
  input: unknown;
  context: ServerContext;
  capabilities: ClientCapabilities | undefined;
  permissions: Permissions;
}

const folderBehind = "The folder may not be up to date. Tell the user to check its sync.";

/** Runs twice for a write that the person is asked about: to propose and ask, then with the answer. */
export async function callTool(
  call: Call,
  settings: CallSettings,
): Promise<CallToolResult | InputRequiredResult> {
  const { workspace, tool, input, context, capabilities, permissions } = call;
  // A suggester's handle never decides, whoever sits at the client.
  const mayDecide = permissions.write;
  const { approve, folder, whereToReview = 'by running "agent-docs review", or in their app.' } = settings;
  // The sync sees the whole folder, and what it says may name documents outside the agent's subtree.
  const mayNamePaths = permissions.under === null;
  const before = await folder?.flush().catch((error: unknown) => {
    throw mayNamePaths ? error : new Error(folderBehind, { cause: error });
  });

  const asked = context.mcpReq.requestState<string>();
  let result: ToolResult;
  if (asked) {
    const answer = mayDecide ? readAnswer(context) : ({ kind: "none" } as const);
    result = await tool.report(input, await decide(workspace, asked, answer));
  } else {
    result = await tool.run(input, { signal: context.mcpReq.signal });
    if (!result.success && result.status === "pending" && mayDecide) {
      if (approve === "client")
        result = await tool.report(input, await decide(workspace, result.proposalId, { kind: "yes" }));
      else if (canAsk(capabilities)) {
        const question = await ask(workspace, result.proposalId);
        if (question) return question;
      }
    }
  }
  if (!result.success && result.status === "pending")
    result = { ...result, note: `${result.note ?? ""} Tell the user to review it ${whereToReview}`.trim() };

  let notes = folder && before && !tool.readOnly ? await writeToFolder(folder, before.skipped) : [];
  if (notes.length > 0 && !mayNamePaths) notes = [folderBehind];
  // A proposal that waits or was turned down is an answer, not an error that the model should work around.
  const isError = !result.success && (result.status === undefined || result.status === "conflict");
  return { content: [tool.toText(result), ...notes].map((text) => ({ type: "text", text })), isError };
}

/** What the model should know of a write that did not simply reach its file. `known` was wrong before the call. */
async function writeToFolder(
  folder: Pick<FolderSync, "flush">,
  known: FolderSync["skipped"],
): Promise<string[]> {
  try {
    // The call began with a scan.
    const { skipped, proposals } = await folder.flush({ scan: false });
    const fresh = skipped.filter(
      ({ path, message }) => !known.some((old) => old.path === path && old.message === message),
    );
    return [
      ...fresh
        .slice(0, 5)
        .map(({ path, message }) => `${JSON.stringify(path)} is not up to date on disk. ${message}`),
      ...proposals
        .slice(0, 5)
        .map(({ path, reason }) =>
          reason === "conflict"
            ? `The user changed the same words in ${JSON.stringify(path)}. The file was kept, and your change waits for review.`
            : `Edits that keep the links to ${JSON.stringify(path)} working wait for review.`,
        ),
    ];
  } catch (error) {
    return [`The folder could not be brought up to date. ${readErrorMessage(error)}`];
  }
}
