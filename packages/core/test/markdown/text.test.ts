import { expect, it } from "vitest";
import { headingOf, plainText } from "../../src/markdown/text.ts";

it.each([
  ["Plain words.", "Plain words."],
  ["\uFEFF---\r\na: 1\r\n---\r\n# A *b*\r\n\r\n- [x] `c` &amp; [d](/u)", "A b\nc & d"],
  ["| a | b |\n|-|-|\n| 1 | 2 |", "a\tb\n1\t2"],
  ["> [!NOTE] Title\n> **截止：**周五[^1]", "Title\n截止：周五"],
  ["::: tip\nSee [[Page|this]]\n:::\n\n[a]: /u", "See this"],
  ["<details><summary>More</summary>\n<!-- no --><script>no</script></details>", "More"],
  ["Title\n===", "Title"],
  [`::: tip\nSeen\n\n${">".repeat(5000)} too deep`, "Seen"],
])("reads the words of sample %#", (markdown, words) => expect(plainText(markdown)).toBe(words));

it("reads a heading of either form", () => {
  expect(headingOf({ type: "heading", source: "### A **b** ###" })).toEqual({ level: 3, text: "A b" });
  expect(headingOf({ type: "heading", source: "A\r\nb\r\n---" })).toEqual({ level: 2, text: "A b" });
  expect(headingOf({ type: "codeBlock", source: "    # A" })).toBeUndefined();
});
