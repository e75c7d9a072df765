import { conformanceTests } from "@agent-docs/core/testing";
import { type PostgresClient, postgresStorage } from "@agent-docs/storage-postgres";
import { PGlite } from "@electric-sql/pglite";
import { afterAll, beforeAll, describe, it } from "vitest";
import { Scratch } from "../../../test/support/databases.ts";
import { postgresUrl } from "../../../test/support/services.ts";

const serverUrl = postgresUrl();
const scratch = new Scratch();
afterAll(() => scratch.close());

function conform(makeClient) {
  let client: PostgresClient;
  beforeAll(async () => {
    client = await makeClient();
  });
  for (const { name, run } of conformanceTests(() => postgresStorage(client))) it(name, run);
}

describe("postgresStorage on PGlite", () =>
  conform(async () => {
    const database = await PGlite.create();
    scratch.defer(() => database.close());
    return database;
  }));

describe.skipIf(!serverUrl)("postgresStorage on a server", () =>
  conform(async () => scratch.pool(await scratch.schema(serverUrl))),
);
