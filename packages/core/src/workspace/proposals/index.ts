import { liveDocument } from "../documents/rows.ts";
import {
  acceptInput,
  parseInput,
  previewInput,
  proposalListInput,
  proposalOptions,
  rejectInput,
} from "../inputs.ts";
import { pagingOf } from "../paging.ts";
import type { WorkspaceEvent } from "../results.ts";
import type { Scope } from "../scope.ts";
import type { Proposals } from "../workspace.ts";
import { accept, reject } from "./decide.ts";
import { listProposals } from "./list.ts";
import { presentOne } from "./present.ts";
import { parseRequest, propose } from "./propose.ts";
import { proposalRow } from "./record.ts";

export function createProposals(scope: Scope, broadcast: (event: WorkspaceEvent) => void): Proposals {
  return {
    async create(id, what, options = {}) {
      const request = parseRequest(scope, what);
      const origin = parseInput(proposalOptions, options, "options");
      return scope.write(async (transaction) =>
        presentOne(transaction, await propose(scope, transaction, id, request, origin)),
      );
    },

    async list(input = {}) {
      const filter = parseInput(proposalListInput, input, "input");
      return scope.read((snapshot) => listProposals(snapshot, filter, pagingOf(scope.limits, filter)));
    },

    get: (id) => scope.read(async (snapshot) => presentOne(snapshot, await proposalRow(snapshot, id))),

    async accept(id, input = {}) {
      const decision = parseInput(acceptInput, input, "input");
      return scope.write(async (transaction) => {
        return presentOne(
          transaction,
          await accept(scope, transaction, await proposalRow(transaction, id), decision),
        );
      });
    },

    async reject(id, input = {}) {
      const decision = parseInput(rejectInput, input, "input");
      return scope.write(async (transaction) => {
        return presentOne(
          transaction,
          reject(scope, transaction, await proposalRow(transaction, id), decision),
        );
      });
    },

    async preview(input) {
      const preview = parseInput(previewInput, input, "preview");
      if (!preview.done) await scope.read((snapshot) => liveDocument(snapshot, preview.documentId));
      broadcast({ type: "preview", ...preview });
    },
  };
}
