import { join } from "node:path";
import { conformanceTests } from "@agent-docs/core/testing";
import type { Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { readFixture } from "../../../test/support/format-1.ts";
import { chromiumPath } from "../../../test/support/services.ts";
import { openSite, type Site } from "../../../test/support/site.ts";
import { indexedDbStorage } from "../src/index.ts";

const chromium = chromiumPath();

describe.skipIf(!chromium)("in Chromium", () => {
  let site: Site;
  let page: Page;
  beforeAll(async () => {
    site = await openSite(chromium, join(import.meta.dirname, "app.ts"));
    page = await site.tab();
  });
  afterAll(() => site?.close());

  /** A tab whose global `workspace` is on the database `name`. */
  async function tabOn(name, host?) {
    const tab = await site.tab(host);
    onTestFinished(() => tab.close());
    await tab.evaluate((name) => {
      globalThis.workspace = app.open(name);
    }, name);
    return tab;
  }

  for (const [index, { name }] of conformanceTests(() => indexedDbStorage("unused")).entries()) {
    it(name, () => page.evaluate((index) => app.conformance[index].run(), index));
  }

  it("loses none of 200 edits from each of two tabs, and tells each tab of them all", async () => {
    const tabs = [await tabOn("race"), await tabOn("race")];
    await tabs[0].evaluate(() => workspace.documents.create({ id: "log", title: "Log", content: "start\n" }));
    for (const tab of tabs) {
      await tab.evaluate(() => {
        globalThis.versions = [];
        return new Promise((onReady) =>
          workspace.subscribe(({ version }) => versions.push(version), { onReady }),
        );
      });
    }
    const append = async (writer) => {
      for (let index = 0; index < 200; index++) {
        await workspace.documents.edit("log", [
          { op: "insertAfter", ref: "@end", content: `${writer}:${index}` },
        ]);
      }
    };
    await Promise.all(tabs.map((tab, writer) => tab.evaluate(append, writer)));

    const { content, version } = await tabs[1].evaluate(() => workspace.documents.get("log"));
    const upTo = (length, each) => Array.from({ length }, (_, index) => each(index));
    expect(version).toBe(401);
    for (const [writer, tab] of tabs.entries()) {
      expect(content.match(new RegExp(`^${writer}:.*`, "gm"))).toEqual(
        upTo(200, (index) => `${writer}:${index}`),
      );
      await expect
        .poll(() => tab.evaluate(() => versions), { timeout: 10_000 })
        .toEqual(upTo(400, (index) => index + 2));
    }
  });

  it("works in a worker, whose events reach the page", async () => {
    const tab = await tabOn("worker");
    const content = await tab.evaluate(async () => {
      const { documentId } = await new Promise((resolve) => {
        const message = { name: "worker", document: { title: "A", content: "From a worker" } };
        workspace.subscribe(resolve, { onReady: () => new Worker("/app.js").postMessage(message) });
      });
      return (await workspace.documents.get(documentId)).content;
    });
    expect(content).toBe("From a worker");
  });

  it("keeps format 1 whole when a worker ends in the middle of the migration, and then migrates it", async () => {
    const found = await page.evaluate(async (fixture) => {
      await app.restoreDatabase("format-1", 1, fixture);
      await new Promise((resolve) => {
        const worker = new Worker("/app.js");
        worker.onmessage = resolve;
        worker.postMessage({ name: "format-1", endAfterPuts: 2, document: { title: "Never" } });
      });
      const database = await app.openDB("format-1");
      database.close();
      const { documents, proposals, memory } = app.open("format-1", "user-1");
      await proposals.accept((await proposals.list({ status: "pending" })).items[0].id);
      return [database.version, (await documents.get("plan")).content, (await memory.context()).text];
    }, readFixture("format-1.indexeddb.json"));
    expect(found).toEqual([
      1,
      "# Plan\n\nShip on _Friday_.\n\n- flour\n- 预算报告\n",
      expect.stringContaining("Uses Helix"),
    ]);
  });

  it("lets another tab upgrade the database, then refuses the newer format untouched", async () => {
    const tab = await tabOn("upgrade");
    await tab.evaluate(() => workspace.documents.create({ title: "A" }));
    await page.evaluate(async () => (await app.openDB("upgrade", 99)).close());
    expect(await tab.evaluate(() => app.failureOf(workspace.documents.create({ title: "B" })))).toEqual({
      code: "storage_failed",
      message: expect.stringContaining("newer format"),
    });
    const after = await page.evaluate(async () => {
      const database = await app.openDB("upgrade");
      return [database.version, await database.count("documents")];
    });
    expect(after).toEqual([99, 1]);
  });

  it("gives up on an upgrade that a stubborn tab blocks, and works once that is gone", async () => {
    const [stubborn, tab] = [await tabOn("blocked"), await tabOn("blocked")];
    await stubborn.evaluate(async () => {
      await workspace.documents.tree();
      globalThis.held = await app.openDB("blocked");
    });
    await page.evaluate(
      () => new Promise((resolve) => void app.deleteDB("blocked", { blocked: () => resolve() })),
    );
    const failure = await tab.evaluate(async () => {
      const { setTimeout } = globalThis;
      globalThis.setTimeout = (callback, delay) => setTimeout(callback, delay / 20);
      const failure = await app.failureOf(workspace.documents.tree());
      globalThis.setTimeout = setTimeout;
      return failure;
    });
    expect(failure).toEqual({
      code: "storage_failed",
      message: expect.stringContaining("close this site's other tabs"),
    });
    await stubborn.close();
    expect(await tab.evaluate(() => workspace.documents.tree())).toEqual([]);
  });

  it("reopens a connection that the browser has closed", async () => {
    const tab = await tabOn("cleared");
    await tab.evaluate(() => workspace.documents.create({ title: "Before" }));
    const devtools = await tab.context().newCDPSession(tab);
    await devtools.send("Storage.clearDataForOrigin", {
      origin: new URL(tab.url()).origin,
      storageTypes: "indexeddb",
    });
    await tab.evaluate(() => workspace.documents.create({ title: "After" }));
    expect(await tab.evaluate(() => workspace.documents.tree())).toMatchObject([{ title: "After" }]);
  });

  it("reports a full quota, with nothing half written", async () => {
    // Chromium caches the space that is left, so the quota is set before an origin's first write.
    const tab = await tabOn("quota", "localhost");
    const devtools = await tab.context().newCDPSession(tab);
    const origin = new URL(tab.url()).origin;
    await devtools.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 2 * 2 ** 20 });

    const seen = await tab.evaluate(async () => {
      await workspace.documents.create({ id: "a", title: "A", content: "small\n" });
      const before = await workspace.export();
      const content = Array.from({ length: 2000 }, () =>
        crypto.getRandomValues(new Uint32Array(210)).join(" "),
      );
      const failure = await app.failureOf(
        workspace.documents.update("a", { title: "B", content: content.join("\n\n") }),
      );
      const after = await workspace.export();
      return { failure, before: before.documents, after: after.documents };
    });
    expect(seen.failure).toEqual({ code: "storage_failed", message: expect.stringContaining("quota") });
    expect(seen.before).toHaveLength(1);
    expect(seen.after).toEqual(seen.before);

    await devtools.send("Storage.overrideQuotaForOrigin", { origin });
    expect(await tab.evaluate(() => workspace.documents.update("a", { title: "C" }))).toMatchObject({
      version: 2,
    });
  });
});
