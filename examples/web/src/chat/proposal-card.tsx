import type { Proposal, ProposalChange } from "@agent-docs/core";
import { useDocumentInfo, usePermissions, useProposal } from "@agent-docs/react";
import { Trash2 } from "lucide-react";
import { type ReactElement, useEffect, useState } from "react";
import { Diff } from "../ui/diff.tsx";

/** Accepts these changes and rejects the others. */
export type Decide = (proposalId: string, only: string[]) => void;

const seamNotes: Record<string, string> = {
  joined: "Joins two lists into one.",
  separated: "Adds an empty comment to keep two blocks apart.",
  closed: "Closes a block that was left open.",
  columns: "Changes the table's columns.",
  renumbered: "Renumbers the next item, so that the list starts as before.",
};

const verbs: Partial<Record<Proposal["action"], string>> = {
  create: "Create",
  remember: "Remember",
  move: "Move",
  revert: "Revert",
  restore: "Restore",
};

const deletesDocument = ({ kind, field }: ProposalChange): boolean =>
  kind === "delete" && field === "document";

/** Why it is made, and what it does that its diff does not show. */
function explain({ why, kind, seams = [], stale }: ProposalChange): string {
  const notes = [
    why,
    kind === "move" && "Moves this elsewhere.",
    ...seams.map((seam) => seamNotes[seam.kind]),
  ];
  return stale ? "Out of date: this has changed since." : notes.filter(Boolean).join(" ");
}

/** A revision takes the place of a card that the person may be about to accept, so its button waits a moment. */
function useIsSeen({ replaces }: Proposal): boolean {
  const [isSeen, setSeen] = useState(replaces.length === 0);
  useEffect(() => {
    const timer = setTimeout(() => setSeen(true), 1000);
    return () => clearTimeout(timer);
  }, []);
  return isSeen;
}

interface Props {
  listed: Proposal;
  decide: Decide;
  onOpen(id: string): void;
}

export function ProposalCard({ listed, decide, onOpen }: Props): ReactElement {
  // An abridged one has no changes, so there is nothing to accept until it has been read.
  const proposal = useProposal(listed.abridged ? listed.id : null).data ?? listed;
  const { id, action, summary, whole, byAgent, actor } = proposal;
  const permissions = usePermissions().data;
  const isSeen = useIsSeen(proposal);
  const [unticked, setUnticked] = useState<string[]>([]);
  const changes = proposal.changes.filter(({ status }) => status === "pending");
  const fresh = whole && changes.some(({ stale }) => stale) ? [] : changes.filter(({ stale }) => !stale);
  const only = fresh.map((change) => change.id).filter((change) => !unticked.includes(change));
  const toggle = (change: string): void =>
    setUnticked(
      unticked.includes(change) ? unticked.filter((other) => other !== change) : [...unticked, change],
    );
  const deletes = changes.some(deletesDocument);
  const isChoosing = changes.length > 1 && !whole && permissions?.write === true;
  const acceptLabel = action === "delete" ? "Delete" : deletes ? "Accept and delete" : "Accept";

  return (
    <article className="card stack" data-deletes={deletes}>
      {(summary || !byAgent || proposal.replaces.length > 0) && (
        <p className="summary">
          {proposal.replaces.length > 0 && (
            <span className="badge" data-tone="accent">
              Revised
            </span>
          )}{" "}
          {summary} {!byAgent && <span className="muted">from {actor}</span>}
        </p>
      )}
      {[...Map.groupBy(changes, ({ documentId }) => documentId)].map(([documentId, own]) => (
        <section key={documentId} className="stack">
          <Heading
            verb={own.some(deletesDocument) ? "Delete" : (verbs[action] ?? "Change")}
            id={documentId}
            onOpen={onOpen}
          />
          {own.map((change) => (
            <label key={change.id} className="change" data-stale={change.stale}>
              <input
                type="checkbox"
                hidden={!isChoosing}
                disabled={!isChoosing || change.stale}
                checked={only.includes(change.id)}
                onChange={() => toggle(change.id)}
              />
              <span className="entry">
                {change.field && change.field !== "document" && (
                  <small className="muted">{change.field}</small>
                )}
                <Diff spans={change.spans} />
                <small className="muted">{explain(change)}</small>
              </span>
            </label>
          ))}
        </section>
      ))}
      {proposal.documentIds.length > 1 && (
        <small className="muted">These are decided together: all or none.</small>
      )}
      {permissions?.write ? (
        <div className="row end">
          <button type="button" onClick={() => decide(id, [])}>
            {fresh.length === 0 ? "Dismiss" : action === "delete" ? "Keep" : "Reject"}
          </button>
          <button
            type="button"
            className={deletes ? "danger" : "primary"}
            disabled={only.length === 0 || !isSeen}
            onClick={() => decide(id, only)}
          >
            {only.length === changes.length || only.length === 0
              ? acceptLabel
              : `Accept ${only.length} of ${changes.length}`}
          </button>
        </div>
      ) : (
        permissions && <small className="muted">An editor will decide.</small>
      )}
    </article>
  );
}

function Heading({ verb, id, onOpen }: { verb: string; id: string; onOpen(id: string): void }): ReactElement {
  const title = useDocumentInfo(verb === "Create" ? null : id).data?.title;
  return (
    <h3 className="row">
      {verb === "Delete" && <Trash2 />}
      {verb}
      {title && (
        <button type="button" className="link clip" onClick={() => onOpen(id)}>
          {title}
        </button>
      )}
    </h3>
  );
}
