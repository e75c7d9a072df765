// @vitest-environment jsdom
import { AgentDocsError } from "@agent-docs/core";
import { act, render, renderHook, waitFor } from "@testing-library/react";
import { renderToString } from "react-dom/server";
import { expect, it, onTestFinished, vi } from "vitest";
import {
  AgentDocsProvider,
  useDocument,
  useDocuments,
  useHistory,
  useMemories,
  useProposals,
  useSearch,
  useTree,
} from "../src/index.ts";
import { mount, setup } from "./harness.tsx";

const hooks = {
  edited: () => useDocument("a"),
  other: () => useDocument("b"),
  editedHistory: () => useHistory("a"),
  otherHistory: () => useHistory("b"),
  list: () => useDocuments(),
  memories: () => useMemories(),
  tree: () => useTree(),
  proposals: () => useProposals(),
  search: () => useSearch("secret", { type: "memory" }),
};

function Probe({ name, rendered }: { name: keyof typeof hooks; rendered: Set<string> }) {
  rendered.add(name);
  return hooks[name]().loading ? "loading" : null;
}

function Count() {
  const { loading, items } = useDocuments();
  return <p>{loading ? "Loading" : items.length}</p>;
}

async function seeded() {
  const { docs, workspace } = setup();
  for (const id of ["a", "b"])
    await workspace.documents.create({ id, title: "secret", content: "secret plan" });
  await workspace.memory.remember({ content: "secret wish" });
  await workspace.proposals.create("b", [{ op: "replaceText", find: "plan", content: "idea" }]);
  return { docs, workspace };
}

it("re-renders only the hooks that show an edit, over one subscription", async () => {
  const { workspace } = await seeded();
  const subscribe = vi.spyOn(workspace, "subscribe");
  const rendered = new Set<string>();
  const probes = (Object.keys(hooks) as (keyof typeof hooks)[]).map((name) => (
    <Probe key={name} name={name} rendered={rendered} />
  ));
  const { container } = render(<AgentDocsProvider workspace={workspace}>{probes}</AgentDocsProvider>, {
    reactStrictMode: true,
  });
  await waitFor(() => expect(container.textContent).toBe(""));
  rendered.clear();
  const get = vi.spyOn(workspace.documents, "get");
  await act(async () => {
    await workspace.documents.edit("a", [{ op: "replaceText", find: "plan", content: "map" }]);
    await new Promise((resolve) => setTimeout(resolve, 50));
  });
  await waitFor(() => expect([...rendered].sort()).toEqual(["edited", "editedHistory", "list"]));
  expect(get.mock.calls).toEqual([["a"]]);
  expect(subscribe).toHaveBeenCalledTimes(1);
});

it("shows nothing of the old user in any render after the workspace changes", async () => {
  const { docs, workspace } = await seeded();
  const { result, renders, switchTo } = mount(workspace, () =>
    Object.values(hooks).map((useHook) => useHook()),
  );
  await waitFor(() => expect(result.current.every(({ data }) => data)).toBe(true));
  switchTo(docs.workspace("bob"));
  expect(renders[0]?.every(({ data, loading }) => loading && data === undefined)).toBe(true);
  await workspace.documents.update("a", { title: "secret too" });
  await waitFor(() => expect(result.current.some(({ loading }) => loading)).toBe(false));
  expect(JSON.stringify(renders)).not.toContain("secret");
});

it("drops a slow reply once the inputs have changed or a newer one has come", async () => {
  const { workspace } = await seeded();
  const old = await workspace.documents.get("a");
  const slow = Promise.withResolvers<typeof old>();
  const get = vi
    .spyOn(workspace.documents, "get")
    .mockReturnValueOnce(slow.promise)
    .mockReturnValueOnce(slow.promise);
  const { result, rerender, renders } = mount(workspace, useDocument, "a");
  await waitFor(() => expect(get).toHaveBeenCalledTimes(1));
  rerender("b");
  await waitFor(() => expect(get).toHaveBeenCalledTimes(2));
  await act(() => result.current.refresh());
  await act(async () => slow.resolve(old));
  expect(result.current.data?.id).toBe("b");
  expect(renders.some(({ data }) => data?.id === "a")).toBe(false);
});

it("reads nothing for an event that its data already shows, or that lies outside it", async () => {
  const { workspace } = await seeded();
  await workspace.documents.create({ id: "child", parentId: "b", title: "Child" });
  const late = (listener, options) =>
    workspace.subscribe((event) => setTimeout(() => listener(event), 10), options);
  const { result } = mount({ ...workspace, subscribe: late }, () => [
    useDocument("a"),
    useTree({ parentId: "b" }),
  ]);
  await waitFor(() => expect(result.current.every(({ data }) => data)).toBe(true));
  const [get, tree] = [vi.spyOn(workspace.documents, "get"), vi.spyOn(workspace.documents, "tree")];
  await act(() => result.current[0].update({ title: "Renamed" }));
  await workspace.documents.update("child", { title: "Renamed" });
  await waitFor(() => expect(result.current[1].data[0].title).toBe("Renamed"));
  expect([get.mock.calls.length, tree.mock.calls.length]).toEqual([1, 1]);
});

it("shows an action's outcome when it resolves, though a later action has overtaken its read", async () => {
  const { workspace } = await seeded();
  const { result } = mount({ ...workspace, subscribe: (_, { onReady }) => onReady(0) ?? (() => {}) }, () =>
    useDocuments(),
  );
  await waitFor(() => expect(result.current.items).toHaveLength(3));
  const { list } = workspace.documents;
  const delays = [10, 40];
  vi.spyOn(workspace.documents, "list").mockImplementation((input) =>
    new Promise((resolve) => setTimeout(resolve, delays.shift())).then(() => list(input)),
  );
  await act(() => Promise.race(["c", "d"].map((title) => result.current.create({ title }))));
  expect(result.current.items).toHaveLength(5);
});

it("reads once more, and only once, for events that come during a read", async () => {
  const { workspace } = await seeded();
  const old = await workspace.documents.get("a");
  const slow = Promise.withResolvers<typeof old>();
  const get = vi.spyOn(workspace.documents, "get").mockReturnValueOnce(slow.promise);
  const { result } = mount(workspace, useDocument, "a");
  await waitFor(() => expect(get).toHaveBeenCalled());
  for (const title of ["1", "2", "3"]) await workspace.documents.update("a", { title });
  slow.resolve(old);
  await waitFor(() => expect(result.current.data?.title).toBe("3"));
  expect(get).toHaveBeenCalledTimes(2);
});

it("keeps its data through a network failure, and tries again by itself", async () => {
  const { workspace } = await seeded();
  const { result } = mount(workspace, useTree);
  await waitFor(() => expect(result.current.data).toHaveLength(2));
  vi.spyOn(workspace.documents, "tree").mockRejectedValueOnce(
    new AgentDocsError("storage_failed", "Offline"),
  );
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  await act(() => result.current.refresh());
  expect(result.current).toMatchObject({ data: { length: 2 }, error: { message: "Offline" } });
  await act(() => vi.advanceTimersByTimeAsync(5000));
  expect(result.current.error).toBeUndefined();
});

it("empties when the user is erased, and unsubscribes on unmount", async () => {
  const { docs, workspace } = await seeded();
  const { subscribe } = workspace;
  const stopped = vi.fn();
  workspace.subscribe = (...args) => stopped.mockImplementation(subscribe(...args));
  const { result, unmount } = mount(workspace, useTree);
  await waitFor(() => expect(result.current.data).toHaveLength(2));
  await docs.eraseUser("ann");
  await waitFor(() => expect(result.current.data).toEqual([]));
  unmount();
  await waitFor(() => expect(stopped).toHaveBeenCalledTimes(1));
});

it("renders on a server without touching the workspace, then hydrates", async () => {
  const { workspace } = await seeded();
  const spies = [vi.spyOn(workspace, "subscribe"), vi.spyOn(workspace.documents, "list")];
  const app = (
    <AgentDocsProvider workspace={workspace}>
      <Count />
    </AgentDocsProvider>
  );
  const container = document.createElement("div");
  container.innerHTML = renderToString(app);
  expect(container.textContent).toBe("Loading");
  for (const spy of spies) expect(spy).not.toHaveBeenCalled();
  const onRecoverableError = vi.fn();
  render(app, { container, hydrate: true, onRecoverableError });
  await waitFor(() => expect(container.textContent).toBe("3"));
  expect(onRecoverableError).not.toHaveBeenCalled();
});

it("says when the provider is missing", () => {
  expect(() => renderHook(useTree)).toThrow(/AgentDocsProvider/);
});
