// The time that a new process takes to import the built packages, against the memory peers.
import { execFileSync, execSync } from "node:child_process";
import { join } from "node:path";
import { median, report } from "../measure.ts";

const rounds = 11;
const us = "Agent Docs (core and SQLite)";
const contenders: Record<string, string[]> = {
  [us]: ["@agent-docs/core", "@agent-docs/storage-sqlite"],
  mem0ai: ["mem0ai/oss"],
  Mastra: ["@mastra/memory", "@mastra/libsql"],
};

function importTime(modules: string[], loaded: string[] = []): number {
  const script = `for (const name of ${JSON.stringify(loaded)}) await import(name);
    const start = performance.now();
    await Promise.all(${JSON.stringify(modules)}.map((name) => import(name)));
    process.stdout.write(String(performance.now() - start), () => process.exit());`;
  const env = { ...process.env, MEM0_TELEMETRY: "false", MASTRA_TELEMETRY_DISABLED: "1" };
  return Number(
    execFileSync(process.execPath, ["--input-type=module", "--eval", script], {
      cwd: import.meta.dirname,
      env,
    }),
  );
}

execSync("turbo run build --filter=@agent-docs/storage-sqlite --output-logs=errors-only", {
  cwd: join(import.meta.dirname, "../../.."),
  stdio: ["ignore", "ignore", "inherit"],
});

const runs = Object.entries(contenders).map(([name, modules]) => ({ name, modules, times: [] as number[] }));
for (let round = 0; round < rounds; round++) for (const run of runs) run.times.push(importTime(run.modules));
const { [us]: ours = Number.NaN, ...peers } = Object.fromEntries(
  runs.map(({ name, times }) => [name, median(times)]),
);
report("Cold import", [
  { [us]: ours, ...peers, "fastest peer / ours": Math.min(...Object.values(peers)) / ours, target: 2 },
]);

const besideAi = Array.from({ length: rounds }, () => importTime(contenders[us] ?? [], ["ai"]));
report("In a process that has loaded `ai`", [{ [us]: median(besideAi), "at most": 100 }]);
