// Installs the project as a user would, outside the checkout: from tarballs, and from the git repository's HEAD.
import { deepStrictEqual, match, ok } from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { globSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import manifest from "../package.json" with { type: "json" };
import { samplesIn } from "../test/support/samples.ts";

const root = join(import.meta.dirname, "..");
const quickStart = samplesIn(join(root, "README.md"))[0]?.code ?? "";
const mainJob = readFileSync(join(root, "checks/install/main-job.ts"), "utf8");
/** What an app that uses every package brings itself. */
const appDependencies = [
  ...(["ai", "react", "@types/node", "@libsql/client"] as const).map(
    (name) => `${name}@${manifest.devDependencies[name]}`,
  ),
  ...Object.entries(manifest.peerDependencies)
    .filter(([name]) => name.startsWith("@tiptap/"))
    .map((peer) => peer.join("@")),
];
/** Each entry of each package, by the name that the docs use. */
const entries = globSync(join(root, "packages/*/package.json")).flatMap((file) => {
  const { name, exports }: { name: string; exports: object } = JSON.parse(readFileSync(file, "utf8"));
  return Object.keys(exports).map((subpath) => name + subpath.slice(1));
});

function run(cwd: string, command: string, ...args: string[]): string {
  try {
    return execFileSync(command, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
  } catch (error) {
    console.error((error as { stdout?: string }).stdout);
    throw error;
  }
}

function install(app: string, ...packages: string[]): void {
  run(app, "npm", "install", "--no-audit", "--no-fund", "--loglevel=error", ...packages);
}

function inEmptyApp(check: (app: string) => void): void {
  const app = mkdtempSync(join(tmpdir(), "agent-docs-app-"));
  writeFileSync(join(app, "package.json"), '{ "type": "module", "private": true }');
  try {
    check(app);
  } finally {
    rmSync(app, { recursive: true });
  }
}

/** `rename` rewrites the imports of code that uses the docs' names to those that the app has installed. */
function checkApp(app: string, rename: (code: string) => string = (code) => code): void {
  const files = {
    "quick-start.ts": quickStart,
    "main-job.ts": mainJob,
    "entries.js": entries.map((entry) => `import "${entry}";`).join(""),
  };
  for (const [name, code] of Object.entries(files)) writeFileSync(join(app, name), rename(code));
  match(run(app, "node", "quick-start.ts"), /^\+Ship on _Friday_\.$.*^Ship on _Friday_\.$/ms);
  run(app, "node", "main-job.ts");
  run(app, "node", "entries.js");
  match(run(app, "npx", "--no-install", "agent-docs", "--help"), /review/);
  const options = "--noEmit --strict --skipLibCheck --module nodenext --types node".split(" ");
  run(app, "tsc", ...options, "quick-start.ts", "main-job.ts");
}

function lint(folder: string, tarball: string): void {
  run(folder, "publint", "--strict", tarball);
  run(folder, "attw", tarball, "--profile", "esm-only", "--quiet");
}

function filesIn(app: string): string[] {
  return globSync("node_modules/**", { cwd: app }).filter((file) => statSync(join(app, file)).isFile());
}

/**
 * Prints and returns the minified size of what a page loads at first, beside `ai` and the zod that it brings.
 * Bundling for a browser fails on any Node built-in.
 */
function bundle(app: string, name: string, contents: string): number {
  const stdin = { contents, resolveDir: app };
  const options = {
    stdin,
    absWorkingDir: app,
    bundle: true,
    minify: true,
    platform: "browser",
    format: "esm",
    logLevel: "error",
  } as const;
  buildSync({ ...options, outfile: "page.js" });
  run(app, "node", "page.js");
  const { outputs } = buildSync({
    ...options,
    external: ["ai", "zod"],
    splitting: true,
    outdir: "page",
    metafile: true,
  }).metafile;
  const eager = new Set(["page/stdin.js"]);
  for (const file of eager) {
    for (const { path, kind, external } of outputs[file]?.imports ?? [])
      if (kind === "import-statement" && !external) eager.add(path);
  }
  const bytes = Buffer.concat(Array.from(eager, (file) => readFileSync(join(app, file))));
  const [plain, zipped] = [bytes, gzipSync(bytes)].map(({ length }) => Math.round(length / 1000));
  console.log(`For a browser, ${name}: ${plain} kB, ${zipped} kB gzipped.`);
  return bytes.length;
}

function checkClientIsSmall(app: string, from: string): void {
  ok(bundle(app, from, `export { createClient } from "${from}";`) < 50_000, "The client brings core along.");
  ok(!readFileSync(join(app, "page.js"), "utf8").includes("ZodError"), "The client brings zod along.");
}

run(root, "node", "scripts/pack.ts");
const tarballs = (name: string): string[] => globSync(join(root, "tarballs", `agent-docs-${name}-*.tgz`));
for (const tarball of tarballs("*")) lint(root, tarball);

inEmptyApp((app) => {
  install(app, "--legacy-peer-deps", ...tarballs("core"), ...tarballs("storage-sqlite"));
  const files = filesIn(app);
  deepStrictEqual(
    files.filter((file) => /\.node$|binding\.gyp$/.test(file)),
    [],
  );
  const size = files.reduce((sum, file) => sum + statSync(join(app, file)).size, 0);
  console.log(`Core with SQLite installs ${(size / 1e6).toFixed(1)} MB without \`ai\`, and nothing native.`);

  install(app, ...tarballs("*"), ...appDependencies);
  checkApp(app);
  console.log("From tarballs, the quick start and the main job run and type-check, and every entry loads.");

  const storage = 'export { indexedDbStorage } from "@agent-docs/storage-indexeddb";';
  for (const names of ["createAgentDocs", "createAgentDocs, createTools, memoryMiddleware"]) {
    bundle(app, `{ ${names} } with IndexedDB`, `export { ${names} } from "@agent-docs/core"; ${storage}`);
  }
  checkClientIsSmall(app, "@agent-docs/http/client");
});

inEmptyApp((app) => {
  install(app, "--allow-git=all", `git+${pathToFileURL(root)}`, ...appDependencies);
  checkApp(app, (code) =>
    code
      .replaceAll('"@agent-docs/core', '"agent-docs')
      .replaceAll(/"@agent-docs\/(storage-)?/g, '"agent-docs/'),
  );
  checkClientIsSmall(app, "agent-docs/http/client");

  const installed = join(app, "node_modules/agent-docs");
  ok(readFileSync(join(installed, "dist/react.js"), "utf8").startsWith('"use client"'));
  run(
    app,
    "tar",
    "-czf",
    "bundle.tgz",
    "--exclude",
    "node_modules",
    "--transform",
    "s/^agent-docs/package/",
    "-C",
    "node_modules",
    "agent-docs",
  );
  lint(app, "bundle.tgz");
  console.log("From git, the quick start and the main job run and type-check, and every entry loads.");
});
