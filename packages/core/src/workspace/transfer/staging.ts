// An import is one commit, but may be larger than memory. So it stores bodies and history ahead of that commit, where
// nothing shows them until their documents have rows. A row in `staged` says which import they belong to.

import { AgentDocsError } from "../../api/errors.ts";
import { idTaken } from "../../documents/create.ts";
import { deleteBodies } from "../../documents/rows.ts";
import type { Handle } from "../../kernel/handle.ts";
import { randomId } from "../../kernel/ids.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { BulkRows } from "./imported-document.ts";

/** An import that has stored nothing for this long was cut off. */
const abandonedAfterMs = 24 * 60 * 60 * 1000;

export function putBulk(transaction: Transaction, bulk: BulkRows): void {
  transaction.put("chunks", bulk.chunks);
  transaction.put("versions", bulk.versions);
  transaction.put("checkpoints", bulk.checkpoints);
}

function overtaken(): AgentDocsError {
  return new AgentDocsError(
    "conflict",
    "Another import or an erasure took this one's documents. Import again.",
  );
}

export class Staging {
  readonly #handle: Handle;
  readonly #importId = randomId(12);
  /** How many versions each staged document has so far, by which a loss is noticed. */
  readonly #versionCounts = new Map<string, number>();

  constructor(handle: Handle) {
    this.#handle = handle;
  }

  async store(bulk: BulkRows): Promise<void> {
    const ids = [...new Set(bulk.versions.map(({ documentId }) => documentId))];
    const fresh = ids.filter((id) => !this.#versionCounts.has(id));
    for (const { documentId: id } of bulk.versions)
      this.#versionCounts.set(id, (this.#versionCounts.get(id) ?? 0) + 1);
    await this.#handle.write(async (transaction) => {
      transaction.restsOnWorkspace();
      const keys = ids.map((id) => [id]);
      const [[taken], staged] = await transaction.read([
        { table: "documents", keys, columns: ["id"] },
        { table: "staged", keys },
      ]);
      if (taken) throw idTaken(taken.id);
      if (staged.filter(({ importId }) => importId === this.#importId).length < ids.length - fresh.length)
        throw overtaken();
      deleteBodies(transaction, fresh);
      putBulk(transaction, bulk);
      transaction.put(
        "staged",
        ids.map((documentId) => ({ documentId, importId: this.#importId, at: transaction.now })),
      );
    });
  }

  /** In the import's commit: makes sure that all it stored is there, and takes away what others left under its ids. */
  async finish(transaction: Transaction, documents: ReadonlyMap<string, unknown>): Promise<void> {
    const [staged] = await transaction.read([{ table: "staged", prefix: [] }]);
    const own = staged
      .filter(({ importId }) => importId === this.#importId)
      .map(({ documentId }) => documentId);
    if (own.length < this.#versionCounts.size) throw overtaken();
    if (own.length > 0) {
      const [versions] = await transaction.read([
        { table: "versions", keys: own.map((id) => [id]), columns: ["version"] },
      ]);
      if (versions.length !== [...this.#versionCounts.values()].reduce((sum, count) => sum + count))
        throw overtaken();
    }
    transaction.delete(
      "staged",
      own.map((id) => [id]),
    );
    const left = staged.filter(
      ({ documentId, importId, at }) =>
        importId !== this.#importId && (documents.has(documentId) || at < transaction.now - abandonedAfterMs),
    );
    await this.#drop(
      transaction,
      left.map(({ documentId }) => documentId),
    );
  }

  /** Takes back what was stored, after a failure. */
  async abandon(): Promise<void> {
    if (this.#versionCounts.size === 0) return;
    await this.#handle.write(async (transaction) => {
      transaction.restsOnWorkspace();
      const [own] = await transaction.read([
        { table: "staged", prefix: [], where: { importId: this.#importId } },
      ]);
      await this.#drop(
        transaction,
        own.map(({ documentId }) => documentId),
      );
    });
  }

  /** An id that a document has taken since holds that document's rows, which stay. */
  async #drop(transaction: Transaction, ids: readonly string[]): Promise<void> {
    if (ids.length === 0) return;
    const keys = ids.map((id) => [id]);
    const [taken] = await transaction.read([{ table: "documents", keys, columns: ["id"] }]);
    const takenIds = new Set(taken.map(({ id }) => id));
    deleteBodies(
      transaction,
      ids.filter((id) => !takenIds.has(id)),
    );
    transaction.delete("staged", keys);
  }
}
