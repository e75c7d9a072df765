import manifest from "./package.json" with { type: "json" };

export default {
  rules: { optionalPeerDependencies: "off" },
  ignoreExportsUsedInFile: { interface: true, type: true },
  ignoreBinaries: ["micromamba"],
  // It has an install of its own, which only `npm run bench` makes.
  ignore: ["bench/**"],
  workspaces: {
    ".": {
      entry: [
        "bench/src/**/*.ts",
        "checks/*.ts",
        "checks/*/*.ts",
        "scripts/*.ts",
        "test/faults/*.faults.ts",
        "test/faults/support/worker.ts",
        "test/platforms/{process,worker}.ts",
        "vitest.*.ts",
      ],
      ignoreDependencies: [
        // The root bundle repeats the packages' dependencies; test/exports.test.ts holds them equal.
        ...Object.keys(manifest.dependencies),
        // Run as commands.
        "@arethetypeswrong/cli",
        "@biomejs/biome",
        "@modelcontextprotocol/server-filesystem",
        "bun",
        "publint",
        "turbo",
      ],
    },
    "packages/*": { entry: ["scripts/*.ts", "test/**/{consumer,page,app,odd-server,worker}.{ts,mjs}"] },
    "examples/web": { entry: ["server/main.ts"] },
  },
};
