import { describe, expect, it, onTestFinished, vi } from "vitest";
import { findRelativePhrase } from "../../src/search/text/date-words.ts";
import { findPeriod } from "../../src/search/text/period.ts";
import { open } from "./support.ts";

const type = "conversation";
const user = (text, fields = {}) => ({ role: "user", text, ...fields });
const assistant = (text, fields = {}) => ({ role: "assistant", text, ...fields });

describe("conversations", () => {
  it("are searched only when asked for, and give the message", async () => {
    const { conversations, search } = open();
    await conversations.append("trip", [user("Book the ferry", { id: "m1", at: "2024-05-02T10:00:00Z" })]);
    expect(await search("ferry")).toEqual([]);
    expect(await search("ferry", { type })).toMatchObject([
      {
        type,
        sessionId: "trip",
        messageId: "m1",
        role: "user",
        at: "2024-05-02T10:00:00.000Z",
        snippet: "Book the ferry",
        whole: true,
      },
    ]);
  });

  it("bring the reply to a matching question, across other sessions' writes and the index's edge", async () => {
    const { conversations, snippets, index } = open();
    await conversations.append("a", [user("Where was the conference?")]);
    await conversations.append("b", [user("Unrelated talk")]);
    await index();
    await conversations.append("a", [user("In Lisbon")]);
    expect(await snippets("conference", { type })).toEqual(["Where was the conference?", "In Lisbon"]);
  });

  it("put the user's words above an answer that repeats them, and show the stretch that matches", async () => {
    const { conversations, search } = open();
    const filler = "Here is some general advice. ".repeat(200);
    await conversations.append("a", [
      user("My kiln is electric"),
      assistant(`${filler}An electric kiln heats evenly. ${filler}`),
    ]);
    const [first, second, ...rest] = await search("electric kiln", { type });
    expect([first.role, second.role, second.whole, rest]).toEqual(["user", "assistant", false, []]);
    expect(second.snippet).toMatch(/^….*An electric kiln.*…$/);
  });

  it("prefer what a person said to what was said of them", async () => {
    const { conversations, snippets } = open();
    await conversations.append("a", [user("Pottery was fun", { name: "Ana" })]);
    await conversations.append("b", [user("Ana, pottery", { name: "Bo" })]);
    expect((await snippets("Ana pottery", { type }))[0]).toBe("Pottery was fun");
  });

  it("put the newer of two statements first, whichever was stored first", async () => {
    const { conversations, snippets } = open();
    await conversations.append("new", [user("My rent went up to 1200 euros", { at: "2024-09-01" })]);
    await conversations.append("old", [user("My rent is 900 euros", { at: "2024-01-01" })]);
    expect((await snippets("how much is my rent?", { type }))[0]).toContain("1200");
  });
});

describe("dates", () => {
  // A Friday evening in Los Angeles, and Saturday in UTC.
  const now = Date.parse("2025-03-15T03:30:00Z");
  const daysAgo = (days) => new Date(now - days * 86_400_000 - 6 * 3_600_000).toISOString();
  const timeZone = "America/Los_Angeles";
  function openNow() {
    vi.useFakeTimers({ toFake: ["Date"], now });
    onTestFinished(() => vi.useRealTimers());
    return open();
  }

  it.each([
    ["today", 0],
    ["what did I do today?", 0],
    ["yesterday", 1],
    ["gestern", 1],
    ["вчера", 1],
    ["last Wednesday", 2],
    ["3 days ago", 3],
    ["three days ago", 3],
    ["三天前", 3],
    ["hace 3 días", 3],
    ["上周三", 9],
    ["这周五", 0],
    ["aujourd'hui", 0],
    ["11 March", 3],
    ["11. März 2025", 3],
    ["200 days ago", 200],
  ])("%j finds the memory of %i days ago first, in the user's time zone", async (query, days) => {
    const { memory, snippets } = openNow();
    const text = (age) => (age === 200 ? "Said that today was the last day" : `Entry x${age}y`);
    await memory.rememberAll([0, 1, 2, 3, 9, 200].map((age) => ({ content: text(age), at: daysAgo(age) })));
    expect((await snippets(query, { timeZone }))[0]).toBe(text(days));
  });

  it.each(["下周三", "每周三", "a friend of Julio"])("takes %j for no time in the past", (query) =>
    expect(findPeriod(query, now, timeZone)).toBeUndefined(),
  );

  it("reads each language's phrases as the runtime writes them", () => {
    for (const locale of "en de es fr it pt tr vi zh ja ko ru uk he el hi th".split(" ")) {
      const format = new Intl.RelativeTimeFormat(locale, { numeric: "auto" });
      for (const unit of ["day", "week", "month", "year"]) {
        for (const count of [0, -1, -2, -7]) {
          const phrase = format.format(count, unit);
          if (phrase !== "hier") expect(findRelativePhrase(phrase), phrase).toMatchObject({ unit, count });
        }
      }
    }
  });

  it("takes no verb for a month", async () => {
    const { memory, snippets } = openNow();
    await memory.remember({ content: "Sold the piano", at: "2024-05-02" });
    expect(await snippets("step 2 may fail")).toEqual([]);
    for (const query of ["2 May", "on 2 may"]) expect(await snippets(query)).toEqual(["Sold the piano"]);
  });

  it.each(["what did we talk about last week?", "上周我们聊了什么？"])(
    "%j gives last week's, from each chat",
    async (query) => {
      const { conversations, search } = openNow();
      await conversations.append("old", [user("Let us talk. 我们聊了很久", { at: daysAgo(200) })]);
      for (const [chat, age] of [
        ["a", 10],
        ["b", 8],
        ["c", 6],
      ])
        await conversations.append(
          chat,
          Array.from({ length: 12 }, (_, turn) => user(`Topic ${turn}`, { at: daysAgo(age) })),
        );
      const sessions = (await search(query, { type, timeZone })).map((hit) => hit.sessionId);
      expect(sessions.slice(0, 3).toSorted()).toEqual(["a", "b", "c"]);
      expect(sessions).not.toContain("old");
    },
  );
});
