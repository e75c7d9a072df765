import type { AcceptInput, Proposal, ProposalListInput, RejectInput } from "@agent-docs/core";
import { useWorkspace } from "./provider.ts";
import { type PagedResult, usePagedQuery } from "./use-paged-query.ts";
import { type QueryResult, thenRefresh, useWorkspaceQuery } from "./use-query.ts";

export interface ProposalsResult extends PagedResult<Proposal> {
  accept(id: string, input?: AcceptInput): Promise<Proposal>;
  reject(id: string, input?: RejectInput): Promise<Proposal>;
}

/** Newest first. `{ status: "pending" }` gives those that wait for a person. */
export function useProposals(options: ProposalListInput = {}): ProposalsResult {
  const { proposals } = useWorkspace();
  const { status, documentId, toolCallId } = options;
  const filter = { status, documentId, toolCallId };
  const query = usePagedQuery(
    {
      series: ["proposals", documentId, toolCallId],
      filter,
      load: (workspace, paging) => workspace.proposals.list({ ...filter, ...paging }),
      concerns: (event) =>
        ("proposalId" in event || event.type === "document.purged") &&
        (documentId === undefined || event.documentId === documentId),
    },
    options,
  );
  return {
    ...query,
    accept: (id, input) => thenRefresh(proposals.accept(id, input), query),
    reject: (id, input) => thenRefresh(proposals.reject(id, input), query),
  };
}

/** One proposal, such as the `proposalId` of a tool result in a chat. With no id it reads nothing. */
export function useProposal(id: string | null | undefined): QueryResult<Proposal> {
  return useWorkspaceQuery(
    id == null
      ? null
      : {
          key: ["proposal", id],
          load: (workspace) => workspace.proposals.get(id),
          concerns: (event) =>
            "proposalId" in event ? event.proposalId === id : event.type === "document.purged",
        },
  );
}
