// @vitest-environment jsdom
import { expect, it, vi } from "vitest";
import { open } from "./open.ts";

async function propose(content, ...pairs) {
  const opened = await open(content);
  const edits = pairs.map(([find, text]) => ({ op: "replaceText", find, content: text }));
  const proposal = await opened.workspace.proposals.create(opened.id, edits);
  await vi.waitFor(() => expect(opened.all(".agent-docs-change")).toHaveLength(pairs.length));
  const click = (index, action) => opened.all(`[data-action=${action}]`)[index].click();
  return {
    ...opened,
    click,
    statusOf: async () => (await opened.workspace.proposals.get(proposal.id)).status,
  };
}

it("shows each change by its block, item or row, and applies those accepted", async () => {
  const content = "one\n\n- x\n- two\n\n| h |\n|---|\n| three |\n";
  const { all, click, save, session, statusOf, editor } = await propose(
    content,
    ["one", "1"],
    ["two", "2"],
    ["three", "3"],
  );
  expect(all(".agent-docs-removed").map(({ tagName }) => tagName)).toEqual(["P", "LI", "TR"]);
  expect(all(".agent-docs-diff ins").map(({ textContent }) => textContent)).toEqual(["1", "2", "3"]);
  click(0, "accept");
  click(1, "reject");
  expect(all(".agent-docs-change").map(({ dataset }) => dataset.state)).toEqual([
    "accepted",
    "rejected",
    "pending",
  ]);
  expect([await save(), session.getState().pendingChanges]).toEqual([content, 1]);
  click(2, "accept");
  expect(await save()).toBe("1\n\n- x\n- two\n\n| h |\n|---|\n| 3 |\n");
  expect([await statusOf(), editor.state.doc.textContent, all(".agent-docs-change")]).toEqual([
    "partial",
    "1xtwoh3",
    [],
  ]);
});

it("shows a move where it goes, and what a deletion does to its neighbours", async () => {
  const { workspace, id, all } = await open("- a\n\nP\n\n    code\n\nfirst\n\nlast\n");
  await workspace.proposals.create(id, [
    { op: "delete", ref: 3 },
    { op: "move", ref: 6, before: 5 },
  ]);
  await vi.waitFor(() =>
    expect(all(".agent-docs-removed").map(({ textContent }) => textContent)).toEqual(["P", "last"]),
  );
  expect(all("[data-kind=move]")[0].nextSibling.textContent).toBe("first");
  expect(all("[data-kind=delete] ins")[0].textContent).toContain("<!-- -->");
});

it("rejects", async () => {
  const { click, save, statusOf } = await propose("one\n", ["one", "1"]);
  click(0, "reject");
  expect([await save(), await statusOf()]).toEqual(["one\n", "rejected"]);
});

it("keeps a change to an item acceptable while the person types in another", async () => {
  const { click, type, save } = await propose("- a\n- two\n", ["two", "2"]);
  type("a|", "!");
  click(0, "accept");
  expect(await save()).toBe("- a!\n- 2\n");
});

it("says so when an accepted change would overwrite typed text", async () => {
  const { click, type, stored, session, statusOf } = await propose("one\n", ["one", "1"]);
  type("one|", "!");
  click(0, "accept");
  await vi.waitFor(() =>
    expect(session.getState()).toMatchObject({ status: "error", error: { code: "conflict" } }),
  );
  expect([await stored(), await statusOf()]).toEqual(["one!\n", "conflict"]);
});

it("shows a streaming edit until it is done", async () => {
  const { workspace, id, all } = await open("a\n\nb\n");
  const stream = (ref, content, done = false) =>
    workspace.proposals.preview({
      toolCallId: "call",
      documentId: id,
      edits: [{ op: "insertAfter", ref, content }],
      done,
    });
  const shown = () =>
    all("[data-state=streaming]").map((note) => [
      note.previousSibling.textContent,
      note.querySelector("ins").textContent,
    ]);
  await stream("#", "");
  await stream("1", "Hel");
  await vi.waitFor(() => expect(shown()).toEqual([["a", "Hel"]]));
  await stream("@end", "Hello");
  await vi.waitFor(() => expect(shown()).toEqual([["b", "Hello"]]));
  await stream("@end", "Hello", true);
  await vi.waitFor(() => expect(shown()).toEqual([]));
});

it("renders no HTML and no script link, from a document or a proposal", async () => {
  const hostile =
    "<script>alert(1)</script>\n\na <img src=x onerror=alert(1)> [b](javascript:alert(1)) [c](java&#9;script:alert(1))";
  const { all, editor } = await propose(`${hostile}\n\nend\n`, ["end", `${hostile} ![](/pixel.png)`]);
  expect(all("script, img[src], [onerror]")).toEqual([]);
  expect(all("a").filter((link) => (link as HTMLAnchorElement).protocol === "javascript:")).toEqual([]);
  expect(editor.view.dom.textContent).toContain("<script>alert(1)</script>");
});
