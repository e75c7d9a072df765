import { randomBytes } from "node:crypto";
import type { Proposal, Workspace } from "@agent-docs/core";
import {
  type ClientCapabilities,
  createRequestStateCodec,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { visibleLines } from "../display.ts";
import { readErrorCode } from "../errors.ts";
import { describeProposal } from "../proposal-text.ts";

/**
 * Signs the id of the proposal that was shown, so that an answer decides that one and no other. A revision has
 * another id, so it is never accepted unseen.
 */
export const askedAbout = createRequestStateCodec<string>({ key: randomBytes(32), ttlSeconds: 24 * 60 * 60 });

/** Nobody reads more in a dialog, and a part would hide the rest. A longer proposal stays pending for review. */
const maxQuestionLength = 50_000;

export function canAsk(capabilities: ClientCapabilities | undefined): boolean {
  const elicitation = capabilities?.elicitation;
  return elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);
}

/** The question that shows a pending proposal to the person, if it can be shown whole. */
export async function ask(
  workspace: Workspace,
  proposalId: string,
): Promise<InputRequiredResult | undefined> {
  const { headline, notes, diff } = await describeProposal(
    workspace,
    await workspace.proposals.get(proposalId),
  );
  const message = [`${headline}?`, ...notes, "", ...visibleLines(diff)].join("\n");
  if (message.length > maxQuestionLength) return undefined;
  const consent = inputRequired.elicit({
    message,
    requestedSchema: {
      type: "object",
      properties: {
        // It has no default: a client may fill defaults in without asking anybody.
        approve: { type: "boolean", title: "Apply this change" },
        reason: { type: "string", title: "If not, tell the agent why", maxLength: 10_000 },
      },
    },
  });
  return inputRequired({ inputRequests: { consent }, requestState: await askedAbout.mint(proposalId) });
}

export type Answer = { kind: "yes" } | { kind: "no"; reason?: string } | { kind: "none" };

/** Some clients accept every form unseen, empty or with its boxes clear. That is neither a yes nor a no. */
export function readAnswer(context: ServerContext): Answer {
  const response = inputResponse(context.mcpReq.inputResponses, "consent");
  if (response.kind !== "elicit" || response.action === "cancel") return { kind: "none" };
  if (response.action === "decline") return { kind: "no" };
  const { approve, reason } = response.content ?? {};
  if (approve === true) return { kind: "yes" };
  return typeof reason === "string" && reason.trim() !== ""
    ? { kind: "no", reason: reason.slice(0, 10_000).toWellFormed() }
    : { kind: "none" };
}

/** Records an answer, and gives the proposal as it then is. */
export async function decide({ proposals }: Workspace, id: string, answer: Answer): Promise<Proposal> {
  try {
    if (answer.kind === "yes") return await proposals.accept(id);
    if (answer.kind === "no") return await proposals.reject(id, { reason: answer.reason });
  } catch (error) {
    // It may have been decided elsewhere, or revised, while the question was open.
    if (readErrorCode(error) !== "already_decided") throw error;
  }
  return proposals.get(id);
}
