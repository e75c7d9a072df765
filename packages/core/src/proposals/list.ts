import type { CallListInput, Proposal } from "../api/proposals.ts";
import type { Page } from "../api/values.ts";
import { visibleScopes } from "../kernel/access.ts";
import type { Handle } from "../kernel/handle.ts";
import { type ListPart, readListPage } from "../kernel/lists.ts";
import { type Paging, toPage } from "../kernel/paging.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { tables } from "../storage/tables.ts";
import { createContext } from "./plan.ts";
import { abridge, present } from "./present.ts";
import { findVisibleProposals, type ProposalRow, parseRecord } from "./record.ts";
import type { Outcome } from "./verdicts.ts";

const filters = ["status", "sessionId", "toolCallId", "callKey"] as const;
const keyColumns = ["id", "seq", "size", "scope", "onMemory", "documentId", ...filters] as const;
const unpackedColumns = Object.keys(tables.proposals.columns).filter(
  (name) => name !== "packed",
) as (keyof ProposalRow)[];

type ListedRow = Pick<ProposalRow, (typeof keyColumns)[number] | "action">;

/** A shown proposal has its text three times: as it is, in spans and in the diff, each with some framing. */
const shownPerStored = 4;

/** Only a handle with a subtree needs the action, to tell what it may see. */
function chooseColumns({ access }: Snapshot): readonly (keyof ListedRow)[] {
  return access.under === null ? keyColumns : [...keyColumns, "action"];
}

/** The proposals that change a document, with the status if one is given. */
export async function readListedOn(
  snapshot: Snapshot,
  documentId: string,
  status?: string,
): Promise<ListedRow[]> {
  const columns = chooseColumns(snapshot);
  const [own, links] = await snapshot.read([
    { table: "proposals", index: "document", prefix: status ? [documentId, status] : [documentId], columns },
    { table: "proposalLinks", prefix: [documentId], ...(status && { where: { status } }) },
  ]);
  if (links.length === 0) return own;
  const [linked] = await snapshot.read([
    { table: "proposals", keys: links.map((link) => [link.proposalId]), columns },
  ]);
  return [...own, ...linked];
}

/** Reads by the narrowest filter, or with none only as far as the page goes. */
function toListPart(snapshot: Snapshot, input: CallListInput): ListPart<ListedRow> {
  const { callKey, toolCallId, documentId, sessionId, status } = input;
  const source = { table: "proposals", columns: chooseColumns(snapshot) } as const;
  const withStatus = (first: string): string[] => (status ? [first, status] : [first]);
  const narrow =
    (callKey && { index: "callKey", prefix: [callKey] }) ||
    (toolCallId && { index: "call", prefix: [toolCallId] }) ||
    (sessionId && { index: "session", prefix: withStatus(sessionId) });
  const index = status ? "status" : "recent";
  const ranges = narrow
    ? [{ ...source, ...narrow }]
    : visibleScopes(snapshot).map((scope) => ({ ...source, index, prefix: withStatus(scope) }));
  if (!narrow && documentId === undefined && snapshot.access.under === null) return { ranges };
  const readAll = async (): Promise<ListedRow[]> => {
    const rows =
      documentId === undefined
        ? (await snapshot.read(ranges)).flat()
        : await readListedOn(snapshot, documentId, status);
    return (await findVisibleProposals(snapshot, rows)).filter((row) =>
      filters.every((name) => input[name] === undefined || row[name] === input[name]),
    );
  };
  return { ranges, filter: { readAll } };
}

const newestFirst = (a: ListedRow, b: ListedRow): number => b.seq - a.seq;

/** Items past `limits.pageBytes` come abridged rather than on another page, so that page numbers keep their meaning. */
export async function listProposals(
  handle: Handle,
  snapshot: Snapshot,
  input: CallListInput,
  paging: Paging,
): Promise<Page<Proposal>> {
  const parts = [toListPart(snapshot, input)];
  const { rows: onPage, total } = await readListPage(handle, snapshot, { parts, newestFirst }, paging);

  let room = handle.limits.pageBytes / shownPerStored;
  // Whoever asks for one call's proposal wants it whole.
  const isLookUp = (input.callKey ?? input.toolCallId) !== undefined;
  const fits = (size: number, index: number): boolean => {
    if (size > room && !(isLookUp && index === 0)) return false;
    room -= size;
    return true;
  };
  const whole = new Set(onPage.filter(({ size }, index) => fits(size, index)).map(({ id }) => id));
  const lookUp = async (isWhole: boolean): Promise<ProposalRow[]> => {
    const keys = onPage.filter(({ id }) => whole.has(id) === isWhole).map(({ id }) => [id]);
    const columns = isWhole ? [...unpackedColumns, "packed" as const] : unpackedColumns;
    return keys.length > 0 ? (await snapshot.read([{ table: "proposals", keys, columns }]))[0] : [];
  };
  const rows = (await Promise.all([lookUp(true), lookUp(false)])).flat().sort(newestFirst);
  const context = createContext(handle, snapshot);
  const items = rows.map(async (row, index) =>
    // A row of format 1 has not said its size until now.
    whole.has(row.id) && (row.size > 0 || fits(row.action.length, index))
      ? present(context, await parseRecord(row))
      : abridge(row, JSON.parse(row.outcome ?? "{}") as Outcome),
  );
  return toPage(await Promise.all(items), total, paging);
}
