import { spawn } from "node:child_process";
import { globSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { afterAll, describe } from "vitest";
import { Scratch } from "../support/databases.ts";
import { sourceFlag } from "../support/scripts.ts";
import { postgresUrl } from "../support/services.ts";
import { platformTests } from "./suite.ts";

const scratch = new Scratch();
afterAll(() => scratch.close());

// The `bun` package finds its binary in an install script, which is not run.
const [bun] = globSync(
  join(createRequire(import.meta.url).resolve("bun/package.json"), "../../@oven/bun-*/bin/bun*"),
);

/** Runs each job in an idle process, and starts another if there is none. */
function inProcesses(command, driver, database = scratch.path()) {
  const idle = [];
  const start = () => {
    const args = [sourceFlag, join(import.meta.dirname, "process.ts"), driver, database];
    const child = spawn(command, args, {
      stdio: ["pipe", "pipe", "inherit"],
      env: { ...process.env, DO_NOT_TRACK: "1" },
    });
    scratch.defer(() => child.kill());
    return { input: child.stdin, lines: createInterface({ input: child.stdout })[Symbol.asyncIterator]() };
  };
  return async (...job) => {
    const child = idle.pop() ?? start();
    child.input.write(`${JSON.stringify(job)}\n`);
    const { value } = await child.lines.next();
    idle.push(child);
    return JSON.parse(value);
  };
}

describe("libSQL", () => platformTests(inProcesses(process.execPath, "@libsql/client")));
describe("Bun, with a bun:sqlite handle", () => platformTests(inProcesses(bun, "bun:sqlite")));

const serverUrl = postgresUrl();
describe.skipIf(!serverUrl)("Bun, with its own Postgres driver", async () => {
  if (serverUrl) platformTests(inProcesses(bun, "bun", await scratch.schema(serverUrl)));
});
