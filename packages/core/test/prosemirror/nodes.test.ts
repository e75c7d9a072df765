import * as fc from "fast-check";
import { Transform } from "prosemirror-transform";
import { describe, expect, it } from "vitest";
import {
  applyNodeChanges,
  Codec,
  diffNodes,
  fromProseMirrorJSON,
  mergeNodes,
  schema,
  splitMarkdown,
} from "../../src/prosemirror/index.ts";
import { randomMarkdown } from "../markdown/random-markdown.ts";

const codec = new Codec(schema);
/** With no ids, as nodes that a person has typed. */
const parse = (markdown) =>
  schema.nodes.doc.createAndFill(
    null,
    splitMarkdown(markdown, { maxDepth: 100 }).blocks.map(({ type, source }) =>
      codec.parse({ type, source }),
    ),
  );
const write = (doc) => fromProseMirrorJSON(doc.toJSON()).trimEnd();
const seeded = { seed: 20270102, numRuns: 150 };

describe("mergeNodes", () => {
  it.each([
    ["one two three", "1 two three", "one two 3", "1 two 3"],
    ["one two three", "**one two three**", "one 2 three", "**one 2 three**"],
    ["周一开会", "周一开会吗", "周三开会", "周三开会吗"],
    ["one two three", "one\n\nnew two three", "one two 3", "one\n\nnew two 3"],
    ["one two three four", "one\n\ntwo three four", "one two three\n\nfour", "one\n\ntwo three\n\nfour"],
    ["one two three four", "one\n\ntwo three four", "1 two three four", "1\n\ntwo three four"],
    ["- one two three four", "- one two\n- three four", "- one two three 4", "- one two\n- three 4"],
    ["- one two three four", "- 1 two three four", "- one\n- two three four", "- 1\n- two three four"],
    ["- a b c d", "- a\n- b c d", "- a b c\n- d", "- a\n- b c\n- d"],
    ["- a b\n  - c d", "- a\n- b\n  - c d", "- a b\n  - c e", "- a\n- b\n  - c e"],
    [
      "- [ ] 周一开会讨论",
      "- [ ] 周一开会\n- [ ] 讨论",
      "- [x] 周一开会讨论预算",
      "- [x] 周一开会\n- [ ] 讨论预算",
    ],
    [
      "- the first one\n- two x",
      "- the first one\n  - two x",
      "- the first one\n- two y",
      "- the first one\n  - two y",
    ],
    [
      "- the first one\n- two x",
      "- the first one\n- two y",
      "- the first one\n\ntwo x",
      "- the first one\n\ntwo y",
    ],
    ["A first line.\n\ntwo x", "A first line. two x", "A first line!\n\ntwo y", "A first line! two y"],
    [
      "A first line.\n\ntwo words x",
      "A first line. Two words x",
      "A first line.\n\ntwo words y",
      "A first line. Two words y",
    ],
    [
      "the start.\n\nthe end of it",
      "the start. the end of all",
      "the start.\n\nan end of it",
      "the start. an end of all",
    ],
    [
      "- the first\n- buy red apples",
      "- the first\n- buy red apples now",
      "- the first\n  - buy green apples",
      "- the first\n  - buy green apples now",
    ],
    [
      "周一开会。\n\n讨论预算问题",
      "周一开会。\n\n先讨论预算问题",
      "周一开会。讨论招聘问题",
      "周一开会。先讨论招聘问题",
    ],
    ["plan the big day", "> plan the great day", "plan the big day now", "> plan the great day now"],
    ["old words\n\nend", "- something else\n\nend", "old words\n\nend!", "- something else\n\nend!"],
    ["a cat\n\ncat", "a cat", "a cat\n\ncat!", "a cat\n\ncat!"],
    ["plan it", "- plan it", "plan that", "- plan that"],
    ["plan it", "plan that", "> plan it", "> plan that"],
    [
      "1. a\n   - one x\n   - two y",
      "1. a\n2. one x\n   - two y",
      "1. a\n   - one z\n   - two y",
      "1. a\n2. one z\n   - two y",
    ],
    ["plan it", "# plan it", "plan that", "# plan that"],
    ["- a\n- b", "- a\n- b\n- c", "- b", "- b\n- c"],
    ["- [ ] a", "- [x] a", "- [ ] a b", "- [x] a b"],
    ["a\n\nb", "a\n\nnew\n\nb", "a\n\nnew\n\nb!", "a\n\nnew\n\nb!"],
    ["a\n\n# b", "a", "a\n\n# b!", "a\n\n# b!"],
    ["a \uDB80\uDC00 b", "*a* \uDB80\uDC00 b", "a \uDB80\uDC00 $x$", "*a* \uDB80\uDC00 $x$"],
  ])("joins the changes to %j", (base, mine, theirs, merged) => {
    const { node, conflicts } = mergeNodes(parse(base), parse(mine), parse(theirs));
    expect([write(node), conflicts]).toEqual([merged, 0]);
  });

  it("loses no typing where each side has restructured what the other changed", () => {
    const [base, mine, theirs] = [
      "A first line.\n\ntwo",
      "A first line. two",
      "> A first line.\n\ntwo typed",
    ].map(parse);
    expect(write(mergeNodes(base, mine, theirs).node)).toContain("typed");
  });

  it("sees a conflict in words that one side has also indented", () => {
    const versions = [
      "- the first one\n- buy red apples",
      "- the first one\n  - buy green apples",
      "- the first one\n- buy ripe apples now",
    ].map(parse);
    const { node, conflicts } = mergeNodes(...versions, "theirs");
    expect([write(node), conflicts]).toEqual(["- the first one\n  - buy ripe apples now", 1]);
  });

  it("puts only the words in conflict at stake", () => {
    const [base, mine, theirs] = ["- a b c\n- d", "- x b y\n- d!", "- a b z\n- d\n- e"].map(parse);
    expect(mergeNodes(base, mine, theirs).conflicts).toBe(1);
    expect(write(mergeNodes(base, mine, theirs, "mine").node)).toBe("- x b y\n- d!\n- e");
    expect(write(mergeNodes(base, mine, theirs, "theirs").node)).toBe("- x b z\n- d!\n- e");
  });

  it("follows a block that the other side has moved", () => {
    const block = (id, text) => schema.node("paragraph", { id }, schema.text(text));
    const doc = (...blocks) => schema.node("doc", null, blocks);
    const [a, b, c] = [block(1, "a"), block(2, "b"), block(3, "c")];
    const { node } = mergeNodes(doc(a, b, c), doc(a, b, block(3, "c!")), doc(c, a, b));
    expect(write(node)).toBe("c!\n\na\n\nb");
  });

  it("gives a valid document for any three", () =>
    fc.assert(
      fc.property(randomMarkdown, randomMarkdown, randomMarkdown, (base, mine, theirs) =>
        mergeNodes(parse(base), parse(base + mine), parse(theirs + base)).node.check(),
      ),
      seeded,
    ));
});

it("diffNodes turns any document into any other", () =>
  fc.assert(
    fc.property(randomMarkdown, randomMarkdown, (one, other) => {
      const transform = new Transform(parse(one));
      applyNodeChanges(transform, diffNodes(parse(one), parse(other)));
      expect(transform.doc.toJSON()).toEqual(parse(other).toJSON());
    }),
    seeded,
  ));

it.each([
  ["| a | b |\n|---|---|\n| [[People/Ada|Ada]] | Victorian |", "Victorian"],
  ["> a | b\r\n> -|-\r\n> 1 | 2 | hidden\r\n> -|-\r\n> 3 | 4", "hidden"],
])("an editor is shown the cells past the header's last in %j", (markdown, text) => {
  const [block] = splitMarkdown(markdown, { maxDepth: 100 }).blocks;
  expect(String(codec.parse(block))).toContain(`tableCell(paragraph("${text}"))`);
});
