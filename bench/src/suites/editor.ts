import { join } from "node:path";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { chromiumPath } from "../../../test/support/services.ts";
import { report } from "../measure.ts";

const executablePath = chromiumPath();
if (executablePath) {
  // The page and the editor package must share one Tiptap: the repository's, and not the peers' copy.
  const tiptap = ["core", "starter-kit", "extension-image", "extension-list", "extension-table"].map(
    (name) => `@tiptap/${name}`,
  );
  const { outputFiles } = await build({
    absWorkingDir: join(import.meta.dirname, "../../.."),
    entryPoints: ["bench/src/editor-page.ts"],
    alias: Object.fromEntries(tiptap.map((name) => [name, name])),
    conditions: ["@agent-docs/source"],
    bundle: true,
    write: false,
  });
  const browser = await chromium.launch({ executablePath });
  try {
    const rows = [];
    for (const [size, bytes, pendingChanges] of [
      ["100 KB", 100_000, 0],
      ["1 MB", 1_000_000, 0],
      ["1 MB", 1_000_000, 200],
    ] as const) {
      const page = await browser.newPage();
      await page.addScriptTag({ content: outputFiles[0]?.text });
      const { plain, ours, save } = await page.evaluate<{ plain: number; ours: number; save: number }>(
        `timeEditor(${bytes}, ${pendingChanges})`,
      );
      await page.close();
      rows.push({
        Document: size,
        "Suggestions shown": pendingChanges,
        "Tiptap (ms)": plain,
        "With the plugin (ms)": ours,
        "Ratio (at most 1.2)": ours / plain,
        "Keystroke and save (ms)": save,
      });
    }
    report("A keystroke in Chromium", rows);
  } finally {
    await browser.close();
  }
}
