// @vitest-environment jsdom
import { describe, expect, it, vi } from "vitest";
import { open } from "./open.ts";

describe("typing", () => {
  it.each([
    ["See [[Ideas]] now", 'paragraph("See ", wikilink, " now")'],
    ["![[a.png]]", "paragraph(wikilink)"],
    ["So $x^2$, and[^1]", 'paragraph("So ", mathInline, ", and", footnoteReference)'],
    [
      "A [site](https://example.com/a_(b)) here",
      'paragraph("A ", link("site"), " here")',
      "A [site](https://example.com/a_\\(b\\)) here",
    ],
    ["[**big** site](/a)", 'paragraph(link(bold("big")), link(" site"))'],
    ["See![cat](/cat.png)", 'paragraph("See", image)'],
    ["- [ ] task", 'taskList(taskItem(paragraph("task")))'],
    ["1. [x] task", 'orderedList(listItem(paragraph("task")))'],
    [
      "这是**重点**内容，*斜*和~~删~~了",
      'paragraph("这是", bold("重点"), "内容，", italic("斜"), "和", strike("删"), "了")',
    ],
    ["Run main.py or www.example.com, now", 'paragraph("Run main.py or ", link("www.example.com"), ", now")'],
    ["From $5 to US$6", 'paragraph("From $5 to US$6")'],
    ["`a[^1] $x$` b", 'paragraph(code("a[^1] $x$"), " b")'],
    ["[^1]: The note", 'footnoteDefinition("[^1]: The note")'],
    ["$$ x", 'mathBlock("$$\\nx\\n$$")', "$$\nx\n$$"],
  ])("%j gives what it means", async (typed, tree, stored = typed) => {
    const { editor, keys, save } = await open("");
    keys(typed);
    expect([String(editor.state.doc.child(0)), await save()]).toEqual([tree, `${stored}\n`]);
  });

  it("gives the characters back on undo", async () => {
    const { editor, keys } = await open("");
    keys("[[a]]");
    editor.commands.undo();
    expect(String(editor.state.doc)).toBe('doc(paragraph("[[a]]"))');
  });

  it("keeps front matter whole at a Backspace after it, or a Delete at its end", async () => {
    const content = "---\na: 1\n---\n\nBody\n";
    const { press, save } = await open(content);
    press("Backspace", "|Body");
    press("Delete", "1\n---|");
    expect(await save()).toBe(content);
  });
});

it("edits an inline formula in a field", async () => {
  const { editor, at, all, press, save } = await open("_So_ $x^2$ it is\n");
  editor.commands.setNodeSelection(at("| it") - 1);
  press("Enter");
  const [field] = all("input");
  field.value = "$x^3$";
  field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
  expect([await save(), all("input")]).toEqual(["_So_ $x^3$ it is\n", []]);
});

it("ticks tasks in mixed and numbered lists", async () => {
  const { editor, all, save } = await open("* plain\n* [ ] one\n\n1. [x] two\n");
  document.body.append(editor.view.dom);
  for (const box of all("input[type=checkbox]")) box.click();
  expect(await save()).toBe("* plain\n* [x] one\n\n1. [ ] two\n");
});

it("keeps a cell that Markdown hides when a column is added", async () => {
  const { editor, at, type, save } = await open(
    "| Who | Era |\n|---|---|\n| [[People/Ada|Ada]] | Victorian |\n",
  );
  type("Who|", "?");
  expect(await save()).toBe("| Who? | Era |\n|---|---|\n| [[People/Ada|Ada]] | Victorian |\n");
  editor.chain().setTextSelection(at("Who|")).addColumnBefore().run();
  expect(await save()).toMatch(/\| +\| \[\[People\/Ada ?\| ?Ada\]\] \| Victorian \|/);
});

describe("pasted Markdown", () => {
  const file =
    "\uFEFF---\na: 1\n---\nTitle\n=====\n\n\n* _a_ \\*b\\* [c]\n\n***\n\n___\n[c]: /c 'main.py'\n<div>";

  it("is stored with its own bytes in an empty document, and in place of all", async () => {
    for (const content of ["", "Old\n\n- text\n"]) {
      const { editor, paste, save, all } = await open(content);
      editor.commands.selectAll();
      paste({ "text/plain": file.replaceAll("\n", "\r\n") });
      expect(all("h1, em, a[href='/c'], hr")).toHaveLength(5);
      expect(await save()).toBe(file);
    }
  });

  it("keeps them between other blocks, also when it is typed in before the save", async () => {
    const { press, paste, type, save } = await open("a\r\n\r\nz\r\n");
    press("Enter", "a|");
    paste({ "text/plain": "## _T_ ##\n+ one\n+ __two__\n" });
    type("one|", "!");
    expect(await save()).toBe("a\r\n\r\n## _T_ ##\r\n+ one!\r\n+ __two__\r\n\r\nz\r\n");
  });

  it.each([
    [" **b** and [c](/c) ", "a **b** and [c](/c) z"],
    ["1. main.py", "a1. main.pyz"],
    ["b\n\n- c\n\nd", "ab\n\n- c\n\ndz"],
  ])("%j joins the paragraph at the cursor", async (text, stored) => {
    const { paste, save } = await open("az\n");
    paste({ "text/plain": text }, "a|z");
    expect(await save()).toBe(`${stored}\n`);
  });

  it("stays text in code, and when it is pasted as plain text", async () => {
    const { editor, paste, at, save } = await open("```\nx\n```\n\na\n");
    paste({ "text/plain": "# [b](c)" }, "x|");
    editor.commands.setTextSelection(at("a|"));
    editor.view.pasteText(
      "[b](c)",
      Object.assign(new Event("paste"), { clipboardData: { getData: () => "" } }),
    );
    expect(await save()).toBe("```\nx# [b](c)\n```\n\na\\[b\\](c)\n");
  });

  it("is plain text in code when it comes as a file", async () => {
    const { paste, save } = await open("```\nx\n```\n");
    paste({ files: [{ name: "a.md", text: async () => "# A\r\nb" }] }, "x|");
    await vi.waitFor(async () => expect(await save()).toBe("```\nx# A\nb\n```\n"));
  });

  it("may come from a code editor, or as a file", async () => {
    const { paste, press, save } = await open("");
    paste({
      "text/plain": "# A",
      "text/html": "<div># A</div>",
      "vscode-editor-data": '{"mode":"markdown"}',
    });
    press("Enter");
    paste({ files: [{ name: "NOTES.MD", text: async () => "* b\n" }] });
    await vi.waitFor(async () => expect(await save()).toBe("# A\n\n* b\n"));
  });
});

describe("pasted HTML", () => {
  const wordItem = (level, marker, text) =>
    `<p class=MsoListParagraph style='text-indent:-.25in;mso-list:l0 level${level} lfo1'><![if !supportLists]><span style='font-family:Symbol'><span style='mso-list:Ignore'>${marker}<span>&nbsp;&nbsp; </span></span></span><![endif]>${text}<o:p></o:p></p>\n`;

  it.each([
    [
      "10<sup>6</sup> H<span style='vertical-align:sub'>2</span>O <kbd>K</kbd>",
      "10<sup>6</sup> H<sub>2</sub>O <kbd>K</kbd>",
    ],
    [
      `<p>List</p>${wordItem(1, "·", "a")}${wordItem(2, "1.", "<b>b</b>")}${wordItem(1, "·", "c")}`,
      "List\n\n- a\n  1. **b**\n- c",
    ],
    ['<p>Do</p><ul><li><input type="checkbox" checked> a</li><li>b</li></ul>', "Do\n\n- [x] a\n- b"],
    [
      'So <span class="katex"><math><mi>x</mi><annotation encoding="application/x-tex">x^2</annotation></math><span>x2</span></span>',
      "So $x^2$",
    ],
  ])("%j keeps what Markdown can hold", async (html, stored) => {
    const { paste, save } = await open("");
    paste({ "text/html": html, "text/plain": "ignored" });
    expect(await save()).toBe(`${stored}\n`);
  });

  it("comes through a cut and a paste whole", async () => {
    const content = "![dot](data:image/png;base64,AAAA) $x$\n\n```js {1}\na\n```\n\n* _a_\n\n* b\n";
    const { editor, copy, paste, save } = await open(content);
    editor.commands.selectAll();
    const clipboard = copy("cut");
    expect(await save()).toBe("");
    paste(clipboard);
    expect(await save()).toBe(content);
  });
});

it("copies Markdown", async () => {
  const content = "Title\n=====\n\n* a_b _one_ two\n* [[Page]]";
  const { editor, at, copy } = await open(content);
  const copyRange = (from, to) =>
    editor.commands.setTextSelection({ from: at(from), to: at(to) }) && copy()["text/plain"];
  expect([copyRange("|a_b", "a_b|"), copyRange("|a_b", "two|")]).toEqual(["a_b", "a_b *one* two"]);
  editor.commands.selectAll();
  expect(copy()["text/plain"]).toBe(content);
});
