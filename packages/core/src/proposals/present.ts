import type { Change } from "../api/edits.ts";
import type { Proposal, ProposalChange, ProposalStatus } from "../api/proposals.ts";
import { changesDiff, wordSpans } from "../diff/index.ts";
import { foldKey } from "../documents/memory-digests.ts";
import { type InfoRow, infoRows } from "../documents/rows.ts";
import { writeScope } from "../kernel/access.ts";
import { toIso } from "../kernel/time.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import {
  type Action,
  actionOf,
  type FieldChange,
  onlyChangeId,
  outcomeOf,
  type ProposalRow,
} from "./record.ts";

type Shown = Change & { field?: string };
type Known = ReadonlyMap<string, InfoRow>;

function documentsNamedBy(row: ProposalRow, action: Action): string[] {
  if (action.type === "delete") return action.subtree.map(({ id }) => id);
  return action.type === "move"
    ? [row.documentId, action.from, action.parentId, action.to.before ?? action.to.after ?? ""]
    : [];
}

function showField({ id, field, before, after }: FieldChange): Shown {
  const show = (value: FieldChange["before"]): string => {
    if (field === "pinned") return String(value === 1);
    return typeof value === "number" ? toIso(value) : (value ?? "");
  };
  return { id, kind: "update", nodeId: null, field, before: show(before), after: show(after) };
}

function showChanges(row: ProposalRow, action: Action, known: Known): Shown[] {
  const one = (kind: Change["kind"], field: string, before: string, after: string): Shown[] => [
    { id: onlyChangeId, kind, nodeId: null, field, before, after },
  ];
  const name = (id: string): string => JSON.stringify(known.get(id)?.title ?? id);
  const place = (parentId: string): string =>
    `${name(row.documentId)} ${parentId ? `under ${name(parentId)}` : "at the root"}`;
  switch (action.type) {
    case "delete": {
      const line = ({ id }: { id: string }): string => {
        const { type = "document", title, excerpt } = known.get(id) ?? {};
        return `${type} ${name(id)}${excerpt && excerpt !== title ? `: ${excerpt}` : ""}`;
      };
      return one("delete", "document", action.subtree.map(line).join("\n"), "");
    }
    case "move": {
      const { before, after } = action.to;
      const beside = before ? `, before ${name(before)}` : after ? `, after ${name(after)}` : ", last";
      return one("update", "place", place(action.from), place(action.parentId) + beside);
    }
    case "create":
      return one("insertAfter", "document", "", action.input.content || action.input.title);
    case "remember": {
      const { key, content } = action.input;
      const holder =
        row.status === "pending" && key
          ? [...known.values()].find((memory) => memory.key === key && !memory.deleted)
          : undefined;
      const before = outcomeOf(row).replaced ?? holder?.excerpt ?? "";
      return one(before ? "update" : "insertAfter", "document", before, content);
    }
    default:
      return [...action.changes, ...action.fields.map(showField)];
  }
}

function toProposal(row: ProposalRow, action: Action, known: Known): Proposal {
  const { accepted, reason = null, version = null, refs = {}, approvalId = null } = outcomeOf(row);
  const applied = new Set(row.status === "conflict" ? [] : accepted?.only);
  const shown = showChanges(row, action, known);
  const changes = shown.map((change): ProposalChange => {
    const result: ProposalChange = { ...change, spans: wordSpans(change.before, change.after) };
    if (row.status !== "pending") result.applied = applied.has(change.id);
    if (!result.applied) return result;
    const amended = accepted?.amend[change.id];
    return { ...result, refs: refs[change.id] ?? [], ...(amended === undefined ? {} : { amended }) };
  });
  const { id, documentId, actor, sessionId, toolCallId, decidedBy } = row;
  return {
    id,
    documentId,
    action: action.type,
    status: row.status as ProposalStatus,
    changes,
    diff: changesDiff(shown),
    actor,
    sessionId,
    toolCallId,
    createdAt: toIso(row.createdAt),
    decidedAt: toIso(row.decidedAt),
    decidedBy,
    approvalId,
    reason,
    version,
  };
}

/** Proposals as callers see them, with the titles of the documents that they name. */
export async function present(snapshot: Snapshot, rows: readonly ProposalRow[]): Promise<Proposal[]> {
  const parsed = rows.map((row) => ({ row, action: actionOf(row) }));
  const ids = parsed.flatMap(({ row, action }) => documentsNamedBy(row, action)).filter(Boolean);
  const keys = new Set(
    parsed.flatMap(({ action }) => (action.type === "remember" && action.input.key) || []),
  );
  if (keys.size > 0) {
    const lookup = {
      table: "documents",
      index: "key",
      keys: Array.from(keys, (key) => [writeScope(snapshot), foldKey(key)]),
      columns: ["id"],
    } as const;
    ids.push(...(await snapshot.rows(lookup)).map(({ id }) => id));
  }
  const known = new Map((await infoRows(snapshot, ids)).map((row) => [row.id, row]));
  return parsed.map(({ row, action }) => toProposal(row, action, known));
}

export async function presentOne(snapshot: Snapshot, row: ProposalRow): Promise<Proposal> {
  return (await present(snapshot, [row]))[0] as Proposal;
}
