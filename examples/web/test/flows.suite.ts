import type { Page } from "playwright-core";
import { expect, it } from "vitest";
import {
  ask,
  button,
  changes,
  dialog,
  editor,
  eventually,
  type Opener,
  paragraph,
  saved,
  storedPlan,
  typeAtEnd,
} from "./app.ts";

export const hostile = [
  "<script>window.ran = 1</script>",
  '<img src="x" onerror="window.ran = 2"> and <svg onload="window.ran = 3"></svg>',
  "[one](javascript:window.ran=4) [two](JaVaScRiPt&#58;window.ran=5) <javascript:window.ran=6>",
  '<a href="javascript:window.ran=7">three</a> ![four](javascript:window.ran=8) The end.',
].join("\n\n");

export async function expectInert(page: Page, within: string) {
  const scope = page.locator(within).first();
  await scope.getByText("The end.").first().waitFor();
  expect(await scope.textContent()).toContain("<script>window.ran = 1</script>");
  expect(await scope.locator("script, [onerror], [onload], a[href*='javascript' i]").count()).toBe(0);
  for (const link of await scope.locator("a").all()) await link.click();
  expect(await page.evaluate("window.ran")).toBeUndefined();
}

const moveTheDate = 'Replace "Monday" with "Thursday"';
const outline = (page: Page) =>
  page.getByRole("treeitem").evaluateAll((rows) => rows.map((row) => `${row.ariaLevel} ${row.textContent}`));

/** What the app must do in either mode. */
export function flowTests(open: Opener) {
  it("remembers, and shows the memory in the drawer", async () => {
    const { page } = await open();
    await ask(page, "Remember that I drink oolong");
    await button(page, "Library").click();
    const drawer = dialog(page, "Library");
    await drawer.getByRole("tab", { name: "Memories" }).click();
    await drawer.getByRole("link", { name: /oolong/ }).click();
    await page.reload();
    await eventually(() => drawer.getByRole("article").textContent()).toContain("oolong");
    await button(drawer, "Correct").click();
    await drawer.getByRole("textbox", { name: "Memory" }).fill("Drinks smoked oolong");
    await button(drawer, "Save").click();
    await eventually(() => drawer.getByRole("article").textContent()).toBe("Drinks smoked oolong");
    await button(drawer, "Always tell the agent").click();
    await drawer.getByRole("button", { pressed: true }).waitFor();
    await page.keyboard.press("Escape");
    await button(page, "New chat").click();
    await ask(page, "What do you know about me?");
    expect(await page.getByRole("log").textContent()).toContain("smoked oolong");
  });

  it("learns from the chat, says where from, and forgets", async () => {
    const { page } = await open();
    await ask(page, "Hello. I live in Lisbon");
    await page.getByRole("link", { name: "Memories" }).click();
    await page.getByRole("link", { name: /^Lives in Lisbon/ }).click();
    await eventually(() => page.getByLabel("Source").textContent()).toMatch(
      /your words.*Lisbon.*Hello\. I live/,
    );
    await button(page, "Forget Lives in Lisbon").click();
    await button(page, "Forget").click();
    await eventually(() => dialog(page, "Library").getByRole("listitem").count()).toBe(2);
  });

  it("filters, searches, deletes after a confirmation, and restores", async () => {
    const { page } = await open();
    await page.getByRole("link", { name: "Library" }).click();
    const drawer = dialog(page, "Library");
    const titles = () => drawer.locator("li > .entry > strong").allTextContents();
    await eventually(titles).toHaveLength(6);
    await drawer.getByRole("tab", { name: "Memories" }).click();
    await eventually(titles).toHaveLength(2);
    await drawer.getByRole("tab", { name: "Documents" }).click();
    await eventually(titles).toHaveLength(4);
    await drawer.getByRole("searchbox").pressSequentially("预算");
    await eventually(titles).toEqual(["周会记录"]);
    await page.reload();
    await eventually(titles).toEqual(["周会记录"]);

    await button(drawer, "Delete 周会记录").click();
    await button(page, "Cancel").click();
    await button(drawer, "Delete 周会记录").click();
    await button(page, "Delete").click();
    await eventually(titles).toEqual([]);
    await eventually(() => page.locator("[role=treeitem]").count()).toBe(3);
    await drawer.getByLabel("Show deleted").check();
    await button(drawer, "Restore").dblclick();
    await eventually(() => page.locator("[role=treeitem]").count()).toBe(4);
  });

  it("keeps a waiting proposal through a reload, and accepts a part of it from the chat", async () => {
    const { page, base } = await open();
    await ask(page, moveTheDate);
    await page.reload();
    await page.getByText("Waiting for you").waitFor();
    await eventually(() => changes(page).count()).toBe(2);
    await page.getByLabel("Proposals").getByRole("checkbox").first().uncheck();
    await button(page, "Accept 1 of 2").click();
    await changes(page).first().waitFor({ state: "detached" });
    expect(await storedPlan(page, base)).toMatch(/beta on Monday.*goes out on Thursday/s);
  });

  it("keeps the text and the cursor of a person who types while the agent edits another block", async () => {
    const { page, base } = await open();
    const other = await page.context().newPage();
    await other.goto(base);
    await saved(other);
    await typeAtEnd(page, "We ship", " Then");
    let typed = " Then";
    const agent = ask(other, 'Replace "10:00" with "noon"').then(() =>
      button(other.getByLabel("Proposals"), "Accept").click(),
    );
    while ((await paragraph(page, "Monday at noon,").count()) === 0) {
      await page.keyboard.type(" on", { delay: 60 });
      typed += " on";
    }
    await agent;
    await page.keyboard.type(" we rest.");
    await saved(page);
    const text = await storedPlan(page, base);
    expect(text).toContain(`checks pass.${typed} we rest.`);
    expect(text).toContain("Monday at noon");
  });

  it("updates a second tab", async () => {
    const { page, base } = await open();
    const other = await page.context().newPage();
    await other.goto(base);
    await saved(other);
    await typeAtEnd(page, "We ship", " 你好");
    await paragraph(other, "pass. 你好").waitFor();
    await saved(page);
    await page.getByLabel("Title").fill("Beta plan");
    await page.keyboard.press("Enter");
    await other.getByRole("treeitem", { name: "Beta plan" }).waitFor();
    await editor(other).getByRole("heading", { name: "Beta plan" }).waitFor();
  });

  it("reverts to an earlier version", async () => {
    const { page, base } = await open();
    const original = await storedPlan(page, base);
    await typeAtEnd(page, "We ship", " Oops");
    await eventually(() => storedPlan(page, base)).toContain("Oops");
    await button(page, "History").click();
    await page.getByRole("button", { name: /^Version 1 / }).click();
    await button(page, "Revert to this version").click();
    await page.getByLabel("Version", { exact: true }).locator("del", { hasText: "Oops" }).waitFor();
    await eventually(() => editor(page).textContent()).not.toContain("Oops");
    expect(await storedPlan(page, base)).toBe(original);
  });

  it("runs nothing that Markdown holds, in a proposal, the editor, the history or the drawer", async () => {
    const { page, base } = await open();
    await ask(page, `Add "${hostile}"`);
    await expectInert(page, ".proposals");
    await expectInert(page, ".ProseMirror");
    await button(page.getByLabel("Proposals"), "Accept").click();
    await editor(page).locator(".agent-docs-change").waitFor({ state: "detached" });
    await expectInert(page, ".ProseMirror");
    await button(page, "History").click();
    await expectInert(page, ".history .prose");
    await page.goto(`${base}/library/launch-plan`);
    await expectInert(page, "dialog article");
  });

  it("moves documents by dragging and by keyboard", async () => {
    const { page } = await open();
    const row = (name: string) => page.getByRole("treeitem", { name });
    await row("周会记录").dragTo(row("Announcement"));
    await eventually(() => outline(page)).toEqual([
      "1 Launch plan",
      "2 Announcement",
      "3 周会记录",
      "1 How this app works",
    ]);
    await row("Launch plan").focus();
    await page.keyboard.press("Alt+ArrowDown");
    await eventually(() => outline(page)).toEqual([
      "1 How this app works",
      "1 Launch plan",
      "2 Announcement",
      "3 周会记录",
    ]);
    for (const key of ["End", "Alt+ArrowLeft"]) await page.keyboard.press(key);
    await eventually(() => outline(page)).toContain("2 周会记录");
    for (const key of ["ArrowUp", "Enter"]) await page.keyboard.press(key);
    await paragraph(page, "Today we open the beta").waitFor();
  });

  it("remembers the tool switches, and the agent obeys them", async () => {
    const { page } = await open();
    await button(page, "Tools").click();
    await page.getByRole("switch", { name: "Memory and search" }).uncheck();
    await page.reload();
    await ask(page, "Remember that I drink oolong");
    expect(await page.locator(".tool-call").count()).toBe(0);
    await button(page, "Tools").click();
    expect(await page.getByRole("switch", { name: "remember", exact: true }).isChecked()).toBe(false);
  });

  it("works at a phone's width", async () => {
    const { page } = await open({ width: 360, height: 700 });
    await button(page, "Chat").click();
    await ask(page, moveTheDate);
    await button(page.getByLabel("Proposals"), "Accept").click();
    for (const pane of ["Chat", "Documents", "Editor"]) {
      await page.getByLabel("Panes").getByRole("button", { name: pane }).click();
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
    }
    await paragraph(page, "beta on Thursday").waitFor();
    const small = await page
      .locator("button:visible:not(.skip)")
      .evaluateAll((all) =>
        all
          .filter(({ offsetWidth, offsetHeight }) => Math.min(offsetWidth, offsetHeight) < 44)
          .map(({ outerHTML }) => outerHTML),
      );
    expect(small).toEqual([]);
  });
}
