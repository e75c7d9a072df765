import type { Proposal, ProposalListInput } from "../api/proposals.ts";
import type { Page } from "../api/values.ts";
import { type Paging, pageOf, slicePage } from "../kernel/paging.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { present } from "./present.ts";

/** Walks the index of the narrowest filter, newest first, and applies any others to its keys. */
export async function listProposals(
  snapshot: Snapshot,
  input: ProposalListInput,
  paging: Paging,
): Promise<Page<Proposal>> {
  const filters = [
    { index: "callKey", column: "callKey" as const },
    { index: "call", column: "toolCallId" as const },
    ...(input.status === "pending" ? [{ index: "status", column: "status" as const }] : []),
    { index: "document", column: "documentId" as const },
    ...(input.status === "pending" ? [] : [{ index: "status", column: "status" as const }]),
  ].filter(({ column }) => input[column] !== undefined);
  const [first] = filters;
  const range = {
    table: "proposals",
    index: first?.index ?? "recent",
    prefix: first ? [String(input[first.column])] : [],
  } as const;

  if (filters.length <= 1) {
    const [rows, [{ count }]] = await snapshot.read([
      { ...range, reverse: true, offset: paging.offset, limit: paging.limit },
      { ...range, count: true },
    ]);
    return pageOf(await present(snapshot, rows), count, paging);
  }
  const candidates = await snapshot.rows({
    ...range,
    reverse: true,
    columns: ["id", "status", "documentId", "toolCallId", "callKey"],
  });
  const matches = candidates.filter((row) => filters.every(({ column }) => row[column] === input[column]));
  const keys = slicePage(matches, paging).map((row) => [row.id]);
  const rows = keys.length > 0 ? await snapshot.rows({ table: "proposals", keys }) : [];
  return pageOf(
    await present(
      snapshot,
      rows.toSorted((a, b) => b.seq - a.seq),
    ),
    matches.length,
    paging,
  );
}
