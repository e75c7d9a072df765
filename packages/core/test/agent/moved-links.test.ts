import { describe, expect, it } from "vitest";
import { type Call, latest, plan } from "./harness.ts";

const { setUp } = latest;
const edit = (one: object, docId: string): Call => ["editDocument", { docId, edits: [one] }];

describe("links", () => {
  const guide = [
    "# Guide",
    "- [Set-up](#set-up-安装) or [[#Set-up 安装]]\n  - [use](#use)",
    "## Set-up 安装",
    "![](img/a.png) [api](./API.md#x) [top](/Notes.md) [[API]] [use](#use) [here](#set-up-%E5%AE%89%E8%A3%85) [d] `[c](#use)`",
    "## Use",
    "[![](b.png)](API.md)",
    "[d]: ../Notes.md\n",
  ].join("\n\n");
  async function withFolder(...call: Call) {
    const setting = await setUp(plan, { approve: () => true });
    await setting.workspace.documents.createAll([
      { id: "docs", title: "My docs" },
      { id: "guide", parentId: "docs", title: "Guide", content: guide },
      {
        id: "api",
        parentId: "docs",
        title: "API",
        content: "[a](Guide.md#set-up-安装) [b](Guide.md#use) [[Guide]]\n",
      },
      { id: "notes", title: "Notes", content: "[[Guide#Set-up 安装|how]]\n" },
    ]);
    expect(await setting.call(call[0], call[1])).toMatchObject({ status: "applied" });
    return setting;
  }

  it("follow a section to another folder", async () => {
    const { body } = await withFolder(
      ...edit({ op: "move", ref: "Set-up 安装", section: true, toDocId: "notes" }, "guide"),
    );
    expect(await body("notes")).toBe(
      "[[#Set-up 安装|how]]\n\n## Set-up 安装\n\n![](My%20docs/img/a.png) [api](./My%20docs/API.md#x) [top](/Notes.md) [[API]] [use](My%20docs/Guide.md#use) [here](#set-up-%E5%AE%89%E8%A3%85) [d] `[c](#use)`\n\n[d]: ./Notes.md\n",
    );
    expect(await body("guide")).toContain(
      "- [Set-up](../Notes.md#set-up-安装) or [[Notes#Set-up 安装]]\n  - [use](#use)",
    );
    expect(await body("api")).toBe("[a](../Notes.md#set-up-安装) [b](Guide.md#use) [[Guide]]\n");
  });

  it("follow several sections that one call splits off", async () => {
    const edits = ["Set-up 安装", "Use"].map((ref) => ({ op: "split", ref }));
    const { body, workspace } = await withFolder("editDocument", { docId: "guide", edits });
    const [{ id }] = await workspace.documents.tree({ parentId: "guide" });
    expect(await body(id)).toMatch(/\(\.\.\/img\/a.png\) \[api\]\(\.\.\/API.md#x\).*\[use\]\(Use.md#use\)/);
    expect(await body("guide")).toContain(
      "(Guide/Set-up%20安装.md#set-up-安装) or [[My docs/Guide/Set-up 安装#Set-up 安装]]\n  - [use](Guide/Use.md#use)",
    );
    const use = (await workspace.documents.tree({ parentId: "guide" }))[1];
    expect(await body(use.id)).toContain("[![](../b.png)](../API.md)");
    const { outgoing } = await workspace.documents.links("api");
    expect(outgoing.map(({ title }) => title)).toEqual(["Set-up 安装", "Use", "Guide"]);
  });

  it("follow a merged document", async () => {
    const { body } = await withFolder("document", { action: "merge", docId: "guide", toDocId: "notes" });
    expect(await body("notes")).toMatch(/^\[\[#Set-up.*\[use\]\(#use\).*\(My%20docs\/img\/a.png\)/s);
    expect(await body("api")).toBe("[a](../Notes.md#set-up-安装) [b](../Notes.md#use) [[Notes]]\n");
  });
});

/** Moves the section at `ref` from F/Guide to the document "plan", which is at the top. */
async function moveOut(content: string, ref: string, ...others: object[]) {
  const { workspace, call, body } = await setUp("", { approve: () => true });
  await workspace.documents.createAll([
    { id: "f", title: "F" },
    { id: "guide", parentId: "f", title: "Guide", content },
    { title: "Index" },
    { parentId: "f", title: "Index" },
  ]);
  const edits = [...others, { op: "move", ref, section: true, toDocId: "plan" }];
  expect(await call("editDocument", { docId: "guide", edits })).toMatchObject({ status: "applied" });
  return { left: await body("guide"), moved: await body() };
}

it.each([
  ["## C\n\n## C++", ["[[#C]]", "[a](#c)"], ["[[#C++]]", "[a](#c-1)"]],
  ["## C++\n\n## C", ["[[#C++]]"], ["[[#C]]"]],
  ["## v1 2\n\n## v12", ["[a](#v1-2)", "[[#v1 2]]"], ["[a](#v12)", "[[#v12]]"]],
  ["## A & B: 1.0\n\n## B", ["[a](#a--b-10)", "[a](#a-b-1-0)", "[[#A & B 1.0]]"], ["[a](#a--b-10-1)"]],
  ['## Form\n\n```html\n<input name="email" id="x">\n```\n\n## Email', [], ["[a](#email)", "[a](#x)"]],
  ['## A {#one}\n\n<a id="two"></a> ^b\n\n## B', ["[a](#one)", "[a](#two)", "[[#^b]]"], ["[[#B]]"]],
])("changes only the links that lead into the first section of %j", async (sections, leaving, staying) => {
  const { left } = await moveOut(`${[...leaving, ...staying].join(" ")}\n\n${sections}\n`, "2");
  const followed = leaving.map((link) => link.replace("[[#", "[[Plan#").replace("(#", "(../Plan.md#"));
  expect(left.split("\n")[0]).toBe([...followed, ...staying].join(" "));
});

it("keeps moved links on their course, and a site's placeholders as they are", async () => {
  const { moved } = await moveOut("## A\n\n[[Index]] [[F]] [a](../) [b]({{url}}/b) ![](@/c.png)\n", "A");
  expect(moved).toBe("## A\n\n[[F/Index]] [[F]] [a](./) [b]({{url}}/b) ![](@/c.png)\n");
});

it("mends links beside the call's other edits, and leaves the blocks that those change", async () => {
  const { left } = await moveOut(
    "Intro [a](#a)\n\n[b](#a)\n\n## Old\n\n[c](#a)\n\n## A\n",
    "A",
    { op: "replaceText", find: "Intro", content: "Start" },
    { op: "delete", ref: "Old", section: true },
  );
  expect(left).toBe("Start [a](#a)\n\n[b](../Plan.md#a)\n");
});

it("changes no other byte of a block that links", async () => {
  const lines = [
    '\uFEFF---\nup: "@"\n---\n\n7.  one\n7.  @  \n\t* [ ] @\n\t  more\n7.  z\n\t* y @\n\t\t+ deep',
    "|a|b|\n|-|-|\n|@   | 2|\n\n> - q @\n>   r\n\nT @\n===\nend @  \n\n## A",
  ];
  const saved = (link: string) => lines.join("\n\n").replaceAll("\n", "\r\n").replaceAll("@", link);
  const { left } = await moveOut(saved("[[#A]]"), "A");
  expect(left.trimEnd()).toBe(saved("[[Plan#A]]").replace("## A", "").trimEnd());
});
