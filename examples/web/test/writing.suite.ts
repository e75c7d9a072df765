import type { Page } from "playwright-core";
import { expect, it } from "vitest";
import { button, dialog, editor, eventually, type Opener, paragraph, saved, typeAtEnd } from "./app.ts";

async function importFiles(page: Page, files: Record<string, string>) {
  const picked = Object.entries(files).map(([name, text]) => ({
    name,
    mimeType: "text/markdown",
    buffer: Buffer.from(text),
  }));
  await page.locator("input[type=file]").setInputFiles(picked);
  await eventually(() => page.getByLabel("Title").inputValue()).toBe(picked.at(-1).name.replace(".md", ""));
  await saved(page);
}

/** The open document's Markdown, as a fresh page copies it. */
async function copyStored(page: Page) {
  await saved(page);
  await page.reload();
  await saved(page);
  await editor(page).focus();
  await page.keyboard.press("Control+a");
  return editor(page).evaluate((root) => {
    const clipboardData = new DataTransfer();
    root.dispatchEvent(new ClipboardEvent("copy", { clipboardData, cancelable: true }));
    return clipboardData.getData("text/plain");
  });
}

const focusedName = (page: Page) =>
  page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);

/** Writing, and finding one's way, in either mode. */
export function writingTests(open: Opener) {
  it("takes Markdown by typing, pasting and dropping, and gives it by copying", async () => {
    const { page } = await open();
    await importFiles(page, { "Notes.md": "---\na: 1\n---\n\nBody\n\n$$\nx\n$$\n\n1. [ ] tick\n\nEnd\n" });
    await paragraph(page, "Body").click();
    await page.keyboard.press("Home");
    await page.keyboard.press("Backspace");

    await editor(page).locator("[data-type=mathBlock]").click();
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("End");
    await page.keyboard.press("Backspace");
    await saved(page);
    await page.keyboard.type("$");

    await editor(page).getByRole("checkbox", { name: "tick" }).check();
    await typeAtEnd(page, "End", " [[Ideas]] $x^2$ [site](https://example.com) main.py 这是**重点**内容");
    await editor(page).locator("[data-type=mathInline]").dblclick();
    await page.keyboard.type("+1\n");
    await typeAtEnd(page, "End", "\n");
    await editor(page).evaluate((root) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", "Pasted\n------\n\n+ _one_\n");
      root.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
    });
    await paragraph(page, "Body").evaluate((target) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([" **dropped**"], "more.md"));
      const { right, top } = target.getBoundingClientRect();
      target.dispatchEvent(
        new DragEvent("drop", {
          dataTransfer,
          bubbles: true,
          cancelable: true,
          clientX: right - 5,
          clientY: top + 5,
        }),
      );
    });
    await editor(page).locator("strong", { hasText: "dropped" }).waitFor();
    expect(await copyStored(page)).toBe(
      "---\na: 1\n---\n\nBody **dropped**\n\n$$\nx\n$$\n\n1. [x] tick\n\nEnd [[Ideas]] $x^2+1$ [site](https://example.com) main.py 这是**重点**内容\n\nPasted\n------\n\n+ _one_",
    );
  });

  it("makes a link and a table, and leaves the table by keyboard", async () => {
    const { page } = await open();
    await page.keyboard.press("Tab");
    expect(await focusedName(page)).toBe("Skip to the document");
    await button(page, "New document").dblclick();
    await editor(page).getByRole("heading", { name: "Untitled" }).click();
    await page.keyboard.press("End");
    await page.keyboard.press("Enter");
    await button(page, "Link").click();
    await page.keyboard.type("https://example.com");
    await dialog(page, "Link").getByLabel("Text").fill("site");
    await page.keyboard.press("Enter");
    await eventually(() => focusedName(page)).toBe("Document");
    await page.keyboard.press("Enter");
    await button(page, "Table").click();
    for (const name of ["Delete column", "Delete column"]) await button(page, name).click();
    await eventually(() => focusedName(page)).toBe("Document");
    await page.keyboard.type("a");
    for (const key of ["Tab", "b", "Tab", "c", "Escape", "Tab"]) await page.keyboard.press(key);
    expect(await focusedName(page)).not.toBe("Document");
    expect(await copyStored(page)).toBe(
      "# Untitled\n\n[site](https://example.com)\n\n| a |\n| --- |\n| b |\n| c |",
    );
    expect(await page.getByRole("treeitem", { name: "Untitled" }).count()).toBe(1);
  });

  it("finds more than ten passages as one types, scrolls to one, and keeps the library's page", async () => {
    const { page } = await open();
    const long = `${"Filler text.\n\n".repeat(80)}The walrus sleeps.\n`;
    const notes = Array.from({ length: 24 }, (_, index) => [
      `Note ${index}.md`,
      index === 22 ? long : `Walrus ${index}`,
    ]);
    await importFiles(page, Object.fromEntries(notes));
    const isInView = (element) => element.getBoundingClientRect().bottom < innerHeight - 100;
    await eventually(() => page.getByRole("treeitem", { selected: true }).evaluate(isInView)).toBe(true);
    await page.getByRole("searchbox").fill("walr");
    for (const count of [10, 20]) {
      await eventually(() => page.locator(".hits .entry").count()).toBe(count);
      await button(page, "More results").click();
    }
    await page.getByRole("button", { name: /walrus sleeps/ }).click();
    await eventually(() =>
      paragraph(page, "walrus sleeps").evaluate(
        (element) => element.getBoundingClientRect().bottom < innerHeight,
      ),
    ).toBe(true);

    await button(page, "Library").click();
    await button(page, "Next page").click();
    await dialog(page, "Library")
      .getByRole("link", { name: /^Launch plan/ })
      .click();
    await button(page, "Back to the list").click();
    await page.getByText("2 of 2").waitFor();
    await page.keyboard.press("Escape");
    await eventually(() => focusedName(page)).toBe("Library");
  });

  it("shows a burst of saves as one version, and compares any two", async () => {
    const { page } = await open();
    for (const word of [" one", " two", " three"]) {
      await typeAtEnd(page, "We ship", word);
      await saved(page);
    }
    await button(page, "History").click();
    const added = () => dialog(page, "History").locator("ins").allTextContents();
    await page.getByText("3 saves").waitFor();
    await eventually(added).toEqual([" one two three"]);
    await page.getByLabel("Compared with", { exact: true }).fill("3");
    await eventually(added).toEqual([" three"]);
  });
}
