import { changesDiff, type Proposal, type ProposalChange, type Workspace } from "@agent-docs/core";
import { visibleLine } from "./display.ts";
import { unlessNotFound } from "./errors.ts";

/** A proposal as a reviewer reads it. The headline and each note are one line that is safe to print. */
export interface ProposalText {
  /** Such as `Edit "Plan"`. */
  headline: string;
  /** The proposer's words are labelled, so that they cannot pass for part of the diff. */
  notes: string[];
  /** Of the changes that are still pending. */
  diff: string;
}

const verbs: Record<Proposal["action"], string> = {
  edit: "Edit",
  content: "Rewrite",
  update: "Change",
  delete: "Delete",
  move: "Move",
  revert: "Revert",
  restore: "Restore",
  together: "Change, all or none,",
  create: "Create a document",
  remember: "Remember something",
};

const mostTitles = 5;

async function writeHeadline({ documents }: Workspace, { action, documentIds }: Proposal): Promise<string> {
  if (action === "create" || action === "remember") return verbs[action];
  const found = await Promise.all(
    documentIds.slice(0, mostTitles).map((id) => documents.info(id).catch(unlessNotFound)),
  );
  const titles = found.flatMap((document) => (document ? `"${visibleLine(document.title)}"` : []));
  const others = documentIds.length - titles.length;
  if (titles.length === 0)
    return `${verbs[action]} ${others === 1 ? "a deleted document" : `${others} documents`}`;
  return `${verbs[action]} ${titles.join(", ")}${others > 0 ? ` and ${others} more` : ""}`;
}

export function pendingChanges({ changes }: Proposal): ProposalChange[] {
  return changes.filter(({ status }) => status === "pending");
}

export function describeChanges(changes: ProposalChange[]): string[] {
  const reasons = new Set(changes.flatMap(({ why }) => why || []));
  const stale = changes.filter((change) => change.stale).length;
  return [
    ...Array.from(reasons, (why) => `Why: ${visibleLine(why)}`),
    ...(stale > 0 ? [`Out of date, and will not be applied: ${stale} of ${changes.length} changes.`] : []),
  ];
}

export async function describeProposal(workspace: Workspace, proposal: Proposal): Promise<ProposalText> {
  const { summary, replaces, changes, diff } = proposal;
  const pending = pendingChanges(proposal);
  return {
    headline: await writeHeadline(workspace, proposal),
    notes: [
      ...(summary ? [`Summary: ${visibleLine(summary)}`] : []),
      ...(replaces.length > 0 ? ["This is a revision of an earlier proposal."] : []),
      ...describeChanges(pending),
    ],
    diff: pending.length === changes.length ? diff : changesDiff(pending),
  };
}
