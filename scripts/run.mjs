// Runs a command on a Node that the toolchain supports, with the dependencies installed.
// Usage: node scripts/run.mjs [--no-install] COMMAND [ARGUMENT...]
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, statSync, utimesSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const shell = process.platform === "win32";

/** The folder of a Node whose SQLite is safe with several connections: this one, or a cached Node 24. */
function nodeFolder() {
  const [major, minor, patch] = process.versions.node.split(".").map(Number);
  const version = major * 1e6 + minor * 1e3 + patch;
  if (version >= 24_015_000 || (major === 22 && version >= 22_022_003)) return dirname(process.execPath);

  const prefix = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "agent-docs/node-24");
  const folder = join(prefix, "bin");
  if (existsSync(join(folder, "node"))) return folder;

  console.error(`The toolchain needs Node 22.22.3, or 24.15 or later; fetching Node 24 for this project.`);
  spawnSync("micromamba", ["create", "-qy", "-p", prefix, "-c", "conda-forge", "nodejs=24"]);
  if (existsSync(join(folder, "node"))) return folder;

  const found = execFileSync("npx", ["-y", "node@24", "-p", "process.execPath"], { shell });
  return dirname(found.toString().trim());
}

const env = {
  ...process.env,
  PATH: [join(root, "node_modules/.bin"), nodeFolder(), process.env.PATH].join(delimiter),
  TURBO_TELEMETRY_DISABLED: "1",
};

function run(command, args, cwd) {
  const { status, error } = spawnSync(command, args, { cwd, env, shell, stdio: "inherit" });
  if (error) console.error(`Could not run ${command}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

function installIfOutdated() {
  const installed = join(root, "node_modules/.package-lock.json");
  const wanted = statSync(join(root, "package-lock.json")).mtimeMs;
  if (existsSync(installed) && statSync(installed).mtimeMs >= wanted) return;
  console.error("Installing dependencies…");
  run("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"], root);
  utimesSync(installed, new Date(), new Date());
}

const words = process.argv.slice(2);
if (words[0] === "--no-install") words.shift();
else installIfOutdated();
run(words[0], words.slice(1), process.cwd());
