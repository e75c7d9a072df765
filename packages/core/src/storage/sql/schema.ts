import { AgentDocsError } from "../../api/errors.ts";
import { storageFormat } from "../tables.ts";
import { columnList, formatsTable, type SqlTable, type SqlType, sqlTables, usersTable } from "./names.ts";

export interface SchemaDialect {
  types: Record<SqlType, string>;
  /** What follows a table's closing bracket. */
  tableOptions(clustered: boolean): string;
  /** Conditions, true of every row, that each index is to carry. */
  indexGuards: readonly string[];
  /** An aggregate that joins the `text` of rows that come in `position` order. */
  joinText: string;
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

function createTable(table: SqlTable, { types, tableOptions, indexGuards }: SchemaDialect): string[] {
  const lines = [
    `user_id ${types.text} not null`,
    ...[...table.columns.values()].map(
      ({ name, type, nullable }) => `${name} ${types[type]}${nullable ? "" : " not null"}`,
    ),
    `primary key (user_id, ${columnList(table.key)})`,
  ];
  return [
    `create table ${table.name} (\n  ${lines.join(",\n  ")}\n)${tableOptions(table.clustered)}`,
    ...[...table.indexes.values()].map(({ name, order, conditions }) => {
      const where = [...conditions, ...indexGuards].join(" and ");
      return `create index ${name} on ${table.name} (user_id, ${columnList(order)})${where && ` where ${where}`}`;
    }),
  ];
}

/** The statements that make the tables, their indexes and the view of whole documents. */
export function createSchema(dialect: SchemaDialect): string[] {
  const { types, tableOptions, joinText } = dialect;
  return [
    `create table ${usersTable} (user_id ${types.text} primary key, seq ${types.integer} not null)${tableOptions(true)}`,
    ...[...sqlTables.values()].flatMap((table) => createTable(table, dialect)),
    `create view agent_docs_texts as
select d.user_id, d.id, d.type, d.title, d.version, d.updated_at, d.deleted, coalesce((
  select ${joinText} from (
    select c.text, c.position from agent_docs_chunks c
    where c.user_id = d.user_id and c.document_id = d.id order by c.position
  ) pieces
), '') as content
from agent_docs_documents d`,
  ];
}
