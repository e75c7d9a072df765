// @vitest-environment jsdom
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { connect, createStorage, mount, open } from "./open.ts";

beforeEach(() => void vi.useFakeTimers({ shouldAdvanceTime: true }));
afterEach(() => void vi.useRealTimers());
const wait = (seconds) => vi.advanceTimersByTimeAsync(seconds * 1000);
const never = () => new Promise(() => {});

describe("a save", () => {
  it("that fails keeps the text, and is tried again", async () => {
    const { line, session, type, stored } = await open("a\n");
    line.isDown = true;
    type("a|", "b");
    await expect(session.flush()).rejects.toThrow("Offline.");
    expect(session.getState()).toMatchObject({ status: "error", error: { message: "Offline." } });
    line.isDown = false;
    await wait(2);
    expect([await stored(), session.getState().status, localStorage.length]).toEqual(["ab\n", "saved", 0]);
  });

  it("whose answer is lost is not applied twice", async () => {
    const { documents, workspace, session, press, type, save } = await open("a\n");
    vi.spyOn(documents, "edit").mockImplementationOnce(async (...request) => {
      await workspace.documents.edit(...request);
      throw new TypeError("fetch failed");
    });
    press("Enter", "a|");
    type(null, "b");
    await expect(session.flush()).rejects.toThrow("fetch failed");
    type(null, "c");
    expect(await save()).toBe("a\n\nbc\n");
  });

  it("that hangs is given up and tried again, and changes nothing if it arrives after all", async () => {
    const { documents, workspace, session, press, type, stored } = await open("a\n", { saveDelay: 500 });
    const edit = vi.spyOn(documents, "edit").mockImplementationOnce(never);
    press("Enter", "a|");
    type(null, "b");
    await wait(5);
    expect(session.getState().status).toBe("saving");
    await wait(5.7);
    expect(session.getState()).toMatchObject({ status: "error", error: { code: "storage_failed" } });
    await wait(2);
    expect(session.getState().status).toBe("saved");
    await expect(workspace.documents.edit(...edit.mock.calls[0])).rejects.toMatchObject({ code: "conflict" });
    expect(await stored()).toBe("a\n\nb\n");
  });
});

describe("text typed offline", () => {
  it("costs no call for each keystroke", async () => {
    const { line, documents, type } = await open("a\n", { saveDelay: 500 });
    line.isDown = true;
    const calls = [vi.spyOn(documents, "edit"), vi.spyOn(documents, "blocksSince")];
    for (let key = 0; key < 200; key++) {
      type(null, "x");
      await wait(0.1);
    }
    expect(calls.flatMap(({ mock }) => mock.calls).length).toBeLessThan(10);
    line.isDown = false;
  });

  it("lands long after its editor has gone", async () => {
    const { line, editor, type, stored } = await open("a\n");
    line.isDown = true;
    type("a|", "b");
    editor.destroy();
    await wait(600);
    line.isDown = false;
    await wait(15);
    expect([await stored(), localStorage.length]).toEqual(["ab\n", 0]);
  });

  it("shows once when its document is opened again", async () => {
    const { line, remote, id, editor, press, type, stored } = await open("a\n");
    line.isDown = true;
    press("Enter", "a|");
    type(null, "b");
    editor.destroy();
    await wait(75);
    line.isDown = false;
    const again = mount(remote, id);
    await wait(0.1);
    expect([await stored(), again.editor.state.doc.textContent]).toEqual(["a\n\nb\n", "ab"]);
  });

  async function reloadOffline(content, act) {
    const drafts = createStorage();
    const opened = await open(content, { drafts });
    opened.line.isDown = true;
    await act(opened);
    window.dispatchEvent(new Event("pagehide"));
    return { ...opened, left: drafts.copy() };
  }

  it("outlives a reload, beside what others did meanwhile", async () => {
    const { workspace, id, left, replace, stored } = await reloadOffline(
      "_one_ two\n\ngone\n\n* x\n",
      (page) => {
        page.type("two|", " three");
        page.editor.commands.deleteRange({ from: page.at("|gone") - 1, to: page.at("gone|") + 1 });
        page.press("Enter", "three|");
        page.paste({ "text/plain": "__new__\n\n+ y\n" });
      },
    );
    await replace("_one_", "_1_");
    const { session } = mount(workspace, id, { drafts: left });
    await session.flush();
    expect([await stored(), left.length]).toEqual(["_1_ two three\n\n__new__\n\n+ y\n\n* x\n", 0]);
  });

  it("keeps a cell that Markdown hides", async () => {
    const table = "| a |\n|---|\n| b | hidden |\n";
    const { workspace, id, left, stored } = await reloadOffline(table, ({ type }) => type("b|", "!"));
    await mount(workspace, id, { drafts: left }).session.flush();
    expect(await stored()).toBe(table.replace("b", "b!"));
  });

  it("lands when the next page opens another document", async () => {
    const { workspace, left, stored } = await reloadOffline("a\n", ({ type }) => type("a|", "b"));
    const other = await workspace.documents.create({ title: "Other" });
    mount(workspace, other.id, { drafts: left });
    await wait(0.1);
    expect([await stored(), left.length]).toEqual(["ab\n", 0]);
  });

  it("is not added twice if the last save did land", async () => {
    const { workspace, id, left, stored } = await reloadOffline("a\n", async (page) => {
      page.line.isDown = false;
      vi.spyOn(page.documents, "edit").mockImplementation((...request) =>
        page.workspace.documents.edit(...request).then(never),
      );
      page.press("Enter", "a|");
      page.type(null, "b");
      page.session.flush().catch(() => {});
      await wait(0.1);
      page.line.isDown = true;
      page.type(null, "c");
    });
    await mount(workspace, id, { drafts: left }).session.flush();
    expect(await stored()).toBe("a\n\nbc\n");
    await wait(11);
  });

  it("never reaches another person, or another document with the same id", async () => {
    const { docs, workspace, id, left } = await reloadOffline("a\n", ({ type }) => type("a|", " secret"));
    const stranger = docs.workspace("stranger");
    await stranger.import(await workspace.export());
    const readAs = async (handle) => {
      const { session, editor } = mount(connect(handle).remote, id, { drafts: left });
      await session.flush();
      return editor.state.doc.textContent;
    };
    expect([await readAs(stranger), await readAs(docs.workspace("user", { actor: "colleague" }))]).toEqual([
      "a",
      "a",
    ]);
    await workspace.documents.purge(id);
    await wait(1);
    await workspace.documents.create({ id, title: "Again", content: "a\n" });
    expect(await readAs(workspace)).toBe("a");
    expect(left.length).toBe(1);
    vi.setSystemTime(Date.now() + 31 * 24 * 3600_000);
    await readAs(workspace);
    expect(left.length).toBe(0);
  });
});
