import type { Page } from "playwright-core";
import { expect, it } from "vitest";
import {
  ask,
  button,
  changes,
  editor,
  eventually,
  type Opener,
  paragraph,
  saved,
  storedPlan,
  typeAtEnd,
} from "./app.ts";

const moveTheDate = 'Replace "Monday" with "Thursday"';
const cards = (page: Page) => page.getByLabel("Proposals");

async function openSecondTab(page: Page, base: string) {
  const other = await page.context().newPage();
  await other.goto(base);
  await saved(other);
  return other;
}

/** A headless browser never hides a tab, so this does what it would. */
const setHidden = (page: Page, hidden: boolean) =>
  page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    Object.defineProperty(document, "visibilityState", {
      value: value ? "hidden" : "visible",
      configurable: true,
    });
    document.dispatchEvent(new Event("visibilitychange"));
  }, hidden);

/** Suggestions and conflicts, in either mode. */
export function reviewTests(open: Opener) {
  it("streams a suggestion, accepts it beside typing, at once, and takes it back by undo", async () => {
    const { page, base } = await open();
    const streaming = editor(page).evaluate(
      (root) =>
        new Promise((resolve) =>
          new MutationObserver(() => root.querySelector("[data-state=streaming]") && resolve(true)).observe(
            root,
            { childList: true, subtree: true },
          ),
        ),
    );
    await ask(
      page,
      'Add "We meet again in the week after the launch, to see what the first users have found."',
    );
    await streaming;
    await button(page, "Reject all").click();
    await eventually(() => changes(page).count()).toBe(0);

    await ask(page, moveTheDate);
    await eventually(() => editor(page).locator("p ins").allTextContents()).toEqual(["Thursday", "Thursday"]);
    await typeAtEnd(page, "We ship", " Really.");
    await button(changes(page).first(), "Accept").dblclick();
    await eventually(() => changes(page).count()).toBe(1);
    expect(await storedPlan(page, base)).toMatch(/beta on Thursday.*Really\..*goes out on Monday/s);
    await page.keyboard.press("Control+z");
    await eventually(() => storedPlan(page, base)).toMatch(/beta on Monday.*Really\./s);
    await page.reload();
    await eventually(() => editor(page).locator("p ins").count()).toBe(1);
  });

  it("keeps an inline rejection when the card is accepted, and says first what is stale", async () => {
    const { page, base } = await open();
    await ask(page, moveTheDate);
    await button(changes(page).first(), "Reject").click();
    await eventually(() => cards(page).locator(".change").count()).toBe(1);
    await button(cards(page), "Accept").click();
    await page.getByText("Accepted in part").waitFor();
    expect(await storedPlan(page, base)).toMatch(/beta on Monday.*goes out on Thursday/s);

    await ask(page, 'Replace "checks" with "tests"');
    await editor(page).locator("p del").dblclick();
    await page.keyboard.type("reviews");
    await editor(page).locator("[data-state=stale]").waitFor();
    await cards(page).getByText("Out of date").waitFor();
    await saved(page);
  });

  it("takes one decision from a double click, though a deletion slides under the pointer", async () => {
    const { page } = await open();
    await page.getByRole("treeitem", { name: "Announcement" }).click();
    await paragraph(page, "Today we open").waitFor();
    await ask(page, "Delete this document");
    await page.getByRole("treeitem", { name: "Launch plan" }).click();
    await paragraph(page, "We ship").waitFor();
    await ask(page, 'Replace "10:00" with "noon"');
    await cards(page).locator("[data-deletes=true]").waitFor();
    await button(cards(page), "Accept").hover();
    await page.mouse.down();
    await page.mouse.up();
    await eventually(() => cards(page).getByRole("article").count()).toBe(1);
    await button(cards(page), "Delete").hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await button(cards(page), "Keep").click();
    await page.getByRole("log").getByText("Rejected").waitFor();
    await paragraph(page, "Monday at noon").waitFor();
  });

  it("saves when its tab is hidden, catches up when it is back, and outlives a reload in mid-word", async () => {
    const { page, base } = await open();
    const other = await openSecondTab(page, base);
    await typeAtEnd(page, "We ship", " Hidden");
    await setHidden(page, true);
    await paragraph(other, "pass. Hidden").waitFor();
    await ask(other, moveTheDate);
    await setHidden(page, false);
    await eventually(() => changes(page).count()).toBe(2);
    await page.keyboard.type(" then gone");
    await page.reload();
    await saved(page);
    await eventually(() => storedPlan(page, base)).toContain("pass. Hidden then gone\n");
  });

  it("puts only the words in conflict at stake between two tabs", async () => {
    const { page, base } = await open();
    const other = await openSecondTab(page, base);
    await typeAtEnd(page, "Record the", "");
    // Nothing is saved or merged during a composition, so both tabs type at the same place unaware.
    const input = await page.context().newCDPSession(page);
    await input.send("Input.imeSetComposition", { text: "ni", selectionStart: 2, selectionEnd: 2 });
    await typeAtEnd(other, "Record the", " today");
    await saved(other);
    await input.send("Input.insertText", { text: "你好" });
    await button(page, "Keep mine").waitFor();
    await typeAtEnd(page, "Translate the", " soon");
    await paragraph(other, "Chinese soon").waitFor();
    await button(page, "Keep both").click();
    await saved(page);
    await eventually(() => editor(other).locator("li").allInnerTexts()).toEqual([
      expect.stringContaining("Freeze"),
      expect.stringMatching(/tour today你好\s*$/),
      expect.stringContaining("Chinese soon"),
    ]);
  });
}
