import type { Options } from "tsup";

/** What every package's build shares. */
export const base: Options = {
  entry: ["src/index.ts"],
  format: ["esm"],
  dts: true,
  clean: true,
  target: "es2023",
  removeNodeProtocol: false,
};
