import { AgentDocsError } from "../errors.ts";
import type { Key, Lookup, Query, Range, Storage, StoredRow, Write, Writes } from "../storage/contract.ts";
import type { Row, TableName } from "../storage/tables.ts";
import type { CommitEvent } from "./results.ts";

/** The user's data moved between two reads, or before the commit. The work runs again. */
export class Stale extends Error {}

type RowsOf<Q extends Query> = Q extends { count: true }
  ? [{ count: number }]
  : Q extends { columns: readonly (infer Column)[] }
    ? Pick<Row<Q["table"]>, Column & keyof Row<Q["table"]>>[]
    : Row<Q["table"]>[];

/** Reports whatever a storage throws as `storage_failed`. */
export function storageFailure(cause: unknown): never {
  if (cause instanceof AgentDocsError) throw cause;
  const reason = cause instanceof Error ? cause.message || cause.name : String(cause);
  throw new AgentDocsError(
    "storage_failed",
    `The storage failed: ${reason}. Check it, then call again.`,
    {},
    { cause },
  );
}

/** Reads of one user's data that all see the same state. */
export class Snapshot {
  /** The user's sequence number; known from the first read on. */
  seq: number | undefined;
  readonly now: number = Date.now();
  readonly userId: string;
  protected readonly storage: Storage;

  constructor(storage: Storage, userId: string) {
    this.storage = storage;
    this.userId = userId;
  }

  /** One round trip, with one list of rows for each query. */
  async read<const Queries extends readonly (Lookup | Range)[]>(
    queries: Queries,
  ): Promise<{ -readonly [Index in keyof Queries]: RowsOf<Queries[Index]> }> {
    const { seq, results } = await this.storage.read(this.userId, queries).catch(storageFailure);
    if (this.seq !== undefined && seq !== this.seq) throw new Stale();
    this.seq = seq;
    return results as never;
  }

  async rows<const Q extends Query>(query: Q): Promise<RowsOf<Q>> {
    return (await this.read([query]))[0];
  }

  async row<Name extends TableName>(table: Name, key: Key): Promise<Row<Name> | undefined> {
    const rows: unknown[] = await this.rows({ table, keys: [key] });
    return rows[0] as Row<Name> | undefined;
  }
}

/** A snapshot that gathers writes for one commit. Its reads do not see those writes. */
export class Transaction extends Snapshot {
  kind: Writes["kind"] = "content";
  readonly operations: Write[] = [];
  readonly events: CommitEvent[] = [];

  /** The sequence number that this commit will have. Read something first. */
  get nextSeq(): number {
    if (this.seq === undefined)
      throw new Error("A transaction must read before it needs its sequence number.");
    return this.seq + 1;
  }

  put<Name extends TableName>(table: Name, rows: readonly Row<Name>[]): void {
    if (rows.length > 0) this.operations.push({ op: "put", table, rows: rows as readonly StoredRow[] });
  }

  update<Name extends TableName>(table: Name, key: Key, set: Partial<Row<Name>>): void {
    this.operations.push({ op: "update", table, key, set: set as StoredRow });
  }

  /** Deletes the rows that start with any of `keys`. */
  delete(table: TableName, keys: readonly Key[]): void {
    if (keys.length > 0) this.operations.push({ op: "delete", table, keys });
  }

  emit(event: CommitEvent): void {
    this.events.push(event);
  }

  /** Drops the writes and events gathered so far. */
  discard(): void {
    this.operations.length = 0;
    this.events.length = 0;
  }

  /** Resolves to false if another writer came first. */
  async commit(): Promise<boolean> {
    const writes = { operations: this.operations, kind: this.kind };
    return (
      (await this.storage.commit(this.userId, this.nextSeq - 1, writes).catch(storageFailure)) === "committed"
    );
  }
}
