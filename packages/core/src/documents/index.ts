import type { z } from "zod/v4";
import type { DocumentInfo, Documents } from "../api/documents.ts";
import {
  createInput,
  editInput,
  findInput,
  listInput,
  moveInput,
  readInput,
  treeInput,
  updateInput,
} from "../api/documents.ts";
import { nodeRefs } from "../api/edits.ts";
import { AgentDocsError } from "../api/errors.ts";
import { checkLimit } from "../api/limits.ts";
import { relocation } from "../api/links.ts";
import {
  keyword,
  listOf,
  origin as originInput,
  parseInput,
  versionOrZero,
  writeOptions,
} from "../api/values.ts";
import { describeBlock } from "../edit/index.ts";
import { requireWritable } from "../kernel/access.ts";
import type { Handle } from "../kernel/handle.ts";
import { parsePaging, toPage } from "../kernel/paging.ts";
import type { Transaction } from "../kernel/transaction.ts";
import type { Needs, StoredBody } from "./body/stored-body.ts";
import { extractPatch } from "./copies.ts";
import { createDocuments } from "./create.ts";
import { planLinkEdits, readDocumentLinks } from "./links/index.ts";
import { listRows } from "./list.ts";
import { moveDocument } from "./places.ts";
import { chooseNeeds, findNodes, listHeadings, readPage } from "./reading.ts";
import { deleteDocuments, liveSubtree, restoreDocument } from "./removal.ts";
import {
  checkVersion,
  type DocumentRow,
  getDocument,
  type InfoRow,
  liveDocument,
  type OpenDocument,
  openDocument,
  parseId,
  toInfo,
} from "./rows.ts";
import { readSummary } from "./summary.ts";
import { findByTitle, readTree } from "./tree.ts";
import { editsPatch, idsIn, parseEdits, saveVersion, updateDocument } from "./write.ts";

async function openForWrite(transaction: Transaction, id: string): Promise<OpenDocument> {
  const document = await openDocument(transaction, parseId(id));
  requireWritable(transaction, document.row.scope);
  return document;
}

export function createDocumentsApi(
  handle: Handle,
  beforeDeletion: (transaction: Transaction, rows: readonly InfoRow[], sessionId?: string) => Promise<void>,
): Omit<Documents, "purge"> {
  /** Runs a pure function on a document's blocks. */
  function view<Result>(
    id: string,
    needs: Needs,
    work: (body: StoredBody, row: DocumentRow) => Result,
    ahead = 0,
  ): Promise<Result> {
    return handle.read(async (snapshot) => {
      const { row, body } = await openDocument(snapshot, parseId(id));
      return body.run(() => work(body, row), needs, ahead);
    });
  }

  async function createAll(inputs: z.output<typeof createInput>[], origin: unknown): Promise<DocumentInfo[]> {
    const author = parseInput(originInput, origin, "origin");
    // A refusal of a taken id would tell of a document outside the subtree.
    if (handle.access.under !== null && inputs.some(({ id }) => id !== undefined))
      throw new AgentDocsError(
        "forbidden",
        "A handle that is limited to a subtree may not choose an id. Leave it out.",
      );
    return (await handle.write((transaction) => createDocuments(handle, transaction, inputs, author))).map(
      toInfo,
    );
  }

  return {
    create: async (input, origin = {}) =>
      (await createAll([parseInput(createInput, input, "input")], origin))[0] as DocumentInfo,
    createAll: async (inputs, origin = {}) =>
      createAll(parseInput(listOf(createInput, handle.limits.editsPerBatch), inputs, "inputs"), origin),

    get: (id) => handle.read((snapshot) => getDocument(snapshot, parseId(id))),
    info: (id) => handle.read(async (snapshot) => toInfo(await liveDocument(snapshot, parseId(id)))),
    summary: async (id) => readSummary(handle, parseId(id)),
    links: async (id) => readDocumentLinks(handle, parseId(id)),
    linkEdits: async (id, change) =>
      planLinkEdits(handle, parseId(id), parseInput(relocation, change, "change")),

    async tree(input = {}) {
      const part = parseInput(treeInput, input, "input");
      return handle.read((snapshot) => readTree(snapshot, part));
    },

    async list(input = {}) {
      const filter = parseInput(listInput, input, "input");
      const paging = parsePaging(handle.limits, filter);
      const { rows, total } = await handle.read((snapshot) => listRows(handle, snapshot, filter, paging));
      return toPage(rows.map(toInfo), total, paging);
    },

    async findByTitle(query, input = {}) {
      const text = parseInput(keyword.min(1), query, "query");
      const options = parseInput(findInput, input, "input");
      return handle.read((snapshot) =>
        findByTitle(snapshot, text, options, parsePaging(handle.limits, options)),
      );
    },

    nodes: (id) => view(id, "all", (body) => body.all().map((block) => describeBlock(block))),
    outline: (id) => view(id, "all", (body) => listHeadings(body.all())),
    blocks: (id) =>
      view(id, "all", (body, { version }) => ({ version, lead: body.lead, blocks: [...body.all()] })),

    async blocksSince(id, version) {
      const since = parseInput(versionOrZero, version, "version");
      return handle.read(async (snapshot) => {
        const { row, body } = await openDocument(snapshot, parseId(id));
        const runs = await body.runsSince(since);
        return { version: row.version, createdAt: toInfo(row).createdAt, lead: body.lead, runs };
      });
    },

    async read(id, input = {}) {
      const page = parseInput(readInput, input, "input");
      return view(
        id,
        chooseNeeds(page),
        (body, row) => ({
          ...readPage(body, page),
          document: toInfo(row),
          blockCount: body.length,
        }),
        page.maxLength,
      );
    },

    async findNodes(id, refs) {
      const wanted = parseInput(nodeRefs, refs, "refs");
      checkLimit(handle.limits, "editsPerBatch", wanted.length, "Ask for fewer refs at a time.");
      return handle.read(async (snapshot) => {
        const { body } = await openDocument(snapshot, parseId(id));
        return body.runAbridged((reader) => findNodes(reader, wanted), idsIn(wanted));
      });
    },

    async update(id, patch, options = {}) {
      const input = parseInput(updateInput, patch, "patch");
      const { baseVersion, ...author } = parseInput(writeOptions, options, "options");
      return handle.write(async (transaction) => {
        const document = await openForWrite(transaction, id);
        checkVersion(document.row, baseVersion ?? input.version);
        const changes = await extractPatch(document, input);
        return toInfo(await updateDocument(handle, transaction, document, changes, author));
      });
    },

    async edit(id, edits, options = {}) {
      const batch = parseEdits(handle, edits);
      const { baseVersion, ...author } = parseInput(editInput, options, "options");
      return handle.write(async (transaction) => {
        const document = await openForWrite(transaction, id);
        checkVersion(document.row, baseVersion);
        const patch = await editsPatch(handle, document, batch, author);
        const { version } = await saveVersion(handle, transaction, document, { patch }, author);
        return { version, changes: patch.changes };
      });
    },

    async move(id, to = {}, origin = {}) {
      const place = parseInput(moveInput, to, "to");
      const author = parseInput(originInput, origin, "origin");
      return handle.write(async (transaction) => {
        const row = await liveDocument(transaction, parseId(id));
        return toInfo(await moveDocument(handle, transaction, row, place, author));
      });
    },

    async delete(id, origin = {}) {
      const author = parseInput(originInput, origin, "origin");
      return handle.write(async (transaction) => {
        const rows = await liveSubtree(transaction, await liveDocument(transaction, parseId(id)));
        await beforeDeletion(transaction, rows, author.sessionId);
        deleteDocuments(transaction, rows, author);
        return { ids: rows.map((row) => row.id) };
      });
    },

    async restore(id, origin = {}) {
      const author = parseInput(originInput, origin, "origin");
      return handle.write(async (transaction) =>
        toInfo(await restoreDocument(transaction, parseId(id), author)),
      );
    },
  };
}
