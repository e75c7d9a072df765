import { AgentDocsError } from "../../api/errors.ts";
import { planMigration } from "../migration.ts";
import { storageFormat } from "../tables.ts";
import {
  columnList,
  describeTable,
  formatsTable,
  type SqlColumn,
  type SqlIndex,
  type SqlTable,
  type SqlType,
  sqlTableName,
  textsView,
  usersTable,
} from "./names.ts";

export interface SchemaDialect {
  types: Record<SqlType, string>;
  /** What follows a table's closing bracket. */
  tableOptions(clustered: boolean): string;
  /** Conditions, true of every row, that each index is to carry. */
  indexGuards: readonly string[];
  /** An aggregate that joins the `text` of rows that come in `position` order. */
  joinText: string;
  /** Makes a view, in place of any that has its name. */
  replaceView(name: string, select: string): string[];
}

export const createFormatsTable = `create table if not exists ${formatsTable} (format integer primary key)`;
export const selectFormat = `select coalesce(max(format), 0) from ${formatsTable}`;

/** The refusal of a database whose format is above `storageFormat`. */
export function newerFormat(format: number): AgentDocsError {
  return new AgentDocsError(
    "storage_failed",
    `This database is in storage format ${format}, from a newer release of Agent Docs; this release knows format ${storageFormat}. Nothing was changed. Upgrade the @agent-docs packages.`,
    { format, supported: storageFormat },
  );
}

const defineColumn = ({ name, type, nullable }: SqlColumn, { types }: SchemaDialect): string =>
  `${name} ${types[type]}${nullable ? "" : " not null"}`;

const blankValue = ({ type, nullable }: SqlColumn): string =>
  nullable ? "null" : type === "text" ? "''" : "0";

function createIndex(table: SqlTable, { name, order, conditions }: SqlIndex, dialect: SchemaDialect): string {
  const where = [...conditions, ...dialect.indexGuards].join(" and ");
  return `create index ${name} on ${table.name} (user_id, ${columnList(order)})${where && ` where ${where}`}`;
}

function createTable(table: SqlTable, dialect: SchemaDialect): string[] {
  const lines = [
    `user_id ${dialect.types.text} not null`,
    ...[...table.columns.values()].map((column) => defineColumn(column, dialect)),
    `primary key (user_id, ${columnList(table.key)})`,
  ];
  return [
    `create table ${table.name} (\n  ${lines.join(",\n  ")}\n)${dialect.tableOptions(table.clustered)}`,
    ...[...table.indexes.values()].map((index) => createIndex(table, index, dialect)),
  ];
}

/** A table that is kept from format 1 has only gained columns, and changed its indexes. */
function alterTable(before: SqlTable, after: SqlTable, dialect: SchemaDialect): string[] {
  const added = [...after.columns.values()].filter(({ field }) => !before.columns.has(field));
  const indexesOnlyIn = (one: SqlTable, other: SqlTable): SqlIndex[] => {
    const others = [...other.indexes.values()].map((index) => createIndex(other, index, dialect));
    return [...one.indexes.values()].filter((index) => !others.includes(createIndex(one, index, dialect)));
  };
  return [
    ...indexesOnlyIn(before, after).map(({ name }) => `drop index ${name}`),
    ...added.map(
      (column) =>
        `alter table ${after.name} add column ${defineColumn(column, dialect)} default ${blankValue(column)}`,
    ),
    ...indexesOnlyIn(after, before).map((index) => createIndex(after, index, dialect)),
  ];
}

/** The statements that bring the tables from `format` to `storageFormat`. Format 0 is an empty database. */
export function migrationStatements(format: number, dialect: SchemaDialect): string[] {
  const { types, tableOptions, joinText, replaceView } = dialect;
  const { dropped, created, kept } = planMigration(format);
  const joinedChunks = (document: string): string => `coalesce((
  select ${joinText} from (
    select c.text, c.position from agent_docs_chunks c
    where c.user_id = ${document}.user_id and c.document_id = ${document}.id order by c.position
  ) pieces
), '')`;
  return [
    ...dropped.map((name) => `drop table ${sqlTableName(name)}`),
    ...created.flatMap(([name, table]) => createTable(describeTable(name, table), dialect)),
    ...kept.flatMap(([name, before, after]) =>
      alterTable(describeTable(name, before), describeTable(name, after), dialect),
    ),
    format === 0
      ? `create table ${usersTable} (user_id ${types.text} primary key, seq ${types.integer} not null)${tableOptions(true)}`
      : `update agent_docs_documents set "text" = ${joinedChunks("agent_docs_documents")} where "type" = 'memory'`,
    ...replaceView(
      textsView,
      `select d.user_id, d.id, d.type, d.title, d.version, d.updated_at, d.deleted, ${joinedChunks("d")} as content, d.scope
from agent_docs_documents d`,
    ),
  ];
}
