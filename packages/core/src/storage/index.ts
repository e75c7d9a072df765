// `@agent-docs/core/adapter`: what the author of a storage needs.
export { AgentDocsError } from "../api/errors.ts";
export { caseVariants, containsPattern } from "./contains.ts";
export type {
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
export type { ColumnType, Table } from "./table.ts";
export { storageFormat, type TableName, tables } from "./tables.ts";
