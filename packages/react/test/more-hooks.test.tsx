// @vitest-environment jsdom
import { act, waitFor } from "@testing-library/react";
import { expect, it } from "vitest";
import {
  useActivity,
  useConversation,
  useConversations,
  useDocument,
  useDocuments,
  useHistory,
  useLinks,
  useMemory,
  useMemoryList,
  usePermissions,
  useProposals,
  useSearch,
} from "../src/index.ts";
import { mount, setup } from "./harness.tsx";

it("lists memories with their source, and corrects one only as it was read", async () => {
  const { workspace } = setup();
  const { id } = await workspace.memory.remember({ content: "Likes tea" }, { sessionId: "chat" });
  const { result } = mount(workspace, () => ({ list: useMemoryList(), one: useMemory(id) }));
  await waitFor(() =>
    expect(result.current.list.items).toMatchObject([
      { content: "Likes tea", source: { sessionId: "chat" } },
    ]),
  );
  const [read] = result.current.list.items;
  await act(() => result.current.list.update(read, { content: "Likes coffee", pinned: true }));
  await waitFor(() =>
    expect(result.current.one.data).toMatchObject({ content: "Likes coffee", pinned: true }),
  );
  await act(() =>
    expect(result.current.list.update(read, { content: "Old" })).rejects.toMatchObject({ code: "conflict" }),
  );
  const opening = { ...result.current.list.items[0], abridged: true };
  for (const patch of [{ content: "Li" }, { metadata: {} }])
    await expect(result.current.list.update(opening, patch)).rejects.toThrow("abridged");
  await act(() => result.current.list.forget(id));
  expect(result.current.list.items).toEqual([]);
});

it("shows a memory's new key, which makes no new version", async () => {
  const { workspace } = setup();
  const { id } = await workspace.memory.remember({ content: "Likes tea" });
  const { result } = mount(workspace, () => useDocument(id));
  await waitFor(() => expect(result.current.data?.key).toBe(null));
  await workspace.memory.remember({ content: "Likes tea", key: "drink" });
  await waitFor(() => expect(result.current.data).toMatchObject({ key: "drink", version: 1 }));
});

it("follows conversations, and deletes one", async () => {
  const { workspace } = setup();
  await workspace.conversations.append("chat", [{ role: "user", text: "Hello" }]);
  const { result } = mount(workspace, () => ({ all: useConversations(), one: useConversation("chat") }));
  await waitFor(() => expect(result.current.all.items).toMatchObject([{ opening: "Hello" }]));
  await workspace.conversations.append("chat", [{ role: "assistant", text: "Hi" }]);
  await waitFor(() => expect(result.current.one.data.messages).toHaveLength(2));
  await act(() => result.current.all.remove("chat"));
  await waitFor(() => expect(result.current.one.error).toMatchObject({ code: "not_found" }));
});

it("pages a search, and starts over with new text", async () => {
  const { workspace } = setup();
  for (const title of "abcde") await workspace.documents.create({ title, content: `Launch plan ${title}` });
  const { result, rerender } = mount(
    workspace,
    (text) => useSearch(text, { limit: 2, debounceMs: 0 }),
    "launch",
  );
  for (const [count, hasMore] of [
    [2, true],
    [4, true],
    [5, false],
  ]) {
    await waitFor(() =>
      expect([new Set(result.current.data?.map(({ title }) => title)).size, result.current.hasMore]).toEqual([
        count,
        hasMore,
      ]),
    );
    act(result.current.loadMore);
  }
  rerender("plan");
  await waitFor(() => expect(result.current.data).toHaveLength(2));
});

it("tells what is allowed, who did what, and what links here", async () => {
  const { docs, workspace } = setup();
  const { id } = await workspace.documents.create({ title: "Budget" });
  const { result } = mount(docs.workspace("ann", { role: "suggester" }), () => ({
    permissions: usePermissions().data,
    activity: useActivity({ actor: "bo" }).items,
    links: useLinks(id).data,
  }));
  await waitFor(() =>
    expect(result.current).toMatchObject({
      permissions: { propose: true, write: false },
      links: { incoming: [] },
    }),
  );
  await docs.workspace("ann", { actor: "bo" }).documents.create({ title: "Plan", content: "See [[Budget]]" });
  await waitFor(() =>
    expect(result.current).toMatchObject({
      activity: [{ action: "created" }],
      links: { incoming: [{ title: "Plan" }] },
    }),
  );
});

it("shows that a pending change has gone stale", async () => {
  const { workspace } = setup();
  const { id } = await workspace.documents.create({ title: "Plan", content: "Monday" });
  await workspace.proposals.create(id, [{ op: "replaceText", find: "Monday", content: "Friday" }]);
  const { result } = mount(workspace, () => useProposals({ status: "pending" }));
  await waitFor(() => expect(result.current.items).toHaveLength(1));
  await workspace.documents.update(id, { content: "Sunday" });
  await waitFor(() => expect(result.current.items[0].changes[0].stale).toBe(true));
});

it("does not let a form's older copy erase what the hook has seen since", async () => {
  const { workspace } = setup();
  const { id } = await workspace.documents.create({ title: "Plan", content: "one" });
  const draft = { ...(await workspace.documents.get(id)), content: "draft" };
  await workspace.documents.update(id, { content: "two" });
  const { result } = mount(workspace, () => useDocument(id));
  await waitFor(() => expect(result.current.data?.content).toBe("two"));
  await act(() => expect(result.current.update(draft)).rejects.toMatchObject({ code: "conflict" }));
});

it("reverts in a history that has been pruned", async () => {
  const { workspace } = setup();
  const { id } = await workspace.documents.create({ title: "Plan", content: "1" });
  await workspace.documents.update(id, { content: "2" });
  await workspace.history.prune({ before: "2999-01-01" });
  await workspace.documents.update(id, { content: "3" });
  const { result } = mount(workspace, () => useHistory(id));
  await waitFor(() => expect(result.current.newest).toBe(3));
  await act(() => result.current.revert(2));
  expect((await workspace.documents.get(id)).content).toBe("2");
});

it("reports an option that it does not know", async () => {
  const { result } = mount(setup().workspace, () => useDocuments({ tags: "a" }));
  await waitFor(() =>
    expect(result.current.error).toMatchObject({
      code: "invalid_input",
      message: expect.stringContaining("tags"),
    }),
  );
});
