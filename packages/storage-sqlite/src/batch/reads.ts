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

/** A row passes the range's `contains` if it has each of `pieces`, which by default is the whole text. */
export function rangeStatement(
  userId: string,
  range: Range,
  pieces = [range.contains?.text ?? ""],
): Statement {
  const matches = (column: string): string => pieces.map(() => selectDialect.matches(column)).join(" and ");
  return {
    sql: select(range, { ...selectDialect, matches }),
    values: [userId, ...rangeValues(range, () => pieces.flatMap(globPatterns))],
  };
}

/** Each piece takes two of a statement's values. */
const mostPieces = 20;

/** The text, or the start of a long one, in pieces whose patterns are short enough. */
function cutIntoPieces(text: string): string[] {
  const pieces: string[] = [];
  let piece = "";
  for (const character of text) {
    if (globPatterns(piece + character).every((pattern) => utf8Length(pattern) <= maxPatternBytes))
      piece += character;
    else if (pieces.push(piece) === mostPieces) return pieces;
    else piece = character;
  }
  return [...pieces, piece];
}

/** If a `contains` is too long for a pattern, the database finds the rows with its pieces, and the rest is done here. */
function planRange(userId: string, range: Range): ReadPlan {
  const { contains, where, count, offset = 0, limit = Number.POSITIVE_INFINITY } = range;
  const pieces = cutIntoPieces(contains?.text ?? "");
  if (!contains || pieces.length === 1)
    return { statements: [rangeStatement(userId, range)], answer: rowReader(range) };
  const wanted = count ? [] : resultColumns(range).map(({ field }) => field);
  const candidates: Range = {
    ...range,
    columns: [...new Set([...wanted, ...Object.keys(where ?? {}), contains.column])],
    count: false,
    offset: undefined,
    limit: undefined,
  };
  return {
    statements: [rangeStatement(userId, candidates, pieces)],
    answer(rows) {
      const found = rowReader(candidates)(rows).filter(rowFilter(range) ?? Boolean);
      return count ? [{ count: found.length }] : found.slice(offset, offset + limit);
    },
  };
}

export const planRead = (userId: string, query: Query): ReadPlan =>
  "keys" in query ? planLookup(userId, query) : planRange(userId, query);
