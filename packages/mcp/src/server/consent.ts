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
import { headlineOf, visibleLines } from "../display.ts";
import { codeOf } from "../errors.ts";

/** Signs the id of the proposal that was shown, so that an answer decides that one and no other. */
export const askedAbout = createRequestStateCodec<string>({ key: randomBytes(32), ttlSeconds: 24 * 60 * 60 });

/** Nobody reads more in a dialog, and a part would hide the rest. A longer diff stays pending for review. */
const maxDiffLength = 50_000;

export function canAsk(capabilities: ClientCapabilities | undefined): boolean {
  const elicitation = capabilities?.elicitation;
  return elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);
}

/** The question that shows a pending proposal to the person, if it can be shown whole. */
export async function ask(
  workspace: Workspace,
  proposalId: string,
): Promise<InputRequiredResult | undefined> {
  const proposal = await workspace.proposals.get(proposalId);
  if (proposal.diff.length > maxDiffLength) return undefined;
  const consent = inputRequired.elicit({
    message: [`${await headlineOf(workspace, proposal)}?`, "", ...visibleLines(proposal.diff)].join("\n"),
    requestedSchema: {
      type: "object",
      properties: {
        approve: { type: "boolean", title: "Apply this change", default: true },
        reason: { type: "string", title: "If not, tell the agent why", maxLength: 10_000 },
      },
    },
  });
  return inputRequired({ inputRequests: { consent }, requestState: await askedAbout.mint(proposalId) });
}

/** Records the person's answer. A dismissed question leaves the proposal pending. */
export async function decide(
  workspace: Workspace,
  proposalId: string,
  context: ServerContext,
): Promise<Proposal> {
  const { proposals } = workspace;
  const answer = inputResponse(context.mcpReq.inputResponses, "consent");
  if (answer.kind !== "elicit" || answer.action === "cancel") return proposals.get(proposalId);
  const { approve = true, reason } = answer.content ?? {};
  const decision =
    answer.action === "accept" && approve === true
      ? proposals.accept(proposalId)
      : proposals.reject(proposalId, typeof reason === "string" && reason !== "" ? { reason } : {});
  // Someone may have decided it elsewhere while the question was open.
  return decision.catch((error: unknown) =>
    codeOf(error) === "already_decided" ? proposals.get(proposalId) : Promise.reject(error),
  );
}
