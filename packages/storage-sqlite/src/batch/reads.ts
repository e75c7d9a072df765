import {
  type Lookup,
  type Query,
  type Range,
  rowFilter,
  type StoredRow,
  type Value,
} from "@agent-docs/core/adapter";
import { rangeValues, resultColumns, rowMaker, type SqlType, select } from "@agent-docs/core/sql";
import { globPatterns, selectDialect } from "../dialect.ts";
import { type DriverRow, maxPatternBytes, type Statement, utf8Length } from "./driver.ts";
import { packKeys, selectKeys } from "./keys.ts";

/** The statements that answer one query, and the way from all their rows to its answer. */
export interface ReadPlan {
  statements: Statement[];
  answer(rows: DriverRow[]): StoredRow[];
}

const fromDriver: Record<SqlType, (value: unknown) => Value> = {
  text: String,
  integer: Number,
  bytes: (value) => new Uint8Array(value as ArrayBuffer),
};

function rowReader(query: Query): (rows: DriverRow[]) => StoredRow[] {
  const columns = resultColumns(query);
  const toRow = rowMaker(columns);
  return (rows) =>
    rows.map((row) =>
      toRow(columns.map(({ type }, at) => (row[at] === null ? null : fromDriver[type](row[at])))),
    );
}

function planLookup(userId: string, lookup: Lookup): ReadPlan {
  let taken = 0;
  const sql = select(
    { ...lookup, limit: undefined },
    {
      ...selectDialect,
      placeholder: () => `k${taken++}`,
      // A cross join keeps the keys as the outer loop, so each is one probe of the index.
      source: (table, index) =>
        `(${selectKeys(lookup.keys[0]?.length ?? 0)}) cross join ${selectDialect.source(table, index)}`,
    },
  );
  return {
    statements: packKeys(lookup.keys).map((keys) => ({ sql, values: [keys, userId] })),
    answer: rowReader(lookup),
  };
}

export const rangeStatement = (userId: string, range: Range): Statement => ({
  sql: select(range, selectDialect),
  values: [userId, ...rangeValues(range, globPatterns)],
});

/** The longest start of `text` whose patterns are short enough. */
function matchableStart(text: string): string {
  let start = "";
  for (const character of text) {
    if (globPatterns(start + character).some((pattern) => utf8Length(pattern) > maxPatternBytes)) break;
    start += character;
  }
  return start;
}

/** If a `contains` is too long for a pattern, the database finds the rows with its start, and the rest is done here. */
function planRange(userId: string, range: Range): ReadPlan {
  const { contains, where, count, offset = 0, limit = Number.POSITIVE_INFINITY } = range;
  const start = contains && matchableStart(contains.text);
  if (!contains || start === contains.text)
    return { statements: [rangeStatement(userId, range)], answer: rowReader(range) };
  const wanted = count ? [] : resultColumns(range).map(({ field }) => field);
  const candidates: Range = {
    ...range,
    contains: { column: contains.column, text: start ?? "" },
    columns: [...new Set([...wanted, ...Object.keys(where ?? {}), contains.column])],
    count: false,
    offset: undefined,
    limit: undefined,
  };
  return {
    statements: [rangeStatement(userId, candidates)],
    answer(rows) {
      const found = rowReader(candidates)(rows).filter(rowFilter(range) ?? Boolean);
      return count ? [{ count: found.length }] : found.slice(offset, offset + limit);
    },
  };
}

export const planRead = (userId: string, query: Query): ReadPlan =>
  "keys" in query ? planLookup(userId, query) : planRange(userId, query);
