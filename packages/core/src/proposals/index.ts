import type { Proposals } from "../api/proposals.ts";
import {
  acceptInput,
  previewInput,
  proposalListInput,
  proposalOptions,
  rejectInput,
} from "../api/proposals.ts";
import { parseInput } from "../api/values.ts";
import { liveDocument } from "../documents/rows.ts";
import type { Handle } from "../kernel/handle.ts";
import { pagingOf } from "../kernel/paging.ts";
import { accept, reject } from "./decide.ts";
import { listProposals } from "./list.ts";
import { presentOne } from "./present.ts";
import { parseRequest, propose } from "./propose.ts";
import { proposalRow } from "./record.ts";

export { proposalOutcomes } from "./outcomes.ts";

export function createProposals(handle: Handle, _broadcast?: unknown): Proposals {
  return {
    async create(id, what, options = {}) {
      const request = parseRequest(handle, what);
      const origin = parseInput(proposalOptions, options, "options");
      return handle.write(async (transaction) =>
        presentOne(transaction, await propose(handle, transaction, id, request, origin)),
      );
    },

    async list(input = {}) {
      const filter = parseInput(proposalListInput, input, "input");
      return handle.read((snapshot) => listProposals(snapshot, filter, pagingOf(handle.limits, filter)));
    },

    get: (id) => handle.read(async (snapshot) => presentOne(snapshot, await proposalRow(snapshot, id))),

    async accept(id, input = {}) {
      const decision = parseInput(acceptInput, input, "input");
      return handle.write(async (transaction) => {
        return presentOne(
          transaction,
          await accept(handle, transaction, await proposalRow(transaction, id), decision),
        );
      });
    },

    async reject(id, input = {}) {
      const decision = parseInput(rejectInput, input, "input");
      return handle.write(async (transaction) => {
        return presentOne(
          transaction,
          reject(handle, transaction, await proposalRow(transaction, id), decision),
        );
      });
    },

    async preview(input) {
      const preview = parseInput(previewInput, input, "preview");
      if (!preview.done) await handle.read((snapshot) => liveDocument(snapshot, preview.documentId));
      handle.broadcast({ type: "preview", ...preview });
    },
  };
}
