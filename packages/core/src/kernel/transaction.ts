import type { Access } from "../api/access.ts";
import { AgentDocsError } from "../api/errors.ts";
import type { CommitEvent } from "../api/events.ts";
import type { Edited, Opening } from "../documents/body/last-edited.ts";
import type { Key, Lookup, Query, Range, Storage, StoredRow, Write, Writes } from "../storage/contract.ts";
import type { Row, TableName } from "../storage/tables.ts";
import { fullAccess } from "./access.ts";

/** The user's data moved between two reads, or before the commit. The work runs again. */
export class Stale extends Error {}

type RowsOf<Q extends Query> = Q extends { count: true }
  ? [{ count: number }]
  : Q extends { columns: readonly (infer Column)[] }
    ? Pick<Row<Q["table"]>, Column & keyof Row<Q["table"]>>[]
    : Row<Q["table"]>[];

/** In a stamped column, it is stored as the commit's sequence number. */
export const thisCommit = -1;

/** What a commit rests on: whether the range has a row. */
export interface Condition {
  range: Range & { where?: Record<string, string | number> };
  exists: boolean;
}

/** Who made an event, and the scope that it concerns. By default: the handle's actor, not an agent, and no scope. */
export interface EventSource {
  actor?: string;
  agent?: boolean;
  scope?: string;
}

type ReadOpening = (snapshot: Snapshot, id: string) => Promise<Opening>;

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
  hasRead = false;
  readonly now: number = Date.now();
  readonly userId: string;
  protected readonly storage: Storage;

  readonly access: Access;

  constructor(storage: Storage, userId: string, access: Access = fullAccess) {
    this.access = access;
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
    this.hasRead = true;
    return results as never;
  }

  /** One round trip that sees the data as it is now, and goes on whatever has changed since an earlier read. */
  async readLatest<const Queries extends readonly (Lookup | Range)[]>(
    queries: Queries,
  ): Promise<{ -readonly [Index in keyof Queries]: RowsOf<Queries[Index]> }> {
    return this.read(queries);
  }

  /** In a transaction: the commit is stale unless the condition holds. */
  restsOn(_condition: Condition): void {}

  /** In a transaction: the commit is stale unless the row is there, with these values. */
  restsOnRow(table: TableName, key: Key, where?: Record<string, string | number>): void {
    this.restsOn({ range: { table, prefix: key, where }, exists: true });
  }

  /** The ids of the documents in the subtree of `root`, deleted ones too. With no root, every document may be seen. */
  async subtree(root: string | null = this.access.under): Promise<ReadonlySet<string> | undefined> {
    if (root === null) return undefined;
    const ids = new Set<string>();
    for (let level = [root]; level.length > 0; ) {
      for (const id of level) ids.add(id);
      const keys = level.map((id) => [id]);
      level = (await this.rows({ table: "documents", index: "children", keys, columns: ["id"] })).map(
        (row) => row.id,
      );
    }
    return ids;
  }

  async rows<const Q extends Query>(query: Q): Promise<RowsOf<Q>> {
    return (await this.read([query]))[0];
  }

  async row<Name extends TableName>(table: Name, key: Key): Promise<Row<Name> | undefined> {
    const rows: unknown[] = await this.rows({ table, keys: [key] });
    return rows[0] as Row<Name> | undefined;
  }

  /** A transaction may have the document already. */
  opening(id: string, read: ReadOpening): Promise<Opening> | Opening {
    return read(this, id);
  }
}

/** A snapshot that gathers writes for one commit. Its reads do not see those writes. */
export class Transaction extends Snapshot {
  kind: Writes["kind"] = "content";
  readonly operations: Write[] = [];
  readonly events: CommitEvent[] = [];
  readonly #last: Edited | undefined;
  /** A document as the operations from `first` to before `end` leave it. */
  #left: { first: number; end: number; get: () => Opening } | undefined;

  constructor(storage: Storage, userId: string, last?: Edited, access?: Access) {
    super(storage, userId, access);
    this.#last = last;
  }

  /** Takes the user's last edited document on trust: the commit, or any read, shows whether it was current. */
  override async opening(id: string, read: ReadOpening): Promise<Opening> {
    const last = this.#last?.row.id === id ? this.#last : undefined;
    if (last) this.seq ??= last.seq;
    const opening = last && last.seq === this.seq ? last : await read(this, id);
    this.#left = { first: 0, end: 0, get: () => opening };
    return opening;
  }

  /** Says what the operations from `first` on make of a document. `get` runs only after the commit. */
  leaves(first: number, get: () => Opening): void {
    this.#left = { first, end: this.operations.length, get };
  }

  /** After the commit: the document that it opened or changed, unless another of its operations may have touched it. */
  edited(): Edited | undefined {
    const last = this.#last;
    const left =
      this.#left ?? (last && last.seq === this.seq ? { first: 0, end: 0, get: () => last } : undefined);
    if (!left) return undefined;
    const others = this.operations.toSpliced(left.first, left.end - left.first);
    if (others.some(({ table }) => table === "documents" || table === "chunks")) return undefined;
    return { ...left.get(), seq: this.nextSeq };
  }

  /** Throws `Stale` if the work rested on a document that was out of date. */
  async confirm(): Promise<void> {
    if (this.seq !== undefined && !this.hasRead) await this.read([]);
  }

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

  emit(event: CommitEvent, _source: EventSource = {}): void {
    this.events.push(event);
  }

  /** Drops the writes and events gathered so far. */
  discard(): void {
    this.operations.length = 0;
    this.events.length = 0;
    this.#left = undefined;
  }

  /** Resolves to false if another writer came first. */
  async commit(): Promise<boolean> {
    const stamp = (row: StoredRow): StoredRow => {
      const stamped = Object.keys(row).filter((name) => /^seq$|Seq$/.test(name) && row[name] === thisCommit);
      return { ...row, ...Object.fromEntries(stamped.map((name) => [name, this.nextSeq])) };
    };
    const operations = this.operations.map((write): Write => {
      if (write.op === "delete") return write;
      return write.op === "put"
        ? { ...write, rows: write.rows.map(stamp) }
        : { ...write, set: stamp(write.set) };
    });
    const writes = { operations, kind: this.kind };
    return (
      (await this.storage.commit(this.userId, this.nextSeq - 1, writes).catch(storageFailure)) !== "stale"
    );
  }
}
