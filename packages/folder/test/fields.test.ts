import { expect, it } from "vitest";
import { readFields, writeTags, writeTitle } from "../src/note/fields.ts";
import { renameStem, titleFromPath } from "../src/note/names.ts";

const yaml = (lines) => `---\n${lines}\n---\ntitle: body\n`;
const asSaved = (text) => [text, `\ufeff${text.replaceAll("\n", " \r\n")}`, text.replaceAll("\n", "\r")];

it.each([
  [yaml("title: 1.10\ntags: [2024, a b]"), "1.10", ["2024", "a b"]],
  [yaml("Title: Plan: Q3\nTags: a, b"), "Plan: Q3", ["a", "b"]],
  [yaml("created: {{date}}\ntitle: 'It''s'\ntags:\n\t- a\n\t- '#b'\n\t- #c"), "It's", ["a", "b", "c"]],
  [yaml("title: >\n  Two\n  lines\ntags:\n- a\n- a"), "Two lines", ["a"]],
  [yaml("title: [Draft]\ntags: #a #b/c"), "[Draft]", ["a", "b/c"]],
  [yaml("title: 周报 # note\ntags: 工作，预算"), "周报", ["工作", "预算"]],
  [yaml("title:\ntags:\nmeta:\n  title: no"), "file", []],
  [yaml("title: null\ntags: ~"), "file", []],
  [yaml('title: "null"\ntags: [a, null, ~]'), "null", ["a"]],
  ['+++\ntitle = "Hugo"\ntags = [\n  "a",\n  "b c",\n]\n[params]\ntitle = "no"\n+++\n', "Hugo", ["a", "b c"]],
  ["+++\ntitle = 'Zola'\n\n[taxonomies]\ntags = ['a']\n+++\n", "Zola", ["a"]],
  [
    "title:: work/budget?\ntags:: a, [[b, c]], #d\n\n- text #[[two words]]\n",
    "work/budget?",
    ["a", "b, c", "d", "two words"],
  ],
  ["---\n\nA slide.\ntitle: no\n\n---\n", "file", []],
  [
    "#first\n\n# Head #in\n\nOil change #garage, **#bold** #工作/预算。 #y2k\n\t- #cars\n",
    "file",
    ["first", "in", "garage", "bold", "工作/预算", "y2k", "cars"],
  ],
  [
    "C# a#b #123 \\#no `a #code` [x](#top) [[a #b]] $a #b$ <i a=' #f'> &#35;x\n\n```\n#include\n```\n\n    #if\n",
    "file",
    [],
  ],
])("reads %j", (clean, title, tags) => {
  for (const text of asSaved(clean)) expect(readFields(text, "file.md")).toMatchObject({ title, tags });
});

it.each([
  ["work___budget%3F.md", "work/budget?"],
  ["Trip 0123456789abcdef0123456789abcdef.md", "Trip"],
  ["Trip 0123456789abcdef0123456789abcdef/", "Trip"],
  ["d/Cafe\u0301 \u1112\u1161\u11ab.md", "Caf\u00e9 \ud55c"],
  ["Why\uf03f.md", "Why?"],
  ["50% off __init__.md", "50% off __init__"],
])("takes the title of %j from its name", (path, title) => expect(titleFromPath(path)).toBe(title));

it.each([
  ["Old (2).md", "Old", "a_b"],
  ["01-intro.md", "Old", "01-intro"],
  ["x___y.md", "x/y", "a___b"],
  ["Old 0123456789abcdef0123456789abcdef.md", "Old", "a_b 0123456789abcdef0123456789abcdef"],
])("renames %j in its own manner", (path, title, stem) => expect(renameStem(path, title, "a/b")).toBe(stem));

it.each([
  [
    "---\ntitle: Old\n# kept\ntags:\n  - a\n  - b\n\nx: {{y}}\n---\n",
    '---\ntitle: "yes"\n# kept\ntags:\n  - b\n  - c d\n\nx: {{y}}\n---\n',
  ],
  ["---\n---\ntext", "---\ntags: [c d]\n---\ntext"],
  ["text\n", "---\ntags: [c d]\n---\ntext\n"],
  ["+++\ntitle = 'Old'\n[extra]\nx = 1\n+++\n", '+++\ntitle = "yes"\ntags = ["c d"]\n[extra]\nx = 1\n+++\n'],
  ["title:: Old\ntags:: a, b\n\n- text\n", "title:: yes\ntags:: b, c d\n\n- text\n"],
  ["- title:: Old\n  作者:: 我\n- text\n", "- title:: yes\n  作者:: 我\n  tags:: c d\n- text\n"],
  [
    "---\ntitle: &t Old # why\nauthor's note: *t\ntags: [a, '#b', [[Link]]] # why\n{{more}}\n---\n",
    "---\ntitle: &t \"yes\" # why\nauthor's note: *t\ntags: ['#b', [[Link]], c d] # why\n{{more}}\n---\n",
  ],
  [
    "---\ntags:\n\t- a # gone\n\t# why\n\t- #b\n\t- [[Link]]\n---\n",
    "---\ntags:\n\t# why\n\t- #b\n\t- [[Link]]\n\t- c d\n---\n",
  ],
  ['+++\ntags = ["a"] \n+++\n', '+++\ntags = ["c d"] \n+++\n'],
  ["---\ntags: [\na,\nb\n]\nx: 1\n---\n", "---\ntags: [b, c d]\nx: 1\n---\n"],
  [
    "---\ntags: [ # all\n  a, # gone\n  # why\n  'b'  # see #12\n] # end\nx: 1\n---\n",
    "---\ntags: [ # all\n  # why\n  'b',  # see #12\n  c d,\n] # end\nx: 1\n---\n",
  ],
  ["---\ntags: [#b, # why\n    a]\n---\n", "---\ntags: [\n    b, # why\n    c d,\n    ]\n---\n"],
  [
    '+++\ntags = [\n\t"a", # gone\n\t# "old" [x]\n\t\'b\', # why\n] # end\n+++\n',
    '+++\ntags = [\n\t# "old" [x]\n\t\'b\', # why\n\t"c d",\n] # end\n+++\n',
  ],
  ["---\ntags: [\na, # gone\nb # why\n]\n---\n", "---\ntags: [\n  b, # why\n  c d,\n]\n---\n"],
  ["---\ntags: [\n  工作, #注释\n  a #删\n]\n---\n", "---\ntags: [\n  工作, #注释\n  c d,\n]\n---\n"],
  ["---\ntags: # why\n  [a, b]\n---\n", "---\ntags: # why\n  [\n  b,\n  c d,\n  ]\n---\n"],
  [
    '+++\ntags = [\n"a", 2024, # year\n"Cafe\u0301", # why\n]\n+++\n',
    '+++\ntags = [\n  2024, # year\n  "Cafe\u0301", # why\n  "c d",\n]\n+++\n',
  ],
  ["---\nabout: |\n  text\n  # end\n---\n", "---\nabout: |\n  text\n  # end\ntags: [c d]\n---\n"],
  [
    '+++\ntitle = "#1"\n"作者" = "我"\ntags = ["a"] # why\n[extra] # more\nx = 1\n+++\n',
    '+++\ntitle = "yes"\n"作者" = "我"\ntags = ["c d"] # why\n[extra] # more\nx = 1\n+++\n',
  ],
  [
    '+++\nx = """\ntitle = "no"\n"""\ny = [\n[1]\n]\n+++\n',
    '+++\nx = """\ntitle = "no"\n"""\ny = [\n[1]\n]\ntags = ["c d"]\n+++\n',
  ],
  ["---\ntags: [a, b] # why\n---\n", "---\ntags: [b, c d] # why\n---\n"],
  ["---\n\n# why\n作者: 我\n---\n", "---\n\n# why\n作者: 我\ntags: [c d]\n---\n"],
  ['+++\n\n# why\nx = """\n# end"""\n+++\n', '+++\n\n# why\nx = """\n# end"""\ntags = ["c d"]\n+++\n'],
  ...['{"x": 1,\n"tags": ["a"]}', "  x: 1", "Prose", "tags:\n  en: [a]"].map((foreign) =>
    Array(2).fill(`---\n${foreign}\n---\n`),
  ),
])("writes a title and tags into %j, and leaves the rest", (before, after) => {
  for (const save of [(text) => text, (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`])
    expect(writeTitle(writeTags(save(before), ["c d"], ["a"]), "yes")).toBe(save(after));
});
