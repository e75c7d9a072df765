import { describeBlock } from "../../edit/nodes.ts";
import { checkLimit } from "../../limits.ts";
import type { Needs, StoredBody } from "../body/stored-body.ts";
import * as inputs from "../inputs.ts";
import { parseInput } from "../inputs.ts";
import { pagingOf } from "../paging.ts";
import type { Scope } from "../scope.ts";
import { releaseTokens } from "../shares.ts";
import type { Documents } from "../workspace.ts";
import { patchOf } from "./copies.ts";
import { createDocument } from "./create.ts";
import { findByTitle, listDocuments, readTree } from "./list.ts";
import { moveDocument } from "./places.ts";
import { findNodes, outlineOf, readPage } from "./reading.ts";
import { deleteDocuments, liveSubtree, purgeDocument, restoreDocument } from "./removal.ts";
import {
  checkVersion,
  type DocumentRow,
  getDocument,
  liveDocument,
  openDocument,
  parseId,
  toInfo,
} from "./rows.ts";
import { runsSince } from "./since.ts";
import { summaryOf } from "./summary.ts";
import { editsPatch, idsIn, parseEdits, saveVersion, updateDocument } from "./write.ts";

export function createDocuments(scope: Scope): Documents {
  /** Runs a pure function on a document's blocks. */
  function view<Result>(
    id: string,
    needs: Needs,
    work: (body: StoredBody, row: DocumentRow) => Result,
    ahead = 0,
  ): Promise<Result> {
    return scope.read(async (snapshot) => {
      const { row, body } = await openDocument(snapshot, parseId(id));
      return body.run(() => work(body, row), needs, ahead);
    });
  }

  return {
    async create(input, origin = {}) {
      const document = parseInput(inputs.createInput, input, "input");
      const author = parseInput(inputs.origin, origin, "origin");
      return toInfo(await scope.write((transaction) => createDocument(scope, transaction, document, author)));
    },

    get: (id) => scope.read((snapshot) => getDocument(snapshot, parseId(id))),
    info: (id) => scope.read(async (snapshot) => toInfo(await liveDocument(snapshot, parseId(id)))),
    summary: async (id) => summaryOf(scope, parseId(id)),
    tree: () => scope.read(readTree),

    async list(input = {}) {
      const filter = parseInput(inputs.listInput, input, "input");
      return scope.read((snapshot) => listDocuments(snapshot, filter, pagingOf(scope.limits, filter)));
    },

    async findByTitle(query, input = {}) {
      const text = parseInput(inputs.keyword.min(1), query, "query");
      const options = parseInput(inputs.findInput, input, "input");
      return scope.read((snapshot) => findByTitle(snapshot, text, options, pagingOf(scope.limits, options)));
    },

    nodes: (id) => view(id, "all", (body) => body.all().map((block) => describeBlock(block))),
    outline: (id) => view(id, "all", (body) => outlineOf(body.all())),
    blocks: (id) =>
      view(id, "all", (body, { version }) => ({ version, lead: body.lead, blocks: [...body.all()] })),

    async blocksSince(id, version) {
      const since = parseInput(inputs.versionOrZero, version, "version");
      return scope.read(async (snapshot) => {
        const { row, body } = await openDocument(snapshot, parseId(id));
        const runs = await runsSince(body, since);
        return { version: row.version, createdAt: toInfo(row).createdAt, lead: body.lead, runs };
      });
    },

    async read(id, input = {}) {
      const page = parseInput(inputs.readInput, input, "input");
      const needs =
        page.maxLength === undefined && page.section === undefined ? "all" : idsIn([page.section, page.from]);
      return view(
        id,
        needs,
        (body, row) => ({
          ...readPage(body, page),
          document: toInfo(row),
          blockCount: body.length,
        }),
        page.maxLength,
      );
    },

    async findNodes(id, refs) {
      const wanted = parseInput(inputs.nodeRefs, refs, "refs");
      checkLimit(scope.limits, "editsPerBatch", wanted.length, "Ask for fewer refs at a time.");
      return view(id, idsIn(wanted), (body) => findNodes(body, wanted));
    },

    async update(id, patch, options = {}) {
      const input = parseInput(inputs.updateInput, patch, "patch");
      const { baseVersion, ...author } = parseInput(inputs.writeOptions, options, "options");
      return scope.write(async (transaction) => {
        const document = await openDocument(transaction, parseId(id));
        checkVersion(document.row, baseVersion ?? input.version);
        const changes = await patchOf(document, input);
        return toInfo(await updateDocument(scope, transaction, document, changes, author));
      });
    },

    async edit(id, edits, options = {}) {
      const batch = parseEdits(scope, edits);
      const { baseVersion, ...author } = parseInput(inputs.writeOptions, options, "options");
      return scope.write(async (transaction) => {
        const document = await openDocument(transaction, parseId(id));
        checkVersion(document.row, baseVersion);
        const patch = await editsPatch(scope, document, batch, author);
        const { version } = await saveVersion(scope, transaction, document, { patch }, author);
        return { version, changes: patch.changes };
      });
    },

    async move(id, to = {}) {
      const place = parseInput(inputs.moveInput, to, "to");
      return scope.write(async (transaction) => {
        return toInfo(
          await moveDocument(scope, transaction, await liveDocument(transaction, parseId(id)), place),
        );
      });
    },

    delete: (id) =>
      scope.write(async (transaction) => {
        const rows = await liveSubtree(transaction, await liveDocument(transaction, parseId(id)));
        deleteDocuments(transaction, rows);
        return { ids: rows.map((row) => row.id) };
      }),

    restore: (id) =>
      scope.write(async (transaction) => toInfo(await restoreDocument(transaction, parseId(id)))),

    async purge(id) {
      const { ids, tokens } = await scope.write((transaction) => purgeDocument(transaction, parseId(id)));
      await releaseTokens(scope, tokens);
      return { ids };
    },
  };
}
