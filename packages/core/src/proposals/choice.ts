import { AgentDocsError } from "../api/errors.ts";
import type { AcceptInput, ProposalStatus } from "../api/proposals.ts";
import { getKind } from "./kinds/index.ts";
import type { Choice, ShownChange } from "./kinds/kind.ts";
import { outlinePlan, toChangeId } from "./plan.ts";
import type { ProposalRecord } from "./record.ts";
import { createVerdictLookup, findAmendment } from "./verdicts.ts";

export function alreadyDecided({
  row: { id, status },
  outcome: { replacedBy },
}: ProposalRecord): AgentDocsError {
  const message = replacedBy
    ? `This proposal was replaced by ${JSON.stringify(replacedBy)}. Look at that one instead.`
    : status === "pending"
      ? "One of these changes was already decided otherwise. Get the proposal again for those that are pending."
      : `This proposal was already decided otherwise: its status is ${status}. Make a new one.`;
  return new AgentDocsError("already_decided", message, {
    id,
    status: status as ProposalStatus,
    ...(replacedBy && { replacedBy }),
  });
}

function refuse(message: string): never {
  throw new AgentDocsError("invalid_input", message);
}

function checkAmendment(id: string, amendable: ShownChange["amendable"] | undefined, text: string): void {
  if (amendable === "no") refuse(`Change ${id} has no text to amend. Accept it or leave it out.`);
  if (amendable === "filled" && text.trim() === "")
    refuse(`Change ${id} cannot be amended to nothing. Give it text, or leave it out.`);
}

/** The changes that a decision names, in the proposal's order. With no `only`, all that were not rejected by name. */
export function chooseChanges({ plan, outcome }: ProposalRecord, { only, amend = {} }: AcceptInput): Choice {
  const amendables = new Map(
    plan.parts.flatMap((part, index) =>
      getKind(part.action.type)
        .present(part, [])
        .map(({ id, amendable }) => [toChangeId(plan, index, id), amendable] as const),
    ),
  );
  const unknown = [...(only ?? []), ...Object.keys(amend)].find((id) => !amendables.has(id));
  if (unknown !== undefined)
    refuse(`The proposal has no change ${JSON.stringify(unknown)}. Use the ids in its \`changes\`.`);
  const named = new Set(only);
  const rejected = new Set(outcome.rejected);
  const ids = [...amendables.keys()].filter((id) => (only ? named.has(id) : !rejected.has(id)));
  if (ids.length > 0 && ids.length < amendables.size && outlinePlan(plan).whole)
    refuse("The changes of this proposal belong together. Accept or reject all of them.");
  for (const id of ids) if (amend[id] !== undefined) checkAmendment(id, amendables.get(id), amend[id]);
  return new Map(ids.map((id) => [id, amend[id]]));
}

/**
 * Whether the acceptance is stored already, as after a double click or a lost answer. Throws `already_decided` if it
 * goes against an earlier decision.
 */
export function isRepeatedAcceptance(
  record: ProposalRecord,
  named: Choice,
  rest: AcceptInput["rest"],
): boolean {
  const { row, outcome } = record;
  const findVerdict = createVerdictLookup(record);
  // Where changes are decided one at a time, an acceptance need not repeat what the earlier ones said.
  const isPiecemeal = row.status === "pending" || row.decisions > 1;
  let isAllStored = true;
  for (const [id, amended] of named) {
    const verdict = findVerdict(id);
    const isSameText = amended === findAmendment(outcome, id) || (isPiecemeal && amended === undefined);
    if (verdict === "pending") isAllStored = false;
    else if ((verdict !== "applied" && verdict !== "conflict") || !isSameText) throw alreadyDecided(record);
  }
  if (row.status === "pending") return isAllStored && rest === "pending";
  const leavesOutAccepted =
    rest !== "pending" && !isPiecemeal && named.size < (outcome.accepted?.only.length ?? 0);
  if (leavesOutAccepted || !outcome.accepted) throw alreadyDecided(record);
  return true;
}
