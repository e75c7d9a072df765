import type { AcceptInput, Proposal, ProposalListInput, RejectInput, WorkspaceEvent } from "@agent-docs/core";
import { changesDocuments } from "./events.ts";
import { useWorkspace } from "./provider.ts";
import { type PagedResult, usePagedQuery } from "./use-paged-query.ts";
import { type QueryResult, thenRefresh, useWorkspaceQuery } from "./use-query.ts";

export interface ProposalsResult extends PagedResult<Proposal> {
  accept(id: string, input?: AcceptInput): Promise<Proposal>;
  reject(id: string, input?: RejectInput): Promise<Proposal>;
  withdraw(id: string): Promise<Proposal>;
}

/** A change to a document can make a pending change stale. */
function mayOutdate(event: WorkspaceEvent, proposals: readonly Proposal[] | undefined): boolean {
  if (!changesDocuments(event)) return false;
  if (!proposals || event.type === "document.purged") return true;
  return proposals.some(
    ({ status, documentIds }) => status === "pending" && documentIds.includes(event.documentId),
  );
}

/**
 * Newest first. `{ status: "pending" }` gives those that wait for a person. Show each pending change's `spans`, `why`
 * and `stale`, which follows the document, and pass the ids of those that you showed to `accept` as `only`.
 * An `abridged` item lacks its changes, so read it with `useProposal` before you show it. A `whole` one is decided as
 * one. A revision has a new id, so accepting the id on show never applies anything else. Offer Accept only where
 * `usePermissions` gives `write`.
 */
export function useProposals(input: ProposalListInput = {}): ProposalsResult {
  const { proposals } = useWorkspace();
  const { documentId, toolCallId } = input;
  const query = usePagedQuery(input, {
    series: ["proposals", documentId, toolCallId],
    load: (workspace, page) => workspace.proposals.list(page),
    concerns: (event, data) =>
      "proposalId" in event
        ? (documentId ?? event.documentId) === event.documentId
        : mayOutdate(event, data?.items),
  });
  return {
    ...query,
    accept: (id, input) => thenRefresh(proposals.accept(id, input), query),
    reject: (id, input) => thenRefresh(proposals.reject(id, input), query),
    withdraw: (id) => thenRefresh(proposals.withdraw(id), query),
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
          concerns: (event, proposal) =>
            "proposalId" in event ? event.proposalId === id : mayOutdate(event, proposal && [proposal]),
        },
  );
}
