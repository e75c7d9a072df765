import type { Proposal, ProposalChange } from "./proposals.ts";

export const alreadySo = "Nothing had to change: it was already as asked.";

/** Of the changes with one verdict, only the first few are named. */
export const mostNamedChanges = 8;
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
  const more = changes.length - mostNamedChanges;
  return changes.slice(0, mostNamedChanges).map(describe).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** What the person's decisions did to the changes that are not simply applied or still waiting. */
function describeExceptions(changes: readonly ProposalChange[]): string[] {
  const [refused, stale] = ["rejected", "conflict"].map((status) =>
    changes.filter((change) => change.status === status),
  );
  const amended = changes.filter((change) => change.amended !== undefined);
  const sentences: string[] = [];
  if (refused?.length)
    sentences.push(
      `Refused and NOT applied: ${listChanges(refused, nameChange)}. Do not send those again unless asked.`,
    );
  if (stale?.length)
    sentences.push(
      `NOT applied, since that text had changed meanwhile: ${listChanges(stale, nameChange)}. Read it again before you redo those.`,
    );
  if (amended.length > 0) {
    const share = Math.floor(personsWords / Math.min(amended.length, mostNamedChanges));
    const stored = listChanges(
      amended,
      (change) => `${change.id} reads ${quote(change.amended ?? "", share)}`,
    );
    sentences.push(`The user stored their own wording instead of yours: ${stored}.`);
  }
  return sentences;
}

/** What became of a proposal, for a model: a few sentences at most, and only a full success reads as one. */
export function describeOutcome({
  status,
  changes,
  reason,
  replaces,
  replacedBy,
}: Pick<Proposal, "status" | "changes" | "reason" | "replaces" | "replacedBy">): string {
  const count = (wanted: string): number => changes.filter((change) => change.status === wanted).length;
  const applied = `${count("applied")} of ${changes.length} changes`;
  const why = reason && count("conflict") === 0 ? [`Reason: ${quote(reason, personsWords)}`] : [];
  const explain = (opening: string): string => [opening, ...describeExceptions(changes), ...why].join(" ");
  switch (status) {
    case "pending":
      return count("pending") === changes.length
        ? "NOT applied yet: this waits for the user's approval, and nothing has changed. Do not send it again; tell the user that it awaits their decision."
        : explain(
            `Partly decided: ${applied} applied so far, and ${count("pending")} still waiting for the user.`,
          );
    case "rejected":
      return ["Rejected by the user; nothing changed. Do not send it again unless asked.", ...why].join(" ");
    case "conflict":
      if (count("rejected") > 0) return explain("Nothing of it was stored.");
      return "NOT applied: the document changed before this was accepted, so nothing of it was stored. Read the document again before you redo it.";
    case "withdrawn": {
      const fate = replacedBy ? `Replaced by proposal ${replacedBy}` : "Withdrawn";
      return explain(
        count("applied") > 0
          ? `${fate}, after ${applied} had been applied.`
          : `${fate}; nothing of it was applied.`,
      );
    }
    case "partial":
      return explain(`Only partly applied: ${applied}.`);
    case "applied":
      if (changes.length > 0)
        return describeExceptions(changes).join(" ") || "Accepted by the user and applied.";
      return replaces.length > 0
        ? "Your pending proposal is withdrawn, and the document stays as it is."
        : alreadySo;
  }
}
