import { inMemoryStorage } from "@agent-docs/core";
import { describe, expect, it, vi } from "vitest";
import { failsWith } from "../workspace/harness.ts";
import { inAnHour, occurrences, open, passHours, rememberFillers } from "./support.ts";

describe("remember", () => {
  it("supersedes by key, and keeps the old text in history", async () => {
    const { memory, documents, history } = open();
    const first = await memory.remember({ key: "editor", content: "uses Vim" });
    expect(await memory.remember({ key: "editor", content: "uses Vim" })).toEqual({
      ...first,
      outcome: "unchanged",
    });
    expect(await memory.remember({ key: "editor", content: "uses Helix" })).toMatchObject({
      id: first.id,
      version: 2,
      title: "uses Helix",
      outcome: "superseded",
      superseded: "uses Vim",
    });
    expect((await documents.list({ type: "memory" })).total).toBe(1);
    expect((await history.get(first.id, 1)).content).toBe("uses Vim");
    expect((await memory.context()).text).not.toContain("Vim");
  });

  it("costs one read and one commit, and a repeat commits nothing", async () => {
    const storage = inMemoryStorage();
    const [read, commit] = [vi.spyOn(storage, "read"), vi.spyOn(storage, "commit")];
    const { memory } = open({ storage });
    await memory.remember({ content: "Lives in Lyon", key: "home" });
    expect([read.mock.calls.length, commit.mock.calls.length]).toEqual([1, 1]);
    expect((await memory.remember({ content: "Lives in Lyon" })).outcome).toBe("unchanged");
    expect(commit).toHaveBeenCalledOnce();
  });

  it("lets a repeat set the pin, category, expiry and key", async () => {
    const { memory } = open();
    const { id } = await memory.remember({ content: "uses Vim" });
    const fields = { pinned: true, category: "preference", expiresAt: inAnHour(), key: "editor" };
    expect(await memory.remember({ content: "uses Vim", ...fields })).toMatchObject({ id, ...fields });
    expect(await memory.remember({ content: "uses Vim" })).toMatchObject({ id, ...fields });
    expect(await memory.remember({ content: "uses Helix", key: "editor" })).toMatchObject({
      id,
      ...fields,
      expiresAt: null,
    });
  });

  it("keeps the same words apart under different keys or titles", async () => {
    const { memory } = open();
    for (const fields of [{ key: "car" }, { key: "wall" }])
      await memory.remember({ content: "Blue", ...fields });
    for (const title of ["Has a cat", "Has a dog"]) await memory.remember({ content: "Yes", title });
    const { text, included } = await memory.context();
    expect(included).toHaveLength(4);
    expect(text).toContain("Has a dog: Yes");
  });

  it("dates a memory by `at`, also when it supersedes", async () => {
    const { memory } = open();
    const made = await memory.remember({ content: "In Oslo", key: "city", at: "2021-03-04", sessionId: "s" });
    expect(made).toMatchObject({ createdAt: "2021-03-04T00:00:00.000Z", sessionId: "s" });
    await memory.remember({ content: "In Rome", key: "city", at: "2022-05-06" });
    expect((await memory.context()).text).toContain(`2022-05-06:\n[${made.id} key=city] In Rome`);
  });

  it("brings an expired memory back when it is said again", async () => {
    const { memory } = open();
    const { id } = await memory.remember({ content: "On call", expiresAt: inAnHour() });
    passHours(2);
    expect(await memory.context()).toMatchObject({ included: [], omitted: 0 });
    await memory.remember({ content: "On call" });
    expect((await memory.context()).included).toEqual([id]);
  });

  it("keeps parallel writes, and makes one memory of parallel repeats", async () => {
    const { memory } = open();
    await Promise.all(
      ["Likes tea", "Owns a bike", "Likes tea"].map((content) => memory.remember({ content })),
    );
    const { text } = await memory.context();
    expect([occurrences(text, "Likes tea"), occurrences(text, "Owns a bike")]).toEqual([1, 1]);
  });

  it("never shows two memories under one key after a restore", async () => {
    const { memory, documents } = open();
    const old = await memory.remember({ key: "editor", content: "uses Vim" });
    await documents.delete(old.id);
    await memory.remember({ key: "editor", content: "uses Helix" });
    await failsWith(documents.restore(old.id), "conflict");
    expect(occurrences((await memory.context()).text, "key=editor")).toBe(1);
  });

  it("refuses bad input and stores nothing", async () => {
    const { memory, documents } = open();
    await failsWith(memory.remember({ content: " " }), "invalid_input");
    await failsWith(memory.remember({ content: "x", expiresAt: "soon" }), "invalid_input", /expiresAt/);
    await failsWith(memory.remember({ content: "x".repeat(200_000) }), "limit_exceeded");
    expect((await documents.list()).total).toBe(0);
  });
});

describe("review", () => {
  it.each([
    [
      "Prefers dark roast coffee in the morning",
      "In the mornings prefers a dark roast coffee",
      "Drinks coffee with Ana",
    ],
    ["用户喜欢早上喝深烘咖啡", "用户喜欢在早上喝深烘咖啡。", "用户下周去咖啡馆开会"],
  ])("names what is nearly %s", async (content, near, far) => {
    const { memory } = open();
    const twin = await memory.remember({ content: near });
    await memory.remember({ content: far });
    const { id } = await memory.remember({ content });
    expect(await memory.review(id)).toEqual({
      similar: [{ id: twin.id, key: null, content: near }],
      overBudget: false,
    });
  });

  it("warns past the budget, and refuses a document", async () => {
    const { memory, documents } = open();
    await rememberFillers(memory, 20);
    const { id } = await memory.remember({ content: "One more" });
    expect((await memory.review(id, { budget: 200 })).overBudget).toBe(true);
    await failsWith(memory.review((await documents.create({ title: "Plan" })).id), "invalid_input");
  });
});
