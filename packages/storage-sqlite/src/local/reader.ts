import {
  type Condition,
  caseVariants,
  type Query,
  type ReadResult,
  type StoredRow,
  type Value,
} from "@agent-docs/core/adapter";
import {
  columnList,
  isPaged,
  rangeValues,
  resultColumns,
  rowMaker,
  type SelectDialect,
  select,
  usersTable,
} from "@agent-docs/core/sql";
import { prepareRead, prepareWrite, type SqliteHandle, type Statement } from "./handle.ts";

interface Plan {
  statement: Statement;
  toRow: (values: readonly Value[]) => StoredRow;
}

const dialect: SelectDialect = {
  user: "?",
  placeholder: () => "?",
  project: columnList,
  matches: (column) => `(${column} glob ? or ${column} glob nullif(?, ''))`,
  indexGuards: [],
  source: (table, index) => (index ? `${table} indexed by ${index}` : table),
};

function anyOf(variants: readonly string[]): string {
  const characters = variants.join("");
  return variants.length > 1 || /[*?[]/.test(characters) ? `[${characters}]` : characters;
}

/**
 * GLOB rather than LIKE, which knows the letter cases of ASCII only. GLOB skips ahead quickly only to a
 * literal, so the first letter's other case gets a second pattern, which is empty if there is none.
 */
function globPatterns(text: string): string[] {
  const [first = [], ...rest] = caseVariants(text);
  const startingWith = (variants: string[]): string => `*${[variants, ...rest].map(anyOf).join("")}*`;
  return [startingWith(first.slice(0, 1)), first.length > 1 ? startingWith(first.slice(1)) : ""];
}

/** Equal for two queries if they differ only in their values. */
function shapeOf(query: Query): string {
  const source = `${query.table} ${query.index} ${query.columns?.join()}`;
  if ("keys" in query) return `${source} ${query.keys[0]?.length}`;
  const { prefix, from, to, where, contains, reverse, count } = query;
  const flags = `${from === undefined} ${to === undefined} ${isPaged(query)} ${reverse} ${count}`;
  return `${source} ${prefix.length} ${where && Object.keys(where)} ${contains?.column} ${flags}`;
}

/** The reads of one connection, each compiled once. */
export class Reader {
  readonly #handle: SqliteHandle;
  readonly #plans = new Map<string, Plan>();
  readonly #begin: Statement;
  readonly #end: Statement;
  readonly #seq: Statement;
  readonly #seqs: Statement;

  constructor(handle: SqliteHandle) {
    this.#handle = handle;
    // A savepoint opens a transaction, and also works inside one that the host has open.
    this.#begin = prepareWrite(handle, "savepoint agent_docs");
    this.#end = prepareWrite(handle, "release agent_docs");
    this.#seq = prepareRead(handle, `select seq from ${usersTable} where user_id = ?`);
    this.#seqs = prepareRead(
      handle,
      `select user_id, seq from ${usersTable} where user_id in (select value from json_each(?))`,
    );
  }

  read(userId: string, queries: readonly Query[]): ReadResult {
    this.#begin.run();
    try {
      const seq = Number(this.#seq.get(userId)?.[0] ?? 0);
      return { seq, results: queries.map((query) => this.#rows(userId, query)) };
    } finally {
      this.#end.run();
    }
  }

  holds(userId: string, { range, exists }: Condition): boolean {
    const { statement } = this.#plan({ ...range, columns: [] });
    return (statement.get(userId, ...rangeValues(range, globPatterns)) !== undefined) === exists;
  }

  seqs(userIds: string[]): [string, number][] {
    return this.#seqs.all(JSON.stringify(userIds)) as [string, number][];
  }

  #rows(userId: string, query: Query): StoredRow[] {
    const { statement, toRow } = this.#plan(query);
    const rows: StoredRow[] = [];
    for (const values of "keys" in query ? query.keys : [rangeValues(query, globPatterns)]) {
      for (const row of statement.all(userId, ...values)) rows.push(toRow(row as Value[]));
    }
    return rows;
  }

  #plan(query: Query): Plan {
    const shape = shapeOf(query);
    let plan = this.#plans.get(shape);
    if (!plan) {
      const statement = prepareRead(this.#handle, select(query, dialect));
      plan = { statement, toRow: rowMaker(resultColumns(query)) };
      this.#plans.set(shape, plan);
    }
    return plan;
  }
}
