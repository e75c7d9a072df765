import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { chromiumPath } from "../../../test/support/services.ts";
import {
  ask,
  button,
  dialog,
  eventually,
  launch,
  paragraph,
  saved,
  startApp,
  storedPlan,
  typeAtEnd,
  visit,
} from "./app.ts";
import { fakeProvider } from "./fake-provider.ts";
import { expectInert, flowTests, hostile } from "./flows.suite.ts";
import { reviewTests } from "./review.suite.ts";
import { writingTests } from "./writing.suite.ts";

const suites = [flowTests, reviewTests, writingTests];
const executable = chromiumPath();

describe.skipIf(!executable)("the web example", { timeout: 120_000 }, () => {
  let browser: Browser;
  let app: Awaited<ReturnType<typeof startApp>>;
  beforeAll(async () => {
    app = await startApp();
    browser = await launch(executable);
  });
  afterAll(async () => {
    app?.stop();
    await browser?.close();
  });

  const opener = (path: string) => async (viewport?: { width: number; height: number }) => {
    const base = app.origin + path;
    const page = await visit(browser, base, viewport);
    await saved(page);
    return { page, base };
  };

  describe("on SQLite, over HTTP", () => {
    for (const suite of suites) suite(opener(""));

    it("saves text typed while the server was out of reach, after a switch of document and a reload", async () => {
      const { page, base } = await opener("")();
      await page.route("**/api/**/edits*", (route) => route.abort());
      await typeAtEnd(page, "We ship", " Offline");
      await page.getByText("Not saved").waitFor();
      await page.getByRole("treeitem", { name: "Announcement" }).click();
      await paragraph(page, "Today we open").waitFor();
      await page.reload();
      await paragraph(page, "Today we open").waitFor();
      await page.unroute("**/api/**/edits*");
      await eventually(() => storedPlan(page, base)).toContain("Offline");
    });

    it("offers Retry when the chat fails, and marks a link that has expired", async () => {
      const { page } = await opener("")();
      await page.route("**/api/chat", (route) => route.abort(), { times: 1 });
      await page.getByLabel("Message").fill("Hello");
      await page.keyboard.press("Enter");
      await page.getByText("The agent could not answer.").waitFor();
      await button(page, "Retry").click();
      await page.locator(".message.assistant").waitFor();
      await button(page, "Share").click();
      await button(page, "Create link").click();
      await button(page, "Revoke").waitFor();
      await page.keyboard.press("Escape");
      await page.clock.setFixedTime(Date.now() + 8 * 24 * 3600_000);
      await button(page, "Share").click();
      await dialog(page, "Share").getByText("Expired").waitFor();
    });

    it("refuses a malformed chat request, and one from a form", async () => {
      const { request } = (await opener("")()).page;
      const url = `${app.origin}/api/chat`;
      for (const data of [
        "{",
        { id: "a", messages: [{}], tools: [], disabledEffects: [], timeZone: "UTC", open: null },
      ])
        expect(
          (await request.post(url, { data, headers: { "content-type": "application/json" } })).status(),
        ).toBe(400);
      expect((await request.post(url, { form: { id: "a" } })).status()).toBe(403);
    });

    it("shares a link that runs nothing, until it is revoked", async () => {
      const { page } = await opener("")();
      await page.request.patch(`${app.origin}/api/agent-documents/launch-plan`, {
        data: { content: hostile },
      });
      await button(page, "Share").click();
      await button(page, "Create link").click();
      const guest = await visit(browser, await page.getByRole("textbox", { name: "Link" }).inputValue());
      await expectInert(guest, "main");
      expect(await guest.context().cookies()).toEqual([]);
      await button(page, "Revoke").click();
      await button(page, "Revoke").waitFor({ state: "detached" });
      await guest.reload();
      await guest.getByText("expired or been revoked").waitFor();
    });
  });

  describe("on IndexedDB, in the browser", () => {
    for (const suite of suites) suite(opener("/local"));

    it("needs no network once it has loaded", async () => {
      const { page } = await opener("/local")();
      await page.context().setOffline(true);
      await ask(page, "Remember that I drink oolong");
      await page.getByRole("link", { name: "Memories" }).click();
      await page.getByRole("link", { name: /oolong/ }).waitFor();
    });
  });

  it("reaches an OpenAI-compatible model in both modes, and never shows the page its key", async () => {
    const key = "key-for-this-test";
    const provider = await fakeProvider();
    const env = { OPENAI_BASE_URL: provider.baseUrl, OPENAI_MODEL: "house-model", OPENAI_API_KEY: key };
    const real = await startApp(env);
    onTestFinished(real.stop);
    for (const path of ["/", "/local"]) {
      const page = await visit(browser, "about:blank");
      const traffic: Promise<string>[] = [];
      page.on("response", (response) => {
        if (!response.url().includes("/-/events")) traffic.push(response.text().catch(() => ""));
      });
      await page.goto(real.origin + path);
      await ask(page, "Hello");
      await page.getByText("Hello from house-model").waitFor();
      await page.getByLabel("Message").fill("Refuse");
      await page.keyboard.press("Enter");
      await page.getByRole("alert").waitFor();
      expect((await Promise.all(traffic)).join() + (await page.content())).not.toContain(key);
    }
    // In each mode: the answer, learning from it, and the refusal.
    expect(provider.authorizations).toEqual(Array(6).fill(`Bearer ${key}`));
  });
});
