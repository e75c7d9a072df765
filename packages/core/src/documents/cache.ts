import { perInstance } from "../kernel/instance.ts";
import type { Transaction } from "../kernel/transaction.ts";
import type { Row } from "../storage/tables.ts";
import type { LoadedBody } from "./body/layout.ts";

/** A live document's row, and as much of its body as has been read. */
export interface LoadedDocument {
  row: Row<"documents">;
  loaded: LoadedBody;
}

const keptMs = 10_000;
const mostDocuments = 1000;
const mostBytes = 32 * 1024 * 1024;

/** Oldest first. */
class DocumentCache {
  readonly #entries = new Map<string, LoadedDocument & { until: number }>();
  #bytes = 0;

  take(key: string): LoadedDocument | undefined {
    const entry = this.#entries.get(key);
    if (!entry) return undefined;
    this.#entries.delete(key);
    this.#bytes -= entry.row.size;
    return entry.until > Date.now() ? entry : undefined;
  }

  put(key: string, { row, loaded }: LoadedDocument): void {
    const now = Date.now();
    this.take(key);
    this.#entries.set(key, { row, loaded, until: now + keptMs });
    this.#bytes += row.size;
    for (const [oldest, { until }] of this.#entries) {
      if (until > now && this.#entries.size <= mostDocuments && this.#bytes <= mostBytes) break;
      this.take(oldest);
    }
  }
}

const caches = perInstance(() => new DocumentCache());
const cacheKey = ({ userId }: Transaction, id: string): string => `${userId}\0${id}`;

/**
 * The document as this process last wrote or opened it, so that the next write of a burst needs no read. The commit
 * still checks the row, so one that has gone out of date costs a retry and never a wrong result.
 */
export function takeCachedDocument(transaction: Transaction, id: string): LoadedDocument | undefined {
  return caches(transaction.instance).take(cacheKey(transaction, id));
}

/**
 * Caches the document as the commit leaves it, given that commit's sequence number. `ownWrites` is how many of the
 * transaction's writes to the documents table it accounts for: with any other, it may be wrong, and is not kept.
 */
export function cacheAfterCommit(
  transaction: Transaction,
  ownWrites: number,
  get: (seq: number) => LoadedDocument,
): void {
  transaction.afterCommit((seq) => {
    if (transaction.operations.filter(({ table }) => table === "documents").length !== ownWrites) return;
    const document = get(seq);
    // The top of a handle's subtree is shown without its parent.
    if (document.row.id === transaction.access.under) return;
    caches(transaction.instance).put(cacheKey(transaction, document.row.id), document);
  });
}
