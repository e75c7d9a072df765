import { conformanceTests } from "@agent-docs/core/testing";
import { type PostgresClient, postgresStorage } from "@agent-docs/storage-postgres";
import { PGlite } from "@electric-sql/pglite";
import postgres from "postgres";
import { afterAll, beforeAll, describe, it } from "vitest";
import { Scratch } from "../../../test/support/databases.ts";
import { neonOver, postgresJs } from "../../../test/support/postgres-drivers.ts";
import { postgresUrl } from "../../../test/support/services.ts";

const serverUrl = postgresUrl();
const scratch = new Scratch();
afterAll(() => scratch.close());

function conform(makeClient, options?) {
  let client: PostgresClient;
  beforeAll(async () => {
    client = await makeClient();
  });
  for (const { name, run } of conformanceTests(() => postgresStorage(client, options))) it(name, run);
}

describe("postgresStorage on PGlite, in a schema of its own", () =>
  conform(
    async () => {
      const database = await PGlite.create();
      scratch.defer(() => database.close());
      return database;
    },
    { schema: "Agent_Docs" },
  ));

describe.skipIf(!serverUrl).each([
  ["pg", (url) => scratch.pool(url)],
  ["postgres.js", (url) => postgresJs(scratch, url, { transform: postgres.camel })],
  ["Neon's HTTP driver", (url) => neonOver(scratch.pool(url))],
])("postgresStorage on a server, through %s", (_, connect) =>
  conform(async () => connect(await scratch.schema(serverUrl))),
);
