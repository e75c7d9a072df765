import { useProposals } from "@agent-docs/react";
import type { ReactElement } from "react";
import { Problem, useAction } from "../ui/action.tsx";
import { Pager } from "../ui/pager.tsx";
import { type Decide, ProposalCard } from "./proposal-card.tsx";

/** Proposals are stored, so these are here after a reload, in any tab, whichever chat made them. */
export function PendingProposals({
  onOpen,
  save,
}: {
  onOpen(id: string): void;
  save(): Promise<void>;
}): ReactElement {
  const proposals = useProposals({ status: "pending" });
  const { run, error } = useAction();
  const decide: Decide = (id, only) =>
    run(async () => {
      if (only.length === 0) return proposals.reject(id);
      await save();
      const { changes } = await proposals.accept(id, { only });
      if (changes.some((change) => change.status === "conflict" && only.includes(change.id)))
        throw new Error("Some of that text had just been changed, so it was left as it is. Ask again.");
    });

  return (
    <section className="proposals stack" aria-label="Proposals">
      <Problem error={error ?? proposals.error} />
      {proposals.items.map((proposal) => (
        <ProposalCard key={proposal.id} listed={proposal} decide={decide} onOpen={onOpen} />
      ))}
      <Pager list={proposals} />
    </section>
  );
}
