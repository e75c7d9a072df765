import type { Access } from "../api/access.ts";
import { AgentDocsError } from "../api/errors.ts";
import type { CommitEvent } from "../api/events.ts";
import type {
  Condition,
  Key,
  Query,
  Range,
  ReadResult,
  Storage,
  StoredRow,
  Write,
  Writes,
} from "../storage/contract.ts";
import type { Row, TableName } from "../storage/tables.ts";
import { requireMayEmit } from "./access.ts";
import { type EventSource, type LoggedEvent, toLoggedEvent } from "./event-log.ts";
import type { Instance } from "./instance.ts";
import { type Mark, markedAfter } from "./marks.ts";
import { readSubtreeIds } from "./subtree.ts";

export type { Condition } from "../storage/contract.ts";
export { thisCommit } from "../storage/table.ts";

/** What the work rested on has changed. The runtime runs it again. */
export class Stale extends Error {}

/** Past this many rows, resting on the whole workspace is cheaper than resting on each. */
export const mostRowConditions = 50;

/** Who reads or writes, and where. */
export interface Caller {
  readonly instance: Instance;
  readonly storage: Storage;
  readonly userId: string;
  readonly actor: string;
  readonly access: Access;
}

type QueryRows<Q extends Query> = Q extends { count: true }
  ? [{ count: number }]
  : Q extends { columns: readonly (infer Column)[] }
    ? Pick<Row<Q["table"]>, Column & keyof Row<Q["table"]>>[]
    : Row<Q["table"]>[];

export type Results<Queries extends readonly Query[]> = {
  -readonly [Index in keyof Queries]: QueryRows<Queries[Index]>;
};

/** Reports whatever a storage throws as `storage_failed`. */
export function storageFailure(cause: unknown): never {
  if (cause instanceof AgentDocsError) throw cause;
  const reason = cause instanceof Error ? cause.message || cause.name : String(cause);
  const message = `The storage failed: ${reason}. Check it, then call again.`;
  throw new AgentDocsError("storage_failed", message, {}, { cause });
}

/** One attempt at reading a user's data. Each read is one round trip, and gives a list of rows for each query. */
export class Snapshot {
  /** The user's sequence number at the last read. */
  seq: number | undefined;
  /** Whether a commit came between its reads. */
  hasSeenChange = false;
  readonly now: number = Date.now();
  readonly instance: Instance;
  readonly userId: string;
  readonly access: Access;
  protected readonly storage: Storage;
  /** The sequence number at the first read. */
  protected firstSeq: number | undefined;
  #gathering: { queries: Query[]; answer: Promise<ReadResult> } | undefined;
  readonly #subtrees = new Map<string, Promise<ReadonlySet<string>>>();

  constructor({ instance, storage, userId, access }: Caller) {
    this.instance = instance;
    this.storage = storage;
    this.userId = userId;
    this.access = access;
  }

  /**
   * Sees the data as it is now, whatever has changed since an earlier read, so a write must say what it rests on.
   * Reads that are asked for at the same moment share one call of the storage.
   */
  async read<const Queries extends readonly Query[]>(queries: Queries): Promise<Results<Queries>> {
    this.#gathering ??= { queries: [], answer: Promise.resolve().then(() => this.#send()) };
    const gathering = this.#gathering;
    const first = gathering.queries.length;
    for (const query of queries) gathering.queries.push(query);
    return (await gathering.answer).results.slice(first, first + queries.length) as Results<Queries>;
  }

  async #send(): Promise<ReadResult> {
    const queries = this.#gathering?.queries ?? [];
    this.#gathering = undefined;
    const result = await this.storage.read(this.userId, queries).catch(storageFailure);
    this.hasSeenChange ||= result.seq !== (this.seq ?? result.seq);
    this.seq = result.seq;
    this.firstSeq = Math.min(this.firstSeq ?? result.seq, result.seq);
    return result;
  }

  /** The ids of `root` and the documents under it, deleted ones too. With no root there is no limit, and no set. */
  async subtree(root: string | null = this.access.under): Promise<ReadonlySet<string> | undefined> {
    if (root === null) return undefined;
    const ids = this.#subtrees.get(root) ?? readSubtreeIds(this, root);
    this.#subtrees.set(root, ids);
    this.restsOnNo("move");
    return ids;
  }

  /** A transaction commits only if the condition still holds. A snapshot commits nothing, and so ignores it. */
  restsOn(_condition: Condition): void {}

  /** A transaction commits only if nothing has left these marks since its first read. */
  restsOnNo(..._marks: readonly Mark[]): void {}

  /** A transaction commits only if the range, which runs by sequence number, has gained no row since its first read. */
  restsOnNoNewRow(_range: Omit<Range, "from">): void {}

  /** A transaction commits only if the row is there, with these values. */
  restsOnRow(table: TableName, key: Key, where?: Record<string, string | number>): void {
    this.restsOn({ range: { table, prefix: key, where }, exists: true });
  }

  /** A transaction commits only if nothing else has been committed since its first read. */
  restsOnWorkspace(): void {}
}

/** A snapshot that gathers writes for one commit. Its reads do not see those writes. */
export class Transaction extends Snapshot {
  kind: Writes["kind"] = "content";
  readonly operations: Write[] = [];
  readonly events: LoggedEvent[] = [];
  readonly #actor: string;
  readonly #conditions: Condition[] = [];
  #restsOnAll = false;
  readonly #marks = new Set<Mark>();
  readonly #watchedRanges: Range[] = [];
  /** The conditions that no read has shown to hold. */
  readonly #assumptions: Condition[] = [];
  readonly #afterCommit: ((seq: number) => void)[] = [];

  constructor(caller: Caller) {
    super(caller);
    this.#actor = caller.actor;
  }

  override restsOn(condition: Condition): void {
    this.#conditions.push(condition);
  }

  override restsOnNo(...marks: readonly Mark[]): void {
    for (const mark of marks) this.#marks.add(mark);
  }

  override restsOnNoNewRow(range: Omit<Range, "from">): void {
    this.#watchedRanges.push(range);
  }

  override restsOnWorkspace(): void {
    this.#restsOnAll = true;
  }

  /** Like `restsOn`, for what comes from a cache: it is also checked if the work fails or writes nothing. */
  assumes(condition: Condition): void {
    this.#assumptions.push(condition);
    this.restsOn(condition);
  }

  /** Throws `Stale` if an assumption was wrong. */
  async checkAssumptions(): Promise<void> {
    const assumptions = this.#assumptions;
    if (assumptions.length === 0) return;
    const found: unknown[][] = await this.read(assumptions.map(({ range }) => ({ ...range, limit: 1 })));
    if (assumptions.some(({ exists }, index) => exists !== Boolean(found[index]?.length))) throw new Stale();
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

  /** Records what the commit does. Every change to content has an event, so the role is checked here too. */
  emit(event: CommitEvent, source: EventSource = {}): void {
    const logged = toLoggedEvent(event, source, {
      actor: this.#actor,
      at: this.now,
      ordinal: this.events.length,
    });
    requireMayEmit(this, event, logged.row.scope);
    this.events.push(logged);
  }

  /** Calls `callback` with the commit's sequence number, if there is a commit. */
  afterCommit(callback: (seq: number) => void): void {
    this.#afterCommit.push(callback);
  }

  /** Drops the writes and events gathered so far. What they rested on still counts. */
  discard(): void {
    this.operations.length = 0;
    this.events.length = 0;
    this.#afterCommit.length = 0;
  }

  /** Gives the commit's sequence number. Throws `Stale` if what the work rested on has changed. */
  async commit(): Promise<number> {
    // Derived rows hold traces of text, which must not come back after an erasure.
    if (this.kind === "derived") this.restsOnNo("erasure");
    const { firstSeq } = this;
    const gained =
      firstSeq === undefined
        ? []
        : [
            ...Array.from(this.#marks, (mark) => markedAfter(mark, firstSeq)),
            ...this.#watchedRanges.map((range) => ({ ...range, from: firstSeq + 1 })),
          ];
    const conditions = this.#conditions.concat(gained.map((range) => ({ range, exists: false })));
    const rows = this.events.map(({ row }) => row);
    const operations =
      rows.length > 0
        ? [...this.operations, { op: "put", table: "activity", rows } as const]
        : this.operations;
    const writes = { operations, kind: this.kind, conditions };
    const expectedSeq = this.#restsOnAll ? (firstSeq ?? null) : null;
    const seq = await this.storage.commit(this.userId, expectedSeq, writes).catch(storageFailure);
    if (seq === "stale") throw new Stale();
    for (const callback of this.#afterCommit) callback(seq);
    return seq;
  }
}
