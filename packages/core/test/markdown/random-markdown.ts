import * as fc from "fast-check";

const leads = [
  "",
  "",
  "",
  "- ",
  "* ",
  "1. ",
  "2) ",
  "> ",
  ">",
  " ",
  "  ",
  "    ",
  "\t",
  "# ",
  "- [ ] ",
  "- [x] ",
];
const lines = [
  ...[
    "",
    "",
    "",
    "",
    "text",
    "two words",
    "中文。",
    "```",
    "~~~",
    "---",
    "===",
    "***",
    "| a | b |",
    "|-|-|",
    "a | b",
  ],
  ...["$$", "$$ x^2", "$$5", "x $$", "::: tip", ":::", ":::: tabs", "::::", "!!! note", "[!NOTE]"],
  ...[
    "<div>",
    "</div>",
    "<details>",
    "</details>",
    "<!--",
    "-->",
    "<pre>",
    "</pre>",
    "[a]: /url",
    '"title',
    "[^1]: note",
  ],
];

const line = fc
  .tuple(fc.array(fc.constantFrom(...leads), { maxLength: 3 }), fc.constantFrom(...lines))
  .map(([lead, text]) => lead.join("") + text);

/** Lines that open, close and nest every kind of block, ended by LF. */
export const randomMarkdown = fc.array(line, { maxLength: 14, size: "max" }).map((all) => all.join("\n"));
