import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { conformanceTests } from "@agent-docs/core/testing";
import { postgresStorage } from "@agent-docs/storage-postgres";
import type { Pool } from "pg";
import { afterAll, beforeAll, describe, it, vi } from "vitest";
import { Scratch } from "../support/databases.ts";
import { postgresUrl } from "../support/services.ts";

const pgbouncer = ["/usr/sbin/pgbouncer", "/usr/bin/pgbouncer", "/usr/local/bin/pgbouncer"].find(existsSync);
if (!pgbouncer) console.warn("Skipping some tests: pgbouncer is not installed.");

const scratch = new Scratch();
afterAll(() => scratch.close());

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

describe.skipIf(!pgbouncer || !postgresUrl())(
  "behind pgbouncer, which wipes the session after each transaction",
  () => {
    let pool: Pool;
    beforeAll(async () => {
      const url = new URL((await scratch.cluster()).url);
      const [config, port] = [scratch.path("pgbouncer.ini"), await freePort()];
      const lines = [
        "[databases]",
        `postgres = host=127.0.0.1 port=${url.port} user=postgres`,
        "[pgbouncer]",
        "listen_addr = 127.0.0.1",
        `listen_port = ${port}`,
        "unix_socket_dir =",
        "auth_type = any",
        "pool_mode = transaction",
        "default_pool_size = 2",
        "server_round_robin = 1",
        "server_reset_query_always = 1",
      ];
      writeFileSync(config, lines.join("\n"));
      const user = process.getuid() === 0 ? ["--user", "postgres"] : [];
      const pooler = spawn(pgbouncer, [...user, config], { stdio: "ignore" });
      scratch.defer(() => pooler.kill());
      url.port = port;
      pool = scratch.pool(url.href);
      await vi.waitFor(() => pool.query("select 1"), 10_000);
    });
    for (const { name, run } of conformanceTests(() => postgresStorage(pool))) it(name, run);
  },
);
