// Runs the suites named on the command line, or all of them, each in a process of its own.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";

const folder = join(import.meta.dirname, "..");
const suites = readdirSync(join(folder, "src/suites"))
  .filter((name) => name.endsWith(".ts"))
  .map((name) => name.slice(0, -".ts".length));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : suites;

const unknown = chosen.find((name) => !suites.includes(name));
if (unknown) {
  console.error(`There is no suite "${unknown}". Choose from: ${suites.join(", ")}.`);
  process.exit(2);
}

const installed = join(folder, "node_modules/.package-lock.json");
if (
  !existsSync(installed) ||
  statSync(installed).mtimeMs < statSync(join(folder, "package-lock.json")).mtimeMs
) {
  console.error("Installing the peers…");
  const install = spawnSync(
    "npm",
    ["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"],
    { cwd: folder, stdio: ["ignore", 2, 2] },
  );
  if (install.status !== 0) process.exit(1);
}

console.log(
  `Node ${process.versions.node}, ${cpus().length} × ${cpus()[0]?.model}. Times are in milliseconds.`,
);
for (const name of chosen) {
  console.log(`\n## ${name}`);
  const script = join(folder, "src/suites", `${name}.ts`);
  const { status } = spawnSync(process.execPath, ["--conditions=@agent-docs/source", script], {
    stdio: "inherit",
  });
  if (status !== 0) process.exitCode = 1;
}
