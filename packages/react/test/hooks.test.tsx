// @vitest-environment jsdom
import { act, waitFor } from "@testing-library/react";
import { describe, expect, it, vi } from "vitest";
import {
  type DocumentsOptions,
  useDocument,
  useDocuments,
  useHistory,
  useMemories,
  useProposal,
  useProposals,
  useSearch,
  useShares,
  useTree,
} from "../src/index.ts";
import { mount, setup } from "./harness.tsx";

const titles = (items: { title: string }[] = []) => items.map(({ title }) => title);

describe("useDocuments", () => {
  it("loads, filters by type and follows events", async () => {
    const { workspace } = setup();
    const { result } = mount(workspace, () => useDocuments({ type: "document" }));
    expect(result.current).toMatchObject({ loading: true, items: [] });
    await waitFor(() => expect(result.current.loading).toBe(false));
    await workspace.memory.remember({ content: "Likes tea" });
    await workspace.documents.create({ title: "Plan" });
    await waitFor(() => expect(titles(result.current.items)).toEqual(["Plan"]));
  });

  it("asks once for a typed keyword, and keeps the list on show meanwhile", async () => {
    const { workspace } = setup();
    for (const title of ["Budget", "Trip"]) await workspace.documents.create({ title });
    const { result, rerender, renders } = mount(workspace, useDocuments, {} as DocumentsOptions);
    await waitFor(() => expect(result.current.items).toHaveLength(2));
    const list = vi.spyOn(workspace.documents, "list");
    renders.length = 0;
    for (const keyword of ["b", "bu", "bud"]) rerender({ keyword, debounceMs: 30 });
    expect(result.current.loading).toBe(true);
    await waitFor(() => expect(titles(result.current.items)).toEqual(["Budget"]));
    expect(list.mock.calls).toMatchObject([[{ keyword: "bud" }]]);
    expect(renders.every(({ items }) => items.length > 0)).toBe(true);
  });

  it("turns pages, steps back from an emptied one, and starts over with a new filter", async () => {
    const { workspace } = setup();
    for (const id of ["a", "b", "c"]) await workspace.documents.create({ id, title: id });
    const { result, rerender } = mount(workspace, useDocuments, { pageSize: 1 } as DocumentsOptions);
    await waitFor(() => expect(result.current.pageCount).toBe(3));
    act(() => result.current.setPage(3));
    await waitFor(() => expect(titles(result.current.items)).toEqual(["a"]));
    await act(() => result.current.remove("a"));
    await waitFor(() => expect(result.current).toMatchObject({ page: 2, items: [{ id: "b" }] }));
    rerender({ pageSize: 1, type: "document" });
    await waitFor(() => expect(result.current).toMatchObject({ page: 1, items: [{ id: "c" }] }));
  });
});

describe("useDocument", () => {
  async function opened() {
    const { workspace } = setup();
    await workspace.documents.create({ id: "a", title: "A", content: "Room 4" });
    const hook = mount(workspace, useDocument, "a" as string | null);
    await waitFor(() => expect(hook.result.current.data?.content).toBe("Room 4"));
    return { workspace, ...hook };
  }

  it("never overwrites a version that it did not show", async () => {
    const { workspace, result } = await opened();
    const { update } = result.current;
    await workspace.documents.update("a", { content: "Room 9" });
    await act(() => expect(update({ content: "Room 4, 10:00" })).rejects.toMatchObject({ code: "conflict" }));
    expect(result.current.data?.content).toBe("Room 9");
  });

  it("does not conflict with its own quick saves", async () => {
    const { result } = await opened();
    const { update } = result.current;
    await act(() => Promise.all(["1", "12", "123"].map((content) => update({ content }))));
    expect(result.current.data).toMatchObject({ content: "123", version: 4 });
  });

  it("builds on its own edit, but not on what came before that unseen", async () => {
    const { workspace, result } = await opened();
    const { edit, update } = result.current;
    const append = (content) => [{ op: "insertAfter" as const, ref: "@end", content }];
    await act(() => edit(append("mine")).then(() => update({ title: "B" })));
    await act(async () => {
      await workspace.documents.edit("a", append("theirs"));
      await edit(append("more"));
      await expect(update({ content: "" })).rejects.toMatchObject({ code: "conflict" });
    });
    expect(result.current.data).toMatchObject({
      title: "B",
      content: expect.stringMatching(/mine\s+theirs\s+more/),
    });
  });

  it("gives an error and no data once the document is gone, and recovers", async () => {
    const { workspace, result } = await opened();
    await act(() => result.current.remove());
    await waitFor(() =>
      expect(result.current).toMatchObject({ data: undefined, error: { code: "not_found" } }),
    );
    await workspace.documents.restore("a");
    await waitFor(() => expect(result.current).toMatchObject({ data: { id: "a" }, error: undefined }));
  });

  it("reads and writes nothing without an id", async () => {
    const { result, rerender } = await opened();
    rerender(null);
    expect(result.current).toMatchObject({ data: undefined, loading: false });
    await expect(result.current.update({ title: "B" })).rejects.toMatchObject({ code: "invalid_input" });
  });
});

it("useTree moves", async () => {
  const { workspace } = setup();
  for (const id of ["a", "b"]) await workspace.documents.create({ id, title: id });
  const { result } = mount(workspace, useTree);
  await act(() => result.current.move("b", { parentId: "a" }));
  await waitFor(() => expect(result.current.data).toMatchObject([{ id: "a", children: [{ id: "b" }] }]));
});

it("useMemories remembers and forgets", async () => {
  const { result } = mount(setup().workspace, () => useMemories());
  const { id } = await act(() => result.current.remember({ content: "Likes tea" }));
  await waitFor(() => expect(result.current.items).toMatchObject([{ id, type: "memory" }]));
  await act(() => result.current.forget(id));
  await waitFor(() => expect(result.current.items).toEqual([]));
});

it("useSearch follows the text and the documents", async () => {
  const { workspace } = setup();
  const { result, rerender } = mount(workspace, (text: string) => useSearch(text, { debounceMs: 5 }), " ");
  expect(result.current).toMatchObject({ data: undefined, loading: false });
  rerender("预算");
  await waitFor(() => expect(result.current.data).toEqual([]));
  await workspace.documents.create({ title: "报告", content: "下周三提交预算报告" });
  await waitFor(() => expect(titles(result.current.data)).toEqual(["报告"]));
  rerender("");
  expect(result.current.data).toBeUndefined();
});

it("useProposals lists what waits, and useProposal follows one to its end", async () => {
  const { workspace } = setup();
  await workspace.documents.create({ id: "a", title: "A", content: "Monday" });
  const { result } = mount(workspace, () => useProposals({ status: "pending" }));
  const { id } = await workspace.proposals.create("a", [
    { op: "replaceText", find: "Monday", content: "Friday" },
  ]);
  const one = mount(workspace, useProposal, id);
  await waitFor(() => expect(result.current.items).toMatchObject([{ id }]));
  await act(() => result.current.accept(id));
  await waitFor(() =>
    expect([result.current.items, one.result.current.data?.status]).toEqual([[], "applied"]),
  );
});

it("useHistory reverts, but not over a version that it has not seen", async () => {
  const { workspace } = setup();
  await workspace.documents.create({ id: "a", title: "A", content: "one" });
  await workspace.documents.update("a", { content: "two" });
  const { result } = mount(workspace, () => useHistory("a"));
  await waitFor(() => expect(result.current.items).toHaveLength(2));
  const { revert } = result.current;
  await workspace.documents.update("a", { content: "three" });
  await act(() => expect(revert(1)).rejects.toMatchObject({ code: "conflict" }));
  await waitFor(() => expect(result.current.items).toHaveLength(3));
  await act(() => result.current.revert(1));
  expect(await workspace.documents.get("a")).toMatchObject({ content: "one", version: 4 });
});

it("useShares creates and revokes", async () => {
  const { workspace } = setup();
  await workspace.documents.create({ id: "a", title: "A" });
  const { result } = mount(workspace, useShares, "a");
  const { id } = await act(() => result.current.create());
  await waitFor(() => expect(result.current.data).toMatchObject([{ id }]));
  await act(() => result.current.revoke(id));
  await waitFor(() => expect(result.current.data).toEqual([]));
});
