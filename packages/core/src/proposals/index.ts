// A proposal is a stored plan that waits for a person.
//
// A request is what a caller asks for. Its kind (kinds/) compiles it to an action on one document, which is a part.
// A plan is one part, or several that land together. Each part shows as a list of changes, and each change gets a
// verdict. A change is stale once what it rests on is gone.
//
//   create   request -> compile.ts (revise.ts, together.ts) -> plan -> propose.ts stores it
//   get      record -> check what is stale -> present.ts
//   accept   record -> choice.ts -> carry-out.ts: check, then apply -> decide.ts stores the verdicts, in one commit
//   apply    request -> plan -> check, then apply, with no record (direct.ts)
//   read     the stored document + the proposer's pending changes -> draft.ts
//
// A stored plan never changes. A revision is a new proposal, so nobody can accept text that they were not shown.

import type { Proposal, Proposals } from "../api/proposals.ts";
import {
  acceptInput,
  pendingReadInput,
  previewInput,
  proposalListInput,
  proposalOptions,
  pruneProposalsInput,
  rejectInput,
} from "../api/proposals.ts";
import { origin as originInput, parseInput } from "../api/values.ts";
import { infoRows, parseId, requireLive } from "../documents/rows.ts";
import { requireRole } from "../kernel/access.ts";
import type { Handle } from "../kernel/handle.ts";
import { parsePaging } from "../kernel/paging.ts";
import type { Transaction } from "../kernel/transaction.ts";
import { takeCachedProposal } from "./cache.ts";
import { accept, reject, withdraw } from "./decide.ts";
import { applyRequest } from "./direct.ts";
import { listProposals } from "./list.ts";
import { createContext, parseRequest } from "./plan.ts";
import { present } from "./present.ts";
import { propose } from "./propose.ts";
import { readDraftPage } from "./read.ts";
import { type ProposalRecord, readRecord } from "./record.ts";
import { pruneProposals } from "./removal.ts";

export { proposalOutcomes } from "./outcomes.ts";
export { eraseProposals, eraseProposedQuotes, purgeProposals } from "./removal.ts";

export function createProposals(handle: Handle): Proposals {
  const show = (record: ProposalRecord): Promise<Proposal> =>
    handle.read((snapshot) => present(createContext(handle, snapshot), record));

  /** The answer is made after the commit, so that it says what is stale now. */
  const decide = async (work: (transaction: Transaction) => Promise<ProposalRecord>): Promise<Proposal> =>
    show(await handle.write(work));

  return {
    async create(id, what, options = {}) {
      const request = parseRequest(handle, id, what);
      const origin = parseInput(proposalOptions, options, "options");
      let attempts = 0;
      return handle.write(async (transaction) => {
        const context = createContext(handle, transaction);
        return present(context, await propose(context, transaction, request, origin, attempts++ > 0), true);
      });
    },

    async apply(id, what, origin = {}) {
      const request = parseRequest(handle, id, what);
      const author = parseInput(originInput, origin, "origin");
      return handle.write((transaction) => applyRequest(handle, transaction, request, author));
    },

    async list(input = {}) {
      const filter = parseInput(proposalListInput, input, "input");
      return handle.read((snapshot) =>
        listProposals(handle, snapshot, filter, parsePaging(handle.limits, filter)),
      );
    },

    get: (id) =>
      handle.read(async (snapshot) =>
        present(createContext(handle, snapshot), await readRecord(snapshot, id)),
      ),

    async read(documentId, input = {}) {
      const page = parseInput(pendingReadInput, input, "input");
      return handle.read((snapshot) => readDraftPage(handle, snapshot, parseId(documentId), page));
    },

    async accept(id, input = {}) {
      const decision = parseInput(acceptInput, input, "input");
      return decide(async (transaction) => {
        const cached = await takeCachedProposal(transaction, parseId(id));
        return accept(
          handle,
          transaction,
          cached ?? (await readRecord(transaction, id)),
          decision,
          cached !== undefined,
        );
      });
    },

    async reject(id, input = {}) {
      const decision = parseInput(rejectInput, input, "input");
      return decide(async (transaction) =>
        reject(handle, transaction, await readRecord(transaction, id), decision),
      );
    },

    withdraw: (id) =>
      decide(async (transaction) => withdraw(handle, transaction, await readRecord(transaction, id))),

    prune: async (input) =>
      pruneProposals(handle, Date.parse(parseInput(pruneProposalsInput, input, "input").before)),

    async preview(input) {
      const preview = parseInput(previewInput, input, "preview");
      const row = await handle.read(async (snapshot) => (await infoRows(snapshot, [preview.documentId]))[0]);
      // The end of a preview must get through, even if its document has been deleted meanwhile.
      if (!preview.done) requireLive(row, preview.documentId);
      if (!row) return;
      if (!handle.access.scopes.includes(row.scope)) requireRole(handle, "suggester", "propose");
      handle.broadcast({ type: "preview", ...preview }, row.scope);
    },
  };
}
