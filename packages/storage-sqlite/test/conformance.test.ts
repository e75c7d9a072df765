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

// The handles read integers as BigInt, which the storage must not depend on. That is all that tells a
// node:sqlite handle from a path here, so it gets the cases that read integers.
describe.each([
  ["a path", (path) => path, /./],
  [
    "a node:sqlite handle",
    (path) => hosted(new DatabaseSync(path, { readBigInts: true })),
    /every table|number|count|watch/,
  ],
  ["a better-sqlite3 handle", (path) => hosted(new Database(path).defaultSafeIntegers()), /./],
])("sqliteStorage on %s", (_, source, names) => {
  const path = scratch.path();
  for (const { name, run } of conformanceTests(() => sqliteStorage(source(path))))
    if (names.test(name)) it(name, run);
});
