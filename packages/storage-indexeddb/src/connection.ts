import { AgentDocsError, storageFormat } from "@agent-docs/core/adapter";
import { type IDBPDatabase, type IDBPTransaction, openDB } from "idb";
import { migrate } from "./migrate.ts";
import { sequences } from "./schema.ts";

export type Transaction<Mode extends IDBTransactionMode> = IDBPTransaction<unknown, string[], Mode>;

/** A request queued behind another tab's blocked upgrade gets no event, so only a timer can end the wait. */
const openTimeout = 10_000;

const isNamed = (error: unknown, name: string): boolean => (error as Error | null)?.name === name;

function abort(transaction: { abort(): void }): void {
  try {
    transaction.abort();
  } catch {
    // It has ended already.
  }
}

/** One database, opened on first use and again whenever the browser or another tab closes it. */
export class Connection {
  readonly #name: string;
  #opening: Promise<IDBPDatabase> | undefined;
  #database: IDBPDatabase | undefined;

  constructor(name: string) {
    this.#name = name;
  }

  /** Runs `work` in a transaction over the sequence numbers and `stores`. If it throws, nothing is written. */
  async transact<Mode extends "readonly" | "readwrite", Result>(
    stores: readonly string[],
    mode: Mode,
    durability: IDBTransactionDurability,
    work: (transaction: Transaction<Mode>) => Promise<Result>,
  ): Promise<Result> {
    const begin = (database: IDBPDatabase): Transaction<Mode> =>
      database.transaction([sequences, ...new Set(stores)], mode, { durability });
    let transaction: Transaction<Mode>;
    try {
      transaction = begin(this.#database ?? (await this.#open()));
    } catch (error) {
      if (!isNamed(error, "InvalidStateError")) throw error;
      this.#database = undefined;
      transaction = begin(await this.#open());
    }
    const aborted = transaction.done.then(
      () => false,
      () => true,
    );
    try {
      const result = await work(transaction);
      if (mode === "readwrite") await transaction.done;
      return result;
    } catch (error) {
      abort(transaction);
      await aborted;
      throw this.#explain(transaction.error ?? error);
    }
  }

  close(): void {
    this.#opening?.then(
      (database) => database.close(),
      () => {},
    );
    this.#database?.close();
    this.#database = undefined;
  }

  /** Callers share one request, which goes on after they have given up on it. */
  async #open(): Promise<IDBPDatabase> {
    this.#opening ??= this.#request().finally(() => {
      this.#opening = undefined;
    });
    let timer: ReturnType<typeof setTimeout> | undefined;
    const timeout = new Promise<never>((_, reject) => {
      const advice =
        "Another tab may be holding up an upgrade: close this site's other tabs, then call again.";
      timer = setTimeout(() => reject(this.#failure(`did not open in time. ${advice}`)), openTimeout);
    });
    return Promise.race([this.#opening, timeout]).finally(() => clearTimeout(timer));
  }

  async #request(): Promise<IDBPDatabase> {
    if (typeof indexedDB === "undefined") {
      throw this.#failure("needs IndexedDB, which is missing here. Use it in a page or a worker.");
    }
    const database = await this.#openAsItIs()
      .then((found) => found ?? this.#upgrade())
      .catch((error: unknown) => {
        throw this.#explain(error);
      });
    database.addEventListener("versionchange", () => database.close());
    this.#database = database;
    return database;
  }

  /** The database, if it needs no upgrade. Asking for one would disturb another app that has the same name. */
  async #openAsItIs(): Promise<IDBPDatabase | undefined> {
    let missing = false;
    const database = await openDB(this.#name, undefined, {
      upgrade(_database, _from, _to, transaction) {
        missing = true;
        transaction.done.catch(() => {});
        transaction.abort();
      },
    }).catch((error: unknown) => {
      if (!missing) throw error;
    });
    if (!database) return undefined;
    const own = database.objectStoreNames.contains(sequences);
    if (own && database.version === storageFormat) return database;
    database.close();
    if (own || database.version > storageFormat) return undefined;
    throw this.#failure("was not made by Agent Docs, and was left untouched. Choose another name.");
  }

  async #upgrade(): Promise<IDBPDatabase> {
    let failure: unknown;
    return openDB(this.#name, storageFormat, {
      upgrade(_database, format, _to, transaction) {
        Promise.all([migrate(transaction, format), transaction.done]).catch((error: unknown) => {
          failure = transaction.error ?? error;
          abort(transaction);
        });
      },
    }).catch((error: unknown) => {
      throw failure ?? error;
    });
  }

  #explain(error: unknown): unknown {
    if (isNamed(error, "VersionError")) {
      const advice = "Reload the page, or upgrade Agent Docs.";
      return this.#failure(
        `has a newer format than ${storageFormat}, and was left untouched. ${advice}`,
        error,
      );
    }
    if (isNamed(error, "QuotaExceededError")) {
      const advice = "Free some space, then call again.";
      return this.#failure(`is past the browser's storage quota, so nothing was written. ${advice}`, error);
    }
    return error;
  }

  #failure(what: string, cause?: unknown): AgentDocsError {
    return new AgentDocsError("storage_failed", `The database "${this.#name}" ${what}`, {}, { cause });
  }
}
