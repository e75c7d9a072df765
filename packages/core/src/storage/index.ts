// `@agent-docs/core/adapter`: what the author of a storage needs.
// tables.ts describes the tables as data, and contract.ts the reads and commits on them. A storage maps both onto
// its engine: in-memory.ts and IndexedDB handle rows in JavaScript (rows.ts), and the others in SQL (sql/).
// migration.ts works out the way from the released format's tables to today's.
export { AgentDocsError } from "../api/errors.ts";
export { pace } from "../common/pace.ts";
export { caseVariants } from "./contains.ts";
export type {
  Condition,
  Key,
  Lookup,
  Query,
  Range,
  ReadResult,
  Storage,
  StoredRow,
  Value,
  Write,
  Writes,
} from "./contract.ts";
export { blankRow, type Migration, planMigration } from "./migration.ts";
export { checkOptions } from "./options.ts";
export { rowFilter, stampRow } from "./rows.ts";
export { type ColumnType, type Table, thisCommit } from "./table.ts";
export { storageFormat, type TableName, tables } from "./tables.ts";
