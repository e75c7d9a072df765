import { describe, expect, it } from "vitest";
import { failsWith, paragraphs, refsOf } from "../workspace/harness.ts";
import { open } from "./support.ts";

const others = ["Lunch is at noon", "The printer is on floor 3", "明天去公园散步"];

describe("words", () => {
  it.each([
    ["下周三提交预算报告", "预算"],
    ["下周三提交预算报告", "预算报告什么时候交？"],
    ["我养了一只猫", "猫"],
    ["用TypeScript写后端", "typescript"],
    ["用TypeScript写后端", "后端"],
    ["東京でラーメンを食べた", "ラーメン"],
    ["東京でﾗｰﾒﾝを食べた", "ラーメン"],
    ["서울에서 커피를 마셨다", "커피"],
    ["owner: ops", "owner: ops"],
    ["Writes C++ daily", "c++"],
    ["Moved to C++17", "c++"],
    ["Shipped v2.1.", "v2.1"],
    ["Shipped v2.1-beta", "v2.1"],
    ["Well, it’s raining", "it's"],
    ["Coverage hit 100%", "100%"],
    ["To be, or not to be", "to be or not to be"],
    ["Met at the Café Zoë", "CAFE zoe"],
    ["Met at the cafe", "cafe\u0301"],
    ["Lives on Goethestraße in Łódź", "lodz"],
    ["Lives on Goethestraße in Łódź", "GOETHESTRASSE"],
    ["Flew to İstanbul", "istanbul"],
    ["Model ＡＢＣ１２３", "abc123"],
    ["Живёт в Москве", "МОСКВЕ"],
    ["She was running late", "runs"],
    ["He bought two bikes", "buy"],
    ["Booked a check-up", "checkup"],
    ["Closed OPS-142 today", "ops-142"],
    ["Has a dog named Rex", "any pets?"],
    ["养了一只猫", "有什么宠物"],
    ["Встреча с бухгалтером в Москве", "Москва"],
    ["Позвонить маме", "мама"],
    ["Kitapları götür", "kitap"],
    ["اشتريت الكتاب", "كتاب"],
    ["اشتريت كتابين", "الكتاب"],
    ["גר בבית גדול", "הבית"],
    ["Die Krankenversicherungen kündigen", "Versicherung"],
    ["Kraftfahrzeughaftpflichtversicherung", "haftpflicht"],
    ["Die Erklärung abgeben", "Steuererklärung"],
    ["ฉันชอบกินข้าวผัด", "ข้าว"],
    ["שָׁלוֹם", "שלום"],
    ["會議記錄", "会议"],
    ["会议记录", "會議"],
    ["リンゴ", "りんご"],
    ["Room ٤٢", "42"],
    ["Uses PostgreSQL 16", "postgres"],
    ["Launch plan", "laun"],
    ["Launch plan", "lau"],
    ["Call getUserName first", "user name"],
    ["The XMLParser is slow", "parser"],
    ["Booked the restaurant", "restuarant"],
    ["Booked the restaurant", "rsetaurant"],
    ["Booked the restaurant", "resaurant"],
    ["Sold the house", "hosue"],
    ["Anna's plan", "anna"],
    ["Set `max_retry_count` to 5", "retry"],
    ["An _emphasised_ and un**believ**able word", "unbelievable"],
    ["Mail ana@example.org", "ana@example.org"],
    ["Ship it 🚀", "🚀"],
    ["A constructor and __proto__", "constructor"],
    [`Token ${"x9".repeat(500)}`, "x9".repeat(500)],
  ])("finds %j by %j, as a memory and in a document", async (content, query) => {
    const { rememberAll, documents, snippets, index } = open();
    await rememberAll([content, ...others]);
    await documents.create({ title: "Notes", content: [...others, content].join("\n\n") });
    expect((await snippets(query, { type: "memory" }))[0]).toContain(content.slice(-20));
    await index();
    expect((await snippets(query, { type: "document" }))[0]).toContain(content.slice(-20));
  });

  it.each(
    [
      "",
      "  ",
      '"',
      "*",
      "AND OR (",
      "%",
      "\\",
      "\0",
      "\ud800",
      "zebra",
      "what is the zebra",
      "z".repeat(2_000_000),
    ].map((query) => [query.slice(0, 20), query]),
  )("finds nothing for %j, and does not fail", async (_, query) => {
    const { rememberAll, search } = open();
    await rememberAll(others);
    expect(await search(query)).toEqual([]);
  });

  it("looks for the parts of a word only when nothing holds the whole", async () => {
    const { rememberAll, snippets } = open();
    await rememberAll(["Knows C", "Knows C++", "Knows C#", "计算结果", "预算报告"]);
    expect(await snippets("c++")).toEqual(["Knows C++"]);
    expect(await snippets("C#")).toEqual(["Knows C#"]);
    expect(await snippets("预算")).toEqual(["预算报告"]);
    expect(await snippets("结算")).toEqual(["计算结果", "预算报告"]);
  });

  it("ranks more of the query, a rarer word and a shorter text first", async () => {
    const { rememberAll, snippets } = open();
    const long = `Green tea ${"and then some more ".repeat(20)}filler words follow here`;
    await rememberAll(["Green tea", long, "Black tea", "Mint tea", "Green door"]);
    expect(await snippets("green tea")).toEqual(["Green tea", long, "Green door", "Mint tea", "Black tea"]);
  });

  it("ranks the word itself above a stand-in, and a contraction above its stem", async () => {
    const { rememberAll, snippets } = open();
    await rememberAll(["Likes films", "Hates films", "Likes movies", "Well, it's late", "Drop it"]);
    expect((await snippets("film")).at(-1)).toBe("Likes movies");
    expect((await snippets("it's"))[0]).toBe("Well, it's late");
  });

  it.each([
    ["postgres", "Uses Postgres", "Uses PostgreSQL"],
    ["plan", "A plan", "A planet"],
    ["user", "Ask the user", "Ask getUser"],
    ["restuarant", "The restuarant", "The restaurant"],
  ])("ranks the whole word %j above a newer text that only resembles it", async (query, whole, other) => {
    const { rememberAll, snippets } = open();
    await rememberAll([whole, other, ...others]);
    expect(await snippets(query)).toEqual([whole, other]);
  });

  it("takes no number for another", async () => {
    const { rememberAll, snippets } = open();
    await rememberAll(["Invoice 448812", "Invoice 4488"]);
    expect(await snippets("448813")).toEqual([]);
    expect(await snippets("4488")).toEqual(["Invoice 4488"]);
  });

  it("refuses bad input", async () => {
    const { search } = open();
    await failsWith(search(undefined), "invalid_input", /query/);
    await failsWith(search("x", { limit: 0 }), "invalid_input", /limit/);
    await failsWith(search("x", { timeZone: "Mars/Olympus" }), "invalid_input", /time zone/);
    await failsWith(search("x", { limit: 201 }), "limit_exceeded");
  });

  it("keeps users apart", async () => {
    const { as } = open();
    const users = ["u1", "u10", "u_", "u%", "*"];
    for (const user of users) await as(user).memory.remember({ content: `Badge of ${user}` });
    for (const user of users)
      expect(await as(user).search("badge")).toMatchObject([{ snippet: `Badge of ${user}` }]);
  });
});

describe("memories", () => {
  it("finds one by its key, its given title and its tags", async () => {
    const { memory, documents, snippets } = open();
    const { id } = await memory.remember({ content: "Helix", key: "favourite_editor", title: "Tooling" });
    await documents.update(id, { tags: ["setup"] });
    for (const query of ["editor", "tooling", "setup"]) expect(await snippets(query)).toEqual(["Helix"]);
  });

  it("does not count a derived title", async () => {
    const { rememberAll, search } = open();
    const filler = "lorem ipsum dolor ".repeat(6);
    await rememberAll([`Walnut ${filler}`, `${filler}walnut`]);
    const [first, second] = await search("walnut");
    expect(first.score).toBe(second.score);
  });

  it("does not bring facts that only share a session", async () => {
    const { rememberAll, snippets } = open();
    await rememberAll(["Prefers tea", "Uses Vim", "Lives in Oslo"], { sessionId: "a" });
    expect(await snippets("vim")).toEqual(["Uses Vim"]);
  });

  it("prefers what a person said to what was said of them", async () => {
    const { rememberAll, snippets } = open();
    await rememberAll(["Ana: pottery was fun today", "Bo: Ana, pottery?"]);
    expect((await snippets("Ana pottery"))[0]).toMatch(/^Ana:/);
  });

  it.each(["on 3 May 2023", "on May 3rd, 2023", "in May", "2023-05-03", "2023年5月3日", "5月", "in 2023"])(
    "prefers those learned %s",
    async (date) => {
      const { memory, snippets } = open();
      await memory.remember({ content: "Dinner with Ana", at: "2023-05-04" });
      await memory.remember({ content: "Dinner with Bo", at: "2024-09-04" });
      expect(await snippets(`dinner ${date}`)).toEqual(["Dinner with Ana", "Dinner with Bo"]);
    },
  );

  it("ranks a match of words above a match of the date alone", async () => {
    const { memory, documents, snippets } = open();
    await memory.remember({ content: "Sold the piano", at: "2023-05-04" });
    await documents.create({ title: "Notes", content: "The budget" });
    expect(await snippets("budget in May 2023")).toEqual(["The budget", "Sold the piano"]);
  });

  it("finds those of a day by the day alone, but not those of a year", async () => {
    const { memory, snippets } = open();
    await memory.remember({
      content: "Signed the lease",
      at: new Date(Date.now() - 86_400_000).toISOString(),
    });
    await memory.remember({ content: "Sold the piano", at: "2023-05-04" });
    expect(await snippets("what happened yesterday?")).toEqual(["Signed the lease"]);
    expect(await snippets("2023")).toEqual([]);
  });
});

describe("documents", () => {
  const content =
    "# Plan\n\nIntro.\n\n## Venue\n\n- hall\n  - book the stage\n- garden\n\n| Item | Cost |\n|---|---|\n| chairs | 40 |\n";

  it.each([
    ["intro", "Intro."],
    ["stage", "- book the stage"],
    ["chairs", "| chairs | 40 |"],
    ["venue", "## Venue"],
  ])("gives the innermost node for %j, whole and ready to edit", async (query, snippet) => {
    const { documents, search } = open();
    const { id } = await documents.create({ title: "Plan", content });
    const hits = await search(query);
    expect(hits).toMatchObject([{ documentId: id, type: "document", title: "Plan", snippet, whole: true }]);
    await documents.edit(id, [{ op: "delete", ref: hits[0].ref }], { agent: true });
    expect(await search(query)).toEqual([]);
  });

  it("says when a snippet is not the whole node, and gives a long node once", async () => {
    const { documents, search } = open();
    const filler = "😀 filler words here. ".repeat(300);
    await documents.create({
      title: "Long",
      content: `${filler}The needle is here. ${filler}needle ${filler}`,
    });
    const hits = await search("needle");
    expect(hits).toMatchObject([{ whole: false, ref: "1", snippet: expect.stringContaining("needle") }]);
    expect(hits[0].snippet.length).toBeLessThan(610);
    expect(hits[0].snippet.isWellFormed()).toBe(true);
  });

  it("marks a cut at the edge of a passage", async () => {
    const { documents, snippets } = open();
    await documents.create({ title: "Long", content: `${"word ".repeat(400)}needle` });
    expect(await snippets("needle")).toEqual(["…needle"]);
  });

  it("finds a document by its title, tags or summary, even an empty one", async () => {
    const { documents, search } = open();
    await documents.create({ title: "Roadmap", tags: ["strategy"], summary: "Quarterly goals" });
    for (const query of ["roadmap", "strategy", "goals"])
      expect(await search(query)).toMatchObject([{ title: "Roadmap", ref: null }]);
  });

  it("lets the title and the heading above decide between like passages", async () => {
    const { documents, search, snippets } = open();
    await documents.create({ title: "Osaka", content: "## Hotel\n\nCosts 90\n\n## Train\n\nCosts 30\n" });
    await documents.create({ title: "Lima", content: "## Hotel\n\nCosts 50\n" });
    expect((await search("osaka costs"))[0].title).toBe("Osaka");
    expect((await snippets("train costs")).filter((text) => text.startsWith("Costs"))[0]).toBe("Costs 30");
  });

  it("leaves out the bytes of an embedded image", async () => {
    const { documents, snippets } = open();
    await documents.create({
      title: "Logo",
      content: `![walrus](data:image/png;base64,${"Ab+/".repeat(9000)})`,
    });
    expect(await snippets("walrus")).toEqual(["![walrus](data:image/png…)"]);
    expect(await snippets("ab")).toEqual([]);
  });

  it("gives the headings above a hit, across chunks, and its indentation", async () => {
    const { documents, workspace, search, index } = open();
    const body = `# Trip\n\n## *Old*\n\n## Food\n\n${paragraphs(200)}\n### Fruit\n\n- fresh\n  - quince\n`;
    const { id } = await documents.create({ title: "Notes", content: body });
    expect(await search("quince")).toMatchObject([
      { path: ["Trip", "Food", "Fruit"], indent: "  ", snippet: "- quince" },
    ]);
    expect(await search("old")).toMatchObject([{ path: ["Trip"] }]);
    await index();
    await documents.edit(id, [{ op: "update", ref: (await refsOf(workspace, id))[0], content: "# Tour" }]);
    for (const exact of [false, true])
      expect(await search("quince", { exact })).toMatchObject([{ path: ["Tour", "Food", "Fruit"] }]);
  });

  it("does not let one document fill the page", async () => {
    const { documents, search } = open();
    await documents.create({ title: "One", content: "Gravel is sold by the ton in the old yard" });
    await documents.create({ title: "Many", content: "Gravel\n\n".repeat(30) });
    expect((await search("gravel")).map((hit) => hit.title)).toContain("One");
  });
});
