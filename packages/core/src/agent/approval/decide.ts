import type { Proposal } from "../../api/proposals.ts";
import type { Workspace } from "../../api/workspace.ts";
import type { ToolContext } from "../definition.ts";
import type { ApproveHook } from "../options.ts";
import { until } from "../run/deadline.ts";

const defaultWaitMs = 5 * 60_000;

/** Asks the hook and stores its answer. If it throws, is aborted or gives no answer, the proposal stays as it is. */
export async function decideByHook(
  proposal: Proposal,
  hook: ApproveHook,
  context: ToolContext,
): Promise<Proposal> {
  const { proposals } = context.workspace;
  try {
    const answer = await until((signal) => hook(proposal, { signal }), context.signal);
    const { approved, only, amend, reason } =
      typeof answer === "boolean" ? { approved: answer } : (answer ?? {});
    if (approved === true) return await proposals.accept(proposal.id, { only, amend });
    if (approved === false) return await proposals.reject(proposal.id, { reason });
  } catch (error) {
    context.options.onError?.(error);
  }
  return proposals.get(proposal.id);
}

async function waitUntilClosed({ id, documentId }: Proposal, context: ToolContext): Promise<Proposal> {
  const { workspace, options, signal } = context;
  let unsubscribe = (): void => {};
  const decided = (): Promise<Proposal> =>
    new Promise((resolve, reject) => {
      const check = (): void => {
        workspace.proposals.get(id).then((now) => now.status === "pending" || resolve(now), reject);
      };
      unsubscribe = workspace.subscribe(
        (event) => {
          const purged = event.type === "document.purged" && event.documentId === documentId;
          if (purged || event.type === "reset" || ("proposalId" in event && event.proposalId === id)) check();
        },
        { onReady: check },
      );
    });
  try {
    return (
      (await until(decided, signal, options.waitTimeoutMs ?? defaultWaitMs)) ??
      (await workspace.proposals.get(id))
    );
  } finally {
    unsubscribe();
  }
}

/** A proposal that another call has joined is decided in the one that took its place. */
export async function findJoined(
  { replacedBy }: Proposal,
  { proposals }: Workspace,
): Promise<Proposal | undefined> {
  const successor = replacedBy === null ? undefined : await proposals.get(replacedBy);
  return successor?.action === "together" ? successor : undefined;
}

/** Waits until any process decides, the time is up or the call is aborted. */
export async function waitForDecision(proposal: Proposal, context: ToolContext): Promise<Proposal> {
  const closed = await waitUntilClosed(proposal, context);
  const joined = await findJoined(closed, context.workspace);
  return joined ? waitForDecision(joined, context) : closed;
}
