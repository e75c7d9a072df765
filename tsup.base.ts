import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "esbuild";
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

/** Writes the licence of each library that the build inlined beside the output. */
const licences: Plugin = {
  name: "licences",
  setup(build) {
    build.initialOptions.metafile = true;
    build.onEnd(({ metafile }) => {
      const inputs = Object.keys(metafile?.inputs ?? {});
      const folders = new Set(
        inputs.flatMap((input) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []),
      );
      const texts = [...folders].sort().map((folder) => {
        const file = readdirSync(folder).find((name) => /^licen[sc]e/i.test(name));
        if (!file) throw new Error(`${folder} has no licence file.`);
        return `== ${folder.replace(/.*node_modules\//, "")}\n\n${readFileSync(join(folder, file), "utf8")}`;
      });
      mkdirSync("dist", { recursive: true });
      writeFileSync("dist/THIRD-PARTY-LICENCES.txt", texts.join("\n"));
    });
  },
};

/**
 * For builds that hold core. These libraries come as some 200 files, and finding them took half of a cold import,
 * so they are inlined. ProseMirror's model is not: an editor must share one copy of it.
 */
export const inlining = {
  noExternal: [/^(zod|diff|markdown-it|markdown-it-cjk-friendly|prosemirror-markdown)(\/|$)/],
  esbuildPlugins: [licences],
} satisfies Options;
