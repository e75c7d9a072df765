import { AgentDocsError } from "../api/errors.ts";
import { createDocument } from "../documents/create.ts";
import type { Fields } from "../documents/fields.ts";
import type { Author } from "../documents/history/log.ts";
import { moveDocument } from "../documents/places.ts";
import { deleteDocuments, liveSubtree } from "../documents/removal.ts";
import { liveDocument, openDocument } from "../documents/rows.ts";
import { editOptions, renamePatch, saveVersion } from "../documents/write.ts";
import { applyChanges } from "../edit/index.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Transaction } from "../kernel/transaction.ts";
import { rememberIn } from "../memory/index.ts";
import { type Acceptance, type Action, type Outcome, onlyChangeId, type ProposalRow } from "./record.ts";
import { amongSiblings, appliedSiblings } from "./siblings.ts";

export interface Job {
  handle: Handle;
  transaction: Transaction;
  proposal: ProposalRow;
  accepted: Acceptance;
}

export interface Done extends Pick<Outcome, "version" | "refs" | "replaced"> {
  /** Set when it turned out to be another than the proposal's, as when a memory is superseded. */
  documentId?: string;
}

function authorOf({ actor, byAgent, sessionId, id }: ProposalRow): Author {
  return { actor, agent: byAgent === 1, sessionId: sessionId ?? undefined, proposalId: id };
}

async function revise(
  { handle, transaction, proposal, accepted }: Job,
  action: Extract<Action, { changes: unknown }>,
): Promise<Done> {
  const document = await openDocument(transaction, proposal.documentId);
  const { row, body } = document;
  const chosen = new Set(accepted.only);
  const fields: Partial<Fields> = {};
  for (const { id, field, before, after } of action.fields.filter((change) => chosen.has(change.id))) {
    if (row[field] !== before)
      throw new AgentDocsError("conflict", `The ${field} has changed since this was proposed.`);
    Object.assign(fields, { [field]: accepted.amend[id] ?? after });
  }
  const changes = action.changes
    .filter((change) => chosen.has(change.id))
    .map((change) => ({ ...change, after: accepted.amend[change.id] ?? change.after }));
  const nodeIds = changes.flatMap(({ nodeId, lastId, target }) =>
    [nodeId, lastId, target?.nodeId].filter((id) => typeof id === "number"),
  );
  const siblings = await appliedSiblings(transaction, proposal);
  const patch =
    changes.length > 0
      ? await body.run(
          () => applyChanges(body, amongSiblings(body, changes, siblings), editOptions(handle)),
          nodeIds,
        )
      : await renamePatch(handle, document, action.changes.length === 0 ? fields.title : undefined);
  const { version } = await saveVersion(handle, transaction, document, { patch, fields }, authorOf(proposal));
  const made = changes.length > 0 ? (patch?.changes ?? []) : [];
  return { version, refs: Object.fromEntries(made.map((change) => [change.id, change.refs])) };
}

async function remove(
  { transaction, proposal }: Job,
  seen: readonly { id: string; version: number }[],
): Promise<Done> {
  const root = await liveDocument(transaction, proposal.documentId);
  const rows = await liveSubtree(transaction, root);
  const versions = new Map(seen.map(({ id, version }) => [id, version]));
  if (rows.length !== seen.length || rows.some((row) => versions.get(row.id) !== row.version)) {
    throw new AgentDocsError(
      "conflict",
      "The document, or what is under it, has changed since its deletion was proposed.",
    );
  }
  deleteDocuments(transaction, rows);
  return { version: root.version };
}

/** Makes the accepted changes. Throws `conflict` or `not_found` if what they rest on has changed. */
export async function carryOut(job: Job, action: Action): Promise<Done> {
  const { handle, transaction, proposal, accepted } = job;
  const amended = accepted.amend[onlyChangeId];
  switch (action.type) {
    case "delete":
      return remove(job, action.subtree);
    case "move": {
      const row = await liveDocument(transaction, proposal.documentId);
      const to = { ...action.to, parentId: action.parentId || null };
      return { version: (await moveDocument(handle, transaction, row, to)).version };
    }
    case "create": {
      const input = { ...action.input, id: proposal.documentId, content: amended ?? action.input.content };
      return { version: (await createDocument(handle, transaction, input, authorOf(proposal))).version };
    }
    case "remember": {
      const input = { ...action.input, content: amended ?? action.input.content };
      const { id, version, outcome, superseded } = await rememberIn(
        handle,
        transaction,
        input,
        authorOf(proposal),
      );
      return { documentId: id, version, replaced: outcome === "unchanged" ? input.content : superseded };
    }
    default:
      return revise(job, action);
  }
}
