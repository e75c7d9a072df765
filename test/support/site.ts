import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { chromium, type Page } from "playwright-core";

export interface Site {
  /**
   * A new tab. The module's exports are its global `app`; a worker started from `/app.js` has the same.
   * With `host`, it is on another origin.
   */
  tab(host?: "localhost"): Promise<Page>;
  close(): Promise<void>;
}

/** Bundles a module and serves it on loopback to a Chromium whose profile is on disk, as a user's is. */
export async function openSite(executablePath: string, module: string): Promise<Site> {
  const { outputFiles } = await build({
    entryPoints: [module],
    bundle: true,
    write: false,
    globalName: "app",
    conditions: ["@agent-docs/source"],
  });
  const server = createServer((request, response) => {
    const script = request.url === "/app.js";
    response.setHeader("content-type", `text/${script ? "javascript" : "html"}; charset=utf-8`);
    // Isolation gives `performance.now()` its full precision.
    response.setHeader("cross-origin-opener-policy", "same-origin");
    response.setHeader("cross-origin-embedder-policy", "require-corp");
    response.end(script ? outputFiles[0]?.contents : '<!doctype html><script src="/app.js"></script>');
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const profile = await mkdtemp(join(tmpdir(), "agent-docs-chromium-"));
  const browser = await chromium.launchPersistentContext(profile, { executablePath });
  return {
    async tab(host) {
      const page = await browser.newPage();
      await page.goto(`http://${host ?? "127.0.0.1"}:${(server.address() as AddressInfo).port}/`);
      return page;
    },
    async close() {
      await browser.close();
      server.close();
      await rm(profile, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
