import { conformanceTests } from "@agent-docs/core/testing";
import { type PostgresClient, postgresStorage } from "@agent-docs/storage-postgres";
import postgres from "postgres";
import { afterAll, beforeAll, describe, it } from "vitest";
import { Scratch } from "../../../test/support/databases.ts";
import { neonOver, postgresJs } from "../../../test/support/postgres-drivers.ts";
import { postgresUrl } from "../../../test/support/services.ts";

const serverUrl = postgresUrl();
const scratch = new Scratch();
afterAll(() => scratch.close());

// The run on PGlite is in postgres.test.ts, which has one started.
describe.skipIf(!serverUrl).each([
  ["pg", (url) => scratch.pool(url)],
  ["postgres.js", (url) => postgresJs(scratch, url, { transform: postgres.camel })],
  ["Neon's HTTP driver", (url) => neonOver(scratch.pool(url))],
])("postgresStorage on a server, through %s", (_, connect) => {
  let client: PostgresClient;
  beforeAll(async () => {
    client = connect(await scratch.schema(serverUrl));
  });
  for (const { name, run } of conformanceTests(() => postgresStorage(client))) it(name, run);
});
