import type { ProposalChange } from "../api/proposals.ts";
import { groupBy } from "../common/group-by.ts";
import { pace } from "../common/pace.ts";
import { changesDiff, wordSpans } from "../diff/index.ts";
import { hideImportFolders } from "../documents/imported-from.ts";
import type { InfoRow } from "../documents/rows.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { getKind } from "./kinds/index.ts";
import type { Context } from "./kinds/kind.ts";
import { type Plan, toChangeId } from "./plan.ts";
import { type ChangeVerdict, findAmendment, type Outcome } from "./verdicts.ts";

/** What was read to show a plan: for each part, the documents that it names. */
type Named = readonly (readonly InfoRow[])[];

export function lookUpNamed(context: Context, { parts }: Plan): Promise<Named> {
  return Promise.all(parts.map((part) => getKind(part.action.type).lookUp?.(context, part) ?? []));
}

/** Each change with what has become of it, and with no spans yet. Without `named`, other documents go by their ids. */
export function listChanges(
  plan: Plan,
  outcome: Outcome,
  findVerdict: (id: string) => ChangeVerdict,
  named: Named = [],
): ProposalChange[] {
  return plan.parts.flatMap((part, index) =>
    getKind(part.action.type)
      .present(part, named[index] ?? [])
      .map(({ amendable: _amendable, ...shown }) => {
        const id = toChangeId(plan, index, shown.id);
        const status = findVerdict(id);
        const change: ProposalChange = { ...shown, id, documentId: part.documentId, spans: [], status };
        if (status !== "pending") change.applied = status === "applied";
        if (!change.applied) return change;
        const amended = findAmendment(outcome, id);
        return { ...change, refs: outcome.refs?.[id] ?? [], ...(amended !== undefined && { amended }) };
      }),
  );
}

export async function addSpans({ access }: Snapshot, changes: readonly ProposalChange[]): Promise<void> {
  // Once they are in spans and the diff, the folders could no longer be found.
  if (access.under !== null) await hideImportFolders(changes);
  for (const change of changes) {
    change.spans = wordSpans(change.before, change.after);
    await pace();
  }
}

/** A field's hunk names the field. */
async function writeUnified(changes: readonly ProposalChange[]): Promise<string> {
  let diff = "";
  for (const change of changes) {
    const { id, field, before, after } = change;
    if (field && before === after) continue;
    const own = changesDiff([field ? { ...change, id: `${id} ${field}:`, kind: "update" } : change]);
    // The header comes once.
    diff += diff === "" ? own : own.slice(own.indexOf("@@"));
    await pace();
  }
  return diff;
}

/** Of parts that land together, each document has a diff of its own under its title. */
export async function writeDiff(
  { together, parts }: Plan,
  changes: readonly ProposalChange[],
  rows: readonly InfoRow[],
): Promise<string> {
  if (!together) return writeUnified(changes);
  const titles = new Map(rows.map(({ id, title }) => [id, title]));
  for (const { documentId, action } of parts)
    if (action.type === "create") titles.set(documentId, action.input.title);
  let diff = "";
  for (const [id, own] of groupBy(changes, ({ documentId }) => documentId))
    diff += `Index: ${JSON.stringify(titles.get(id) ?? id)}\n${await writeUnified(own)}`;
  return diff;
}
