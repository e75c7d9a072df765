import { join } from "node:path";
import { defaultClientConditions, defaultServerConditions } from "vite";
import { defineConfig } from "vitest/config";

// Packages resolve to their TypeScript source under this condition, so tests need no build.
const source = "@agent-docs/source";

export const base = defineConfig({
  resolve: { conditions: [source, ...defaultClientConditions] },
  ssr: { resolve: { conditions: [source, ...defaultServerConditions.filter((name) => name !== "module")] } },
  test: {
    // The processes that tests start then strip the source's types once between them.
    env: { NODE_COMPILE_CACHE: join(import.meta.dirname, "node_modules/.cache/node") },
    maxWorkers: "100%",
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});

/** These replace modules or globals, or hold every storage open, so each file gets a process of its own. */
const isolated = [
  "packages/folder/test/{races,simulation}.test.ts",
  "packages/http/test/mounts.test.ts",
  "test/{guides,readme,access/access}.test.ts",
];
/** These share a DOM. */
const dom = ["packages/{editor,react}/test/**/*.test.{ts,tsx}"];
const all = ["{packages/*,examples/demo}/test/**/*.test.ts", "test/**/*.test.ts"];

export default defineConfig({
  test: {
    maxWorkers: "100%",
    projects: [
      {
        ...base,
        test: { ...base.test, name: "shared", include: all, exclude: [...isolated, ...dom], isolate: false },
      },
      { ...base, test: { ...base.test, name: "dom", include: dom, isolate: false } },
      { ...base, test: { ...base.test, name: "isolated", include: isolated } },
    ],
  },
});
