import {
  type Condition,
  type Query,
  type ReadResult,
  type StoredRow,
  storageFormat,
  type Value,
} from "@agent-docs/core/adapter";
import { isPaged, newerFormat, rangeValues, resultColumns, rowMaker, select } from "@agent-docs/core/sql";
import { globPatterns, selectDialect, selectSeqs, selectState } from "../dialect.ts";
import {
  prepareRead,
  prepareWrite,
  type ReadStatement,
  type SqliteHandle,
  type WriteStatement,
} from "./handle.ts";

interface Plan {
  statement: ReadStatement;
  toRow: (values: readonly Value[]) => StoredRow;
}

/** Equal for two queries if they differ only in their values. */
function queryShape(query: Query): string {
  const source = `${query.table} ${query.index} ${query.columns?.join()}`;
  if ("keys" in query) return `${source} ${query.keys[0]?.length} ${query.limit}`;
  const { prefix, from, to, where, contains, reverse, count } = query;
  const flags = `${from === undefined} ${to === undefined} ${isPaged(query)} ${reverse} ${count}`;
  return `${source} ${prefix.length} ${where && Object.keys(where)} ${contains?.column} ${flags}`;
}

/** The reads of one connection, each compiled once. */
export class Reader {
  readonly #handle: SqliteHandle;
  readonly #plans = new Map<string, Plan>();
  readonly #begin: WriteStatement;
  readonly #end: WriteStatement;
  readonly #state: ReadStatement;
  readonly #seqs: ReadStatement;

  constructor(handle: SqliteHandle) {
    this.#handle = handle;
    // A savepoint opens a transaction, and also works inside one that the host has open.
    this.#begin = prepareWrite(handle, "savepoint agent_docs");
    this.#end = prepareWrite(handle, "release agent_docs");
    this.#state = prepareRead(handle, selectState);
    this.#seqs = prepareRead(handle, selectSeqs);
  }

  read(userId: string, queries: readonly Query[]): ReadResult {
    this.#begin.run();
    try {
      return { seq: this.seq(userId), results: queries.map((query) => this.#rows(userId, query)) };
    } finally {
      this.#end.run();
    }
  }

  /** Throws if a newer release has migrated the database since this connection opened it. */
  seq(userId: string): number {
    const [format, seq] = this.#state(userId)[0] as [number, number];
    if (format > storageFormat) throw newerFormat(format);
    return seq;
  }

  seqs(userIds: string[]): [string, number][] {
    return this.#seqs(JSON.stringify(userIds)) as [string, number][];
  }

  holds(userId: string, { range, exists }: Condition): boolean {
    return this.#rows(userId, { ...range, columns: [], limit: 1 }).length > 0 === exists;
  }

  #rows(userId: string, query: Query): StoredRow[] {
    const { statement, toRow } = this.#plan(query);
    const rows: StoredRow[] = [];
    for (const values of "keys" in query ? query.keys : [rangeValues(query, globPatterns)]) {
      for (const row of statement(userId, ...values)) rows.push(toRow(row as Value[]));
    }
    return rows;
  }

  #plan(query: Query): Plan {
    const shape = queryShape(query);
    let plan = this.#plans.get(shape);
    if (!plan) {
      const statement = prepareRead(this.#handle, select(query, selectDialect));
      plan = { statement, toRow: rowMaker(resultColumns(query)) };
      this.#plans.set(shape, plan);
    }
    return plan;
  }
}
