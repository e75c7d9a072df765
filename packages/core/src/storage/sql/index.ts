// `@agent-docs/core/sql`: what the SQLite and Postgres storages share.
export { inCurrentFormat, type Migrator } from "./current-format.ts";
export {
  columnList,
  formatsTable,
  named,
  type SqlColumn,
  type SqlTable,
  type SqlType,
  sqlTables,
  textsView,
  usersTable,
} from "./names.ts";
export { Poller } from "./poller.ts";
export {
  createFormatsTable,
  migrationStatements,
  newerFormat,
  type SchemaDialect,
  selectFormat,
} from "./schema.ts";
export {
  isPaged,
  onConflictReplace,
  type Placeholder,
  type RowTest,
  rangeValues,
  resultColumns,
  rowMaker,
  rowTests,
  type SelectDialect,
  select,
  sortOrder,
  startsWith,
} from "./statements.ts";
