import { defaultLimits } from "../../api/limits.ts";
import type { ExportedDocument, ExportedVersion } from "../../api/transfer.ts";
import { pace } from "../../common/pace.ts";
import { encodeLayout } from "../../documents/body/layout.ts";
import { layOut } from "../../documents/body/rewrite.ts";
import { draftDocumentPaced } from "../../documents/create.ts";
import { pickFields } from "../../documents/fields.ts";
import {
  checkpointIsDue,
  estimateReplayCost,
  type State,
  type Undo,
  versionRow,
} from "../../documents/history/log.ts";
import { undoAll } from "../../documents/history/states.ts";
import type { DocumentRow } from "../../documents/rows.ts";
import { noScope } from "../../kernel/access.ts";
import type { Handle } from "../../kernel/handle.ts";
import { fromIso } from "../../kernel/time.ts";
import type { Body } from "../../markdown/block.ts";
import type { Row } from "../../storage/tables.ts";
import { damaged } from "./sections.ts";

/** The rows of documents that grow with their text. */
export interface BulkRows {
  chunks: Row<"chunks">[];
  versions: Row<"versions">[];
  checkpoints: Row<"checkpoints">[];
}

/** A document that is being imported. Its row has no position or sequence numbers yet. */
export interface ImportedDocument {
  row: DocumentRow;
  order: number;
  arrival: number;
}

/**
 * Gives the nodes their old ids. If the text no longer splits into as many nodes, as when the Markdown dialect has
 * gained a rule, they all get new ids, so that no old ref names a wrong node.
 */
function restoreIds(body: Body, { id, nodeIds, nextId }: ExportedDocument): void {
  if (new Set(nodeIds).size < nodeIds.length || nodeIds.some((nodeId) => nodeId >= nextId))
    throw damaged(`the node ids of ${id} cannot be right`);
  const nodes = body.blocks.flatMap((block) => [block, ...(block.inner ?? [])]);
  const fits = nodes.length === nodeIds.length;
  for (const [index, node] of nodes.entries()) node.id = fits ? (nodeIds[index] as number) : nextId + index;
  body.nextId = fits ? nextId : nextId + nodes.length;
}

/** Walks a document's history back from today, and keeps a checkpoint wherever one is due. */
export class HistoryWalk {
  readonly #handle: Handle;
  readonly row: DocumentRow;
  /** The newest version that has not come yet. */
  #version: number;
  /** The document at the last checkpoint, and what has come since. */
  #state: State;
  #undos: Undo[] = [];
  #cost = 0;
  #hasCheckpoint = false;

  constructor(handle: Handle, row: DocumentRow, content: string) {
    this.#handle = handle;
    this.row = row;
    this.#version = row.version;
    this.#state = { ...pickFields(row), content } as State;
  }

  /** Takes the versions before those that it has had, oldest first. */
  add(history: readonly ExportedVersion[], bulk: BulkRows): void {
    const { id } = this.row;
    if (history.length > this.#version) throw damaged(`${id} has more history than versions`);
    for (const { at, byAgent, undo, changed, ...author } of history.toReversed()) {
      const version = this.#version--;
      if (checkpointIsDue(this.#cost, this.#state.content.length)) this.#keepCheckpoint(version, bulk);
      const entry = {
        ...versionRow(this.#handle, { id, version, updatedAt: Date.parse(at) }, undo, { agent: byAgent }),
        ...{ actor: author.actor, sessionId: author.sessionId, proposalId: author.proposalId },
        ...{ acceptedBy: author.acceptedBy ?? null, amendedBy: author.amendedBy ?? null },
        ...(changed && { changed: changed.join() }),
      };
      bulk.versions.push(entry);
      this.#undos.push(undo);
      if (version > 1) this.#cost += estimateReplayCost(entry);
      if (!this.#hasCheckpoint) this.row.deltaCost = this.#cost;
    }
  }

  #keepCheckpoint(version: number, bulk: BulkRows): void {
    this.#state = undoAll(this.#state, this.#undos);
    bulk.checkpoints.push({ documentId: this.row.id, version, state: JSON.stringify(this.#state) });
    this.#undos = [];
    this.#cost = 0;
    this.#hasCheckpoint = true;
  }
}

/** About the most that a 512 MB heap can import and then search, were they all in one list. */
const mostRestorableNodes = 1_250_000;

/** Format 1 had no limit on nodes, so its documents may be past the default. Any other limit holds. */
function allowMoreNodes(handle: Handle): Handle {
  const { limits } = handle;
  if (limits.nodes !== defaultLimits.nodes) return handle;
  return { ...handle, limits: { ...limits, nodes: mostRestorableNodes } };
}

/** Checks and splits a document, and adds its chunks to `bulk`. */
export async function prepareDocument(
  handle: Handle,
  document: ExportedDocument,
  bulk: BulkRows,
): Promise<ImportedDocument> {
  const { order, arrival, scope = noScope, source, version = document.history.length } = document;
  const input = {
    ...document,
    scope,
    tags: [...new Set(document.tags)],
    expiresAt: fromIso(document.expiresAt),
  };
  const { row, body } = await draftDocumentPaced(
    allowMoreNodes(handle),
    input,
    Date.parse(document.createdAt),
  );
  restoreIds(body, document);
  await pace();
  const { layout, put } = layOut(row.id, body, version);
  for (const chunk of put) bulk.chunks.push(chunk.row);
  Object.assign(row, {
    version,
    layout: encodeLayout(layout),
    // A piece of a string keeps all of it in memory, and the row outlives the body.
    excerpt: structuredClone(row.excerpt),
    updatedAt: Date.parse(document.updatedAt),
    deletedAt: fromIso(document.deletedAt),
    deleted: Number(document.deletedAt !== null),
    sourceSession: source?.sessionId ?? null,
    sourceMessage: source?.messageId ?? null,
    sourceQuote: source?.quote ?? null,
  } satisfies Partial<DocumentRow>);
  return { row, order, arrival };
}
