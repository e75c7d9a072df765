// `@agent-docs/storage-sqlite/d1`
import { AgentDocsError, type Storage } from "@agent-docs/core/adapter";
import { type BatchDriver, cloudflareRowBytes } from "./batch/driver.ts";
import { type PollingOptions, sharedBatchStorage } from "./batch/storage.ts";

export type { PollingOptions };

/** The part of a `D1Database` that the storage uses. */
export interface D1Binding<Prepared = unknown> {
  prepare(sql: string): { bind(...values: unknown[]): Prepared };
  batch(statements: Prepared[]): Promise<{ results: unknown[] }[]>;
}

/** A storage in a Cloudflare D1 database. It migrates on first use. */
export function d1Storage<Prepared>(binding: D1Binding<Prepared>, options: PollingOptions = {}): Storage {
  if (typeof binding?.prepare !== "function" || typeof binding.batch !== "function") {
    throw new AgentDocsError(
      "invalid_input",
      "d1Storage needs a D1 binding, as in d1Storage(env.DB). Check its name under d1_databases in the Wrangler configuration.",
    );
  }
  const driver: BatchDriver = {
    maxRowBytes: cloudflareRowBytes,
    async run(statements) {
      const answers = await binding.batch(
        statements.map(({ sql, values }) => binding.prepare(sql).bind(...values)),
      );
      return answers.map(({ results }) => results.map((row) => Object.values(row as object)));
    },
  };
  return sharedBatchStorage(driver, options, "d1Storage");
}
