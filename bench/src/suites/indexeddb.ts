// The `storage` suite's calls on IndexedDB, in Chromium with a profile on disk. It takes the same argument.
import { join } from "node:path";
import { chromiumPath } from "../../../test/support/services.ts";
import { openSite } from "../../../test/support/site.ts";
import { report } from "../measure.ts";
import type { Timing } from "../storage-workload.ts";

const chromium = chromiumPath();
if (chromium) {
  const site = await openSite(chromium, join(import.meta.dirname, "../indexeddb-page.ts"));
  try {
    const tab = await site.tab();
    report(
      "IndexedDB in Chromium",
      await tab.evaluate<Timing[]>(`app.run(${Number(process.argv[2]) || undefined})`),
    );
  } finally {
    await site.close();
  }
}
