import type { Proposal, ProposalChange } from "./proposals.ts";

export const alreadySo = "Nothing had to change: it was already as asked.";

const listedChanges = 8;
/** Characters of the person's own words: a reason, or all the amendments together. */
const personsWords = 1200;

function quote(text: string, length: number): string {
  return text.length <= length
    ? JSON.stringify(text)
    : `${JSON.stringify(text.slice(0, length).toWellFormed())}…`;
}

/** A change, by the words that set it apart from the others. */
function nameChange({ id, spans, before, after }: ProposalChange): string {
  const words = (kind: string): string =>
    spans
      .filter((span) => span.kind === kind)
      .map((span) => span.text.trim())
      .join(" … ");
  const short = before.length <= 60 && after.length <= 60;
  const [removed, added] = short ? [before, after] : [words("removed"), words("added")];
  if (removed === added) return `${id} (moving ${quote(before, 60)})`;
  if (removed === "") return `${id} (adding ${quote(added, 60)})`;
  if (added === "") return `${id} (removing ${quote(removed, 60)})`;
  return `${id} (${quote(removed, 60)} to ${quote(added, 60)})`;
}

function listChanges(changes: ProposalChange[], describe: (change: ProposalChange) => string): string {
  const more = changes.length - listedChanges;
  return changes.slice(0, listedChanges).map(describe).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

function describeAccepted({ changes }: Proposal): string {
  if (changes.length === 0) return alreadySo;
  const refused = changes.filter((change) => !change.applied);
  const amended = changes.filter((change) => change.applied && change.amended !== undefined);
  const sentences: string[] = [];
  if (refused.length > 0) {
    sentences.push(
      `Only partly applied: the user accepted ${changes.length - refused.length} of ${changes.length} changes.`,
      `Refused and NOT applied: ${listChanges(refused, nameChange)}. Do not send those again unless asked.`,
    );
  }
  if (amended.length > 0) {
    const share = Math.floor(personsWords / Math.min(amended.length, listedChanges));
    const stored = listChanges(
      amended,
      (change) => `${change.id} reads ${quote(change.amended ?? "", share)}`,
    );
    sentences.push(`The user stored their own wording instead of yours: ${stored}.`);
  }
  return sentences.join(" ") || "Accepted by the user and applied.";
}

/** What became of a proposal, for a model: a few sentences at most, and only a full success reads as one. */
export function describeOutcome(proposal: Proposal): string {
  const reason = proposal.reason ? ` Reason: ${quote(proposal.reason, personsWords)}` : "";
  switch (proposal.status) {
    case "pending":
      return "NOT applied yet: this waits for the user's approval, and nothing has changed. Do not send it again; tell the user that it awaits their decision.";
    case "rejected":
      return `Rejected by the user; nothing changed. Do not send it again unless asked.${reason}`;
    case "conflict":
      return "NOT applied: the document changed before this was accepted, so nothing of it was stored. Read the document again before you redo it.";
    default:
      return describeAccepted(proposal);
  }
}
