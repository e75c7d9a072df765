import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { type Browser, chromium, type Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";

/** Starts the app as `npm run web` does, on a free port and an empty database. */
export async function startApp(env: Record<string, string> = {}) {
  const folder = mkdtempSync(join(tmpdir(), "agent-docs-web-"));
  const main = join(import.meta.dirname, "../server/main.ts");
  const args = ["--conditions=@agent-docs/source", main, "--port=0", `--database=${join(folder, "web.db")}`];
  const child = spawn(process.execPath, args, { env });
  const log = text(child.stderr);
  const stop = () => {
    child.kill();
    rmSync(folder, { recursive: true, force: true });
  };
  for await (const line of createInterface(child.stdout)) {
    const origin = line.match(/http:\/\/127\.0\.0\.1:\d+/)?.[0];
    if (origin) return { origin, stop };
  }
  stop();
  throw new Error(`The app did not start.\n${await log}`);
}

export const launch = (executablePath?: string) => chromium.launch({ executablePath });

/** A browser of a new user's. An uncaught error in any of its tabs fails the test. */
export async function visit(browser: Browser, url: string, viewport = { width: 1280, height: 800 }) {
  const context = await browser.newContext({ viewport });
  const errors: Error[] = [];
  context.on("weberror", (failure) => errors.push(failure.error()));
  onTestFinished(async () => {
    await context.close();
    expect(errors).toEqual([]);
  });
  const page = await context.newPage();
  page.on("dialog", (leaving) => leaving.accept());
  await page.goto(url);
  return page;
}

/** Gives a new user's tab, with the launch plan loaded. */
export type Opener = (viewport?: { width: number; height: number }) => Promise<{ page: Page; base: string }>;

export const eventually = <Value>(read: () => Promise<Value>) => expect.poll(read, { timeout: 20_000 });
export const button = (scope: Pick<Page, "getByRole">, name: string) =>
  scope.getByRole("button", { name, exact: true });
export const dialog = (page: Page, name: string) => page.getByRole("dialog", { name, exact: true });
export const editor = (page: Page) => page.getByRole("textbox", { name: "Document", exact: true });
export const paragraph = (page: Page, start: string) => editor(page).locator("p", { hasText: start });
export const changes = (page: Page) => editor(page).locator(".agent-docs-change");
export const saved = (page: Page) =>
  eventually(() => page.getByLabel("Save status").textContent()).toBe("Saved");

export async function ask(page: Page, text: string) {
  const replies = page.locator(".message.assistant");
  const before = await replies.count();
  await page.getByLabel("Message").fill(text);
  await page.keyboard.press("Enter");
  await replies.nth(before).waitFor();
  await button(page, "Send").waitFor();
}

export async function typeAtEnd(page: Page, start: string, text: string) {
  await paragraph(page, start).click();
  await paragraph(page, start).evaluate((element) =>
    getSelection()?.collapse(element, element.childNodes.length),
  );
  await page.keyboard.type(text);
}

/** The stored text of the launch plan, read by a tab of its own from the library's page for it. */
export async function storedPlan(page: Page, base: string) {
  const reader = await page.context().newPage();
  await reader.goto(`${base}/library/launch-plan`);
  const text = await dialog(reader, "Library").locator(".prose").innerText();
  await reader.close();
  return text;
}
