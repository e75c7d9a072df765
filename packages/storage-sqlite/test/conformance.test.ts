import { DatabaseSync } from "node:sqlite";
import { conformanceTests } from "@agent-docs/core/testing";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import Database from "better-sqlite3";
import { afterAll, describe, it } from "vitest";
import { Scratch } from "../../../test/support/databases.ts";

const scratch = new Scratch();
afterAll(() => scratch.close());

function hosted(handle) {
  scratch.defer(() => handle.close());
  return handle;
}

// The handles read integers as BigInt, which the storage must not depend on.
describe.each([
  ["a path", (path) => path],
  ["a node:sqlite handle", (path) => hosted(new DatabaseSync(path, { readBigInts: true }))],
  ["a better-sqlite3 handle", (path) => hosted(new Database(path).defaultSafeIntegers())],
])("sqliteStorage on %s", (_, source) => {
  const path = scratch.path();
  for (const { name, run } of conformanceTests(() => sqliteStorage(source(path)))) it(name, run);
});
