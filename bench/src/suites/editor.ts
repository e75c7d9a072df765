import { join } from "node:path";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { chromiumPath } from "../../../test/support/services.ts";
import type { DocumentName } from "../editor-page.ts";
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
    const cases: [DocumentName, number][] = [
      ["100 KB", 0],
      ["1 MB", 0],
      ["1 MB", 200],
      ["A list of 10,000 items", 0],
    ];
    for (const [name, pendingChanges] of cases) {
      const page = await browser.newPage();
      await page.addScriptTag({ content: outputFiles[0]?.text });
      const { plain, ours, save } = await page.evaluate<{ plain: number; ours: number; save: number }>(
        `timeEditor("${name}", ${pendingChanges})`,
      );
      await page.close();
      rows.push({
        Document: name,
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
