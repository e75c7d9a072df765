import { describe, expect, it } from "vitest";
import { findLinks } from "../../src/markdown/links.ts";
import { splitMarkdown } from "../../src/markdown/split.ts";

function linksIn(text: string) {
  return splitMarkdown(text, { maxDepth: 100 }).blocks.flatMap((block) =>
    findLinks(block).map((link) => {
      expect(block.source.slice(link.start, link.end)).toBe(link.target);
      return link;
    }),
  );
}

describe("findLinks", () => {
  it.each([
    ["[[Plans/Basic#Price|the plan]]", "wikilink", "Plans/Basic", "Price", "the plan"],
    ["见[[ 预算 ]]。", "wikilink", "预算", null, null],
    ["[[#^block]]", "wikilink", "", "^block", null],
    ["![[a.png|200]]", "embed", "a.png", null, "200"],
    ["|a|\n|-|\n|[[Ada\\|her]]|", "wikilink", "Ada", null, "her"],
    ['[a *b*](../My%20Note.md#top "Title")', "link", "../My%20Note.md", "top", "a *b*"],
    ["[a](<My Note.md>)", "link", "My Note.md", null, "a"],
    ["[a](b_(c).md?raw=1)", "link", "b_(c).md", null, "a"],
    ["[[a]](b.md)", "link", "b.md", null, "[a]"],
    ["![alt](p.png)", "embed", "p.png", null, "alt"],
    ["[web]: https://example.com\n[label]: ./b.md#c 'Title'", "link", "./b.md", "c", "label"],
  ])("reads %j", (text, kind, target, anchor, alias) =>
    expect(linksIn(text)).toMatchObject([{ kind, target, anchor, alias }]),
  );

  it.each([
    "# See [[x]]",
    "- a\n\t- b\n\t\t- [[x]]",
    "> a\n> [[x]]",
    "> [!NOTE] [[x]]\n> b",
    "> [!NOTE]\n> ```\n> [[no]]\n> ```\n> [[x]]",
    '!!! note "a"\n\n    [[x]]',
    "::: tip\n[a](x)\n:::",
    "[^1]: see [[x]]",
    "<details>\n<summary>a</summary>\n\n[[x]]\n\n<!-- [[no]]\n-->\n</details>",
    '---\nup: "[[x]]"\ngrid: [[1, 2]]\n---',
    "`[[no]]` [[x]] `` ` [[no]] `` \\[[no]] $a[[no]]$ <!-- [[no]] -->",
    "- `a\n- [[x]] `",
    "- a\n\n      [[no]]\n\n  ~~~\n  [a](no)\n  ~~~\n- [[x]]",
    "```\n[[no]]\n```\n\n    [[no]]\n\n$$\n[[no]]\n$$\n\n[[x]]",
    "[a](https://b.c) [a](mailto:a@b.c) [a](//b.c) a](no) [![a](https://b.c/d.svg)](x)",
  ])("finds only x in %j", (text) => {
    for (const saved of [text, text.replaceAll("\n", "\r\n")])
      expect(linksIn(saved).map(({ target }) => target)).toEqual(["x"]);
  });

  it("names the innermost node", () =>
    expect(linksIn("- [[a]]\n  - [[b]]\n\n  [[c]]\n- [[d]]\n\n[[e]]").map(({ nodeId }) => nodeId)).toEqual([
      2, 3, 2, 4, 5,
    ]));
});
