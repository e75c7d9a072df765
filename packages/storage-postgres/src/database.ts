import { AgentDocsError } from "@agent-docs/core/adapter";
import type { RunSql } from "./client.ts";

/** Where the tables are. */
export interface Database {
  run: RunSql;
  /** Whether `run` takes a text as its UTF-8 bytes too. */
  takesBytes: boolean;
  /** Quoted. Null for the first schema of the `search_path`. */
  schema: string | null;
}

/** A table's or function's name, in the storage's schema. */
export const qualify = ({ schema }: Database, name: string): string => (schema ? `${schema}.${name}` : name);

export function quoteSchema(schema: string | undefined): string | null {
  if (schema === undefined) return null;
  if (typeof schema === "string" && /^[\w-]{1,63}$/.test(schema)) return `"${schema}"`;
  throw new AgentDocsError(
    "invalid_input",
    'The schema must be up to 63 ASCII letters, digits, "_" or "-", as in { schema: "agent_docs" }.',
  );
}
