import { join } from "node:path";
import { build } from "esbuild";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { chromiumPath } from "../../../test/support/services.ts";

const executablePath = chromiumPath();

describe.skipIf(!executablePath)("in Chromium", () => {
  let browser: Browser;
  let script: string;
  beforeAll(async () => {
    const entryPoints = [join(import.meta.dirname, "page.ts")];
    script = (await build({ entryPoints, bundle: true, write: false, conditions: ["@agent-docs/source"] }))
      .outputFiles[0].text;
    browser = await chromium.launch({ executablePath });
  });
  afterAll(() => browser?.close());

  /** Opens the text with the cursor at the end of the paragraph that holds `words`. */
  async function open(content, words) {
    const page = await browser.newPage();
    await page.addScriptTag({ content: script });
    await page.evaluate(`start(${JSON.stringify(content)})`);
    await page.locator("p", { hasText: words }).click();
    await page.keyboard.press("End");
    const stores = (text) => expect.poll(() => page.evaluate("stored()"), { timeout: 15_000 }).toBe(text);
    return { page, stores };
  }

  it("types in a wrapped paragraph while an agent edits another, and undoes only its own", async () => {
    const { page, stores } = await open("top\n\n_one_\ntwo\n", "two");
    const typing = page.keyboard.type(" three four", { delay: 15 });
    await page.evaluate("replace('top', '# A longer top')");
    await typing;
    await stores("# A longer top\n\n_one_\ntwo three four\n");
    for (let times = 0; times < 11; times++) await page.keyboard.press("Control+z");
    await stores("# A longer top\n\n_one_\ntwo\n");
  });

  it("types new blocks across saves", async () => {
    const { page, stores } = await open("a\n", "a");
    await page.keyboard.type("\n## Plan\n- one\ntwo **2** \n\nend", { delay: 20 });
    await stores("a\n\n## Plan\n\n- one\n- two **2**\n\nend\n");
  });

  it("neither saves nor merges during a composition", async () => {
    const { page, stores } = await open("周一 开会\n", "开会");
    const input = await page.context().newCDPSession(page);
    const compose = (text) =>
      input.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
    await compose("ni");
    await page.evaluate("replace('周一', '下周三')");
    await page.waitForTimeout(200);
    await compose("nihao");
    expect(await page.evaluate("[editor.view.composing, editor.getText()]")).toEqual([
      true,
      "周一 开会nihao",
    ]);
    await stores("下周三 开会\n");
    await input.send("Input.insertText", { text: "你好" });
    await stores("下周三 开会你好\n");
    await page.keyboard.type("!");
    await stores("下周三 开会你好!\n");
  });

  it("accepts by mouse without moving the cursor, and by keyboard", async () => {
    const { page, stores } = await open("one\n\ntwo\n\nmine\n", "mine");
    await page.evaluate("propose('one', '1')");
    await page.getByRole("button", { name: "Accept" }).click();
    await page.keyboard.type("!");
    await stores("1\n\ntwo\n\nmine!\n");
    await page.evaluate("propose('two', '2')");
    await page.getByRole("button", { name: "Accept" }).press("Enter");
    await stores("1\n\n2\n\nmine!\n");
  });
});
