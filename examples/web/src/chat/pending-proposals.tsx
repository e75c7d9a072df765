import type { Proposal, ProposalChange } from "@agent-docs/core";
import { type ProposalsResult, useDocumentInfo, useProposals } from "@agent-docs/react";
import { type ReactElement, useState } from "react";
import { Problem, useAction } from "../ui/action.tsx";
import { Diff } from "../ui/diff.tsx";
import { Pager } from "../ui/pager.tsx";

type Decide = (decision: (proposals: ProposalsResult) => Promise<Proposal>) => void;

/** Proposals are stored, so these are here after a reload, in any tab, whichever chat made them. */
export function PendingProposals({ onOpen }: { onOpen(id: string): void }): ReactElement {
  const proposals = useProposals({ status: "pending" });
  const { run, error } = useAction();
  const decide: Decide = (decision) =>
    run(async () => {
      const { status } = await decision(proposals);
      if (status === "conflict")
        throw new Error("That text has changed since, so nothing was applied. Ask again.");
    });

  return (
    <section className="proposals stack" aria-label="Proposals">
      <Problem error={error ?? proposals.error} />
      {proposals.items.map((proposal) => (
        <ProposalCard key={proposal.id} proposal={proposal} decide={decide} onOpen={onOpen} />
      ))}
      <Pager list={proposals} />
    </section>
  );
}

const seamNotes: Record<string, string> = {
  renumbered: "Renumbers the next item, so that the list starts as before.",
  joined: "Joins two lists into one.",
  separated: "Adds an empty comment to keep two blocks apart.",
  closed: "Closes a block that was left open.",
  columns: "Changes the table's columns.",
};

/** What a change does that its diff does not show. */
function sideEffectsOf({ kind, seams = [] }: ProposalChange): string[] {
  return [
    ...(kind === "move" ? ["Moves this elsewhere."] : []),
    ...seams.flatMap((seam) => seamNotes[seam.kind] ?? []),
  ];
}

interface CardProps {
  proposal: Proposal;
  decide: Decide;
  onOpen(id: string): void;
}

function ProposalCard({
  proposal: { id, documentId, action, changes },
  decide,
  onOpen,
}: CardProps): ReactElement {
  const title = useDocumentInfo(documentId).data?.title;
  const [only, setOnly] = useState(() => changes.map((change) => change.id));
  const toggle = (change: string): void =>
    setOnly(only.includes(change) ? only.filter((other) => other !== change) : [...only, change]);
  const choosing = changes.length > 1 && action !== "delete";

  return (
    <article className="card stack">
      <h3 className="row">
        {action === "delete" ? "Delete" : "Change"}
        <button type="button" className="link clip" onClick={() => onOpen(documentId)}>
          {title ?? "a document"}
        </button>
      </h3>
      {changes.map((change) => (
        <label key={change.id} className="change">
          <input
            type="checkbox"
            hidden={!choosing}
            disabled={!choosing}
            checked={only.includes(change.id)}
            onChange={() => toggle(change.id)}
          />
          <span className="entry">
            <Diff spans={change.spans} />
            <small className="muted">{sideEffectsOf(change).join(" ")}</small>
          </span>
        </label>
      ))}
      <div className="row end">
        <button type="button" onClick={() => decide(({ reject }) => reject(id))}>
          Reject
        </button>
        <button
          type="button"
          className="primary"
          disabled={only.length === 0}
          onClick={() => decide(({ accept }) => accept(id, { only }))}
        >
          {only.length === changes.length ? "Accept" : `Accept ${only.length} of ${changes.length}`}
        </button>
      </div>
    </article>
  );
}
