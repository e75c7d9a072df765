// What one Postgres holds with 1,000 users and two app processes, either of which serves any user.
import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { Scratch } from "../../../test/support/databases.ts";
import { median, report } from "../measure.ts";
import { scratchPostgres } from "../postgres.ts";
import type { Job, Sample } from "../postgres-app.ts";

const users = Array.from({ length: 1000 }, (_, at) => `user-${at}`);
const clientsEach = 8;
const seconds = 10;

function ask<Result>(app: ChildProcess, job: Job): Promise<Result> {
  return new Promise((resolve, reject) => {
    app.once("message", ({ result }: { result: Result }) => resolve(result));
    app.once("exit", () => reject(new Error("An app process ended early.")));
    app.send(job);
  });
}

function summary(call: string, samples: Sample[]): Record<string, string | number> {
  const times = samples.map((sample) => sample.milliseconds).sort((a, b) => a - b);
  return {
    call,
    "per second": samples.length / seconds,
    p50: median(times),
    p99: times[Math.floor(times.length * 0.99)] ?? Number.NaN,
    failed: samples.filter((sample) => sample.failed).length,
  };
}

async function measureLoad(scratch: Scratch, url: string): Promise<void> {
  const start = (seed: number): ChildProcess => {
    const app = fork(join(import.meta.dirname, "../postgres-app.ts"), [url, `${seed}`]);
    const exited = once(app, "exit");
    scratch.defer(() => app.kill() && exited);
    return app;
  };
  const apps = [start(1), start(2)] as const;
  await Promise.all(
    apps.map((app, half) => ask(app, { job: "fill", users: users.filter((_, at) => at % 2 === half) })),
  );
  const job: Job = { job: "load", users, clients: clientsEach, seconds };
  const samples = (await Promise.all(apps.map((app) => ask<Sample[]>(app, job)))).flat();
  const byCall = [...Map.groupBy(samples, (sample) => sample.call)].sort(([a], [b]) => a.localeCompare(b));
  report(`1,000 users, two processes, ${2 * clientsEach} calls in flight, ${seconds} seconds`, [
    ...byCall.map(([call, own]) => summary(call, own)),
    summary("all", samples),
  ]);
  const acknowledged = samples.filter((sample) => sample.call === "edit" && !sample.failed).length;
  const stored = await ask<number>(apps[0], { job: "check", users });
  console.log(`\n${acknowledged} edits were acknowledged, and ${stored} are stored.`);
  if (stored !== acknowledged || samples.some((sample) => sample.failed)) process.exitCode = 1;
}

const scratch = new Scratch();
try {
  const url = await scratchPostgres(scratch);
  if (url) await measureLoad(scratch, url);
} finally {
  await scratch.close();
}
