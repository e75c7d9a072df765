import type { ModelMessage, UIMessage } from "ai";
import { checkOptionNames } from "../../api/option-names.ts";
import type { Workspace } from "../../api/workspace.ts";
import { checkWorkspace, parseSessionId } from "../options.ts";
import { createCloser } from "./close.ts";
import { checkMessages } from "./messages.ts";
import { settleModelMessages } from "./settle-model.ts";
import { settleUIMessages } from "./settle-ui.ts";

export interface SettleOptions {
  /** The tool set's own. It keeps apart two conversations that hold the very same call. */
  sessionId?: string;
}

/**
 * Call it on each request of an `approve: "chat"` conversation, and go on with the messages that it returns.
 * It stores denials, of which the SDK tells no tool, and words them so that they cannot be read as success.
 * It closes the requests that nobody answered, on which the SDK would throw. It never accepts anything, but the
 * tools act only on an approval that it has passed, which it marks in the approval's `reason`.
 *
 * Each request then starts with the bytes of the one before, as a provider's cache needs: a message that was saved
 * twice comes once, a past denial is a finished part whose `output.status` is `"rejected"`, and a step's approved
 * calls follow its others. A call whose proposal was accepted elsewhere gets its successful result.
 */
export async function settleApprovals<Message extends UIMessage | ModelMessage>(
  workspace: Workspace,
  messages: readonly Message[],
  options: SettleOptions = {},
): Promise<Message[]> {
  checkWorkspace(workspace);
  checkOptionNames(options ?? {}, ["sessionId"], "settleApprovals");
  const close = createCloser(workspace, parseSessionId(options));
  const settled =
    checkMessages(messages) === "ui"
      ? settleUIMessages(messages as readonly UIMessage[], close)
      : settleModelMessages(messages as readonly ModelMessage[], close);
  return (await settled) as Message[];
}
