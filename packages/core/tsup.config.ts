import { base } from "../../tsup.base.ts";

export default {
  ...base,
  entry: {
    index: "src/index.ts",
    // A second entry moves the code into a shared chunk. index.js then only re-exports, so bundlers can drop the rest.
    whole: "src/index.ts",
    markdown: "src/prosemirror/index.ts",
    diff: "src/diff/index.ts",
    adapter: "src/storage/index.ts",
    sql: "src/storage/sql/index.ts",
    testing: "src/testing/index.ts",
  },
};
