// The root bundle, `agent-docs`: every package as a subpath, for installing from git.
import type { Options } from "tsup";
import { base } from "./tsup.base.ts";

export const entry: Record<string, string> = {
  index: "packages/core/src/index.ts",
  markdown: "packages/core/src/prosemirror/index.ts",
  diff: "packages/core/src/diff/index.ts",
  adapter: "packages/core/src/storage/index.ts",
  sql: "packages/core/src/storage/sql/index.ts",
  testing: "packages/core/src/testing/index.ts",
  sqlite: "packages/storage-sqlite/src/index.ts",
  "sqlite/libsql": "packages/storage-sqlite/src/libsql.ts",
  "sqlite/d1": "packages/storage-sqlite/src/d1.ts",
  "sqlite/durable-object": "packages/storage-sqlite/src/durable-object.ts",
  postgres: "packages/storage-postgres/src/index.ts",
  indexeddb: "packages/storage-indexeddb/src/index.ts",
  http: "packages/http/src/index.ts",
  "http/client": "packages/http/src/client.ts",
  react: "packages/react/src/index.ts",
  editor: "packages/editor/src/index.ts",
  "editor/tiptap": "packages/editor/src/tiptap.ts",
  "editor/tiptap/kit": "packages/editor/src/tiptap-kit.ts",
  mcp: "packages/mcp/src/index.ts",
  folder: "packages/folder/src/index.ts",
  bin: "packages/mcp/src/bin.ts",
};

export default {
  ...base,
  // The second entry for core is explained in its own tsup.config.ts.
  entry: { ...entry, whole: "packages/core/src/index.ts" },
  noExternal: [/^@agent-docs\//],
  tsconfig: "tsconfig.bundle.json",
  esbuildOptions(options) {
    options.conditions = ["@agent-docs/source"];
  },
} satisfies Options;
