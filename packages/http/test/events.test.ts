import {
  inMemoryStorage,
  type SubscribeOptions,
  type Workspace,
  type WorkspaceEvent,
} from "@agent-docs/core";
import { afterEach, expect, it, onTestFinished, vi } from "vitest";
import { createClient } from "../src/index.ts";
import { startServer } from "./server.ts";

function listen(workspace: Workspace, options: SubscribeOptions = {}) {
  const events: WorkspaceEvent[] = [];
  const { promise: ready, resolve: onReady } = Promise.withResolvers<number>();
  const stop = workspace.subscribe((event) => events.push(event), { ...options, onReady });
  onTestFinished(stop);
  const heard = (...expected: string[]) =>
    expect
      .poll(() => events.map((event) => ("documentId" in event ? event.documentId : event.type)), {
        timeout: 10_000,
      })
      .toEqual(expected);
  return { events, ready, stop, heard };
}

const add = (workspace: Workspace, id: string, parentId?: string) =>
  workspace.documents.create({ id, title: id, parentId });

/** A storage that counts who is watching it. */
function watchedStorage() {
  const storage = inMemoryStorage();
  const watch = storage.watch.bind(storage);
  const watchers = new Set();
  storage.watch = (...args) => {
    const stop = watch(...args);
    watchers.add(stop);
    return () => {
      watchers.delete(stop);
      stop();
    };
  };
  return { storage, watchers };
}

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

it("shares one connection among listeners, and lets go of the workspace after the last", async () => {
  const { storage, watchers } = watchedStorage();
  const send = vi.fn(fetch);
  const { client } = await startServer({}, storage);
  const ann = client("ann", { fetch: send });
  const listeners = [listen(ann), listen(ann)];
  await add(client("bob"), "bob's");
  await add(ann, "a");
  for (const listener of listeners) await listener.heard("a");
  const late = listen(ann);
  await add(ann, "b");
  await late.heard("b");
  expect(send.mock.calls.filter(([url]) => String(url).includes("/-/events"))).toHaveLength(1);
  expect(watchers.size).toBe(1);
  for (const { stop } of [...listeners, late]) stop();
  await expect.poll(() => watchers.size).toBe(0);
});

it("resumes after a dropped connection with nothing lost or repeated", async () => {
  const { docs, server, client } = await startServer();
  const local = docs.workspace("ann");
  const [remote, reference] = [listen(client()), listen(local)];
  await remote.ready;
  for (const id of ["a", "b", "c"]) {
    server.closeAllConnections();
    await add(local, id);
    await add(local, `${id}1`, id);
    await local.documents.delete(id);
    await expect.poll(() => remote.events, { timeout: 10_000 }).toEqual(reference.events);
  }
  expect(remote.events).toHaveLength(12);
});

it("delivers a commit whole when the connection breaks in the middle of it", async () => {
  const { docs, client } = await startServer();
  const local = docs.workspace("ann");
  await add(local, "a");
  await add(local, "b", "a");
  await local.documents.delete("a");
  const send = vi.fn(fetch).mockImplementationOnce(async (url, init) => {
    let text = "";
    for await (const piece of (await fetch(url, init)).body?.pipeThrough(new TextDecoderStream()) ?? []) {
      text += piece;
      if (text.includes("ready")) break;
    }
    return new Response(text.slice(0, text.lastIndexOf("document.deleted")));
  });
  await listen(client("ann", { fetch: send }), { after: 0 }).heard("a", "b", "a", "b");
  expect(send).toHaveBeenCalledTimes(2);
});

it("replays for a late listener without repeating for the others", async () => {
  const ann = (await startServer()).client();
  const first = listen(ann);
  const start = await first.ready;
  await add(ann, "a");
  await first.heard("a");
  const second = listen(ann, { after: start });
  await add(ann, "b");
  await second.heard("a", "b");
  await first.heard("a", "b");
  expect(await second.ready).toBe(start);
});

it("sends a reset to a listener that is ahead of the database", async () => {
  const ann = (await startServer()).client();
  const listener = listen(ann, { after: 900 });
  await add(ann, "a");
  await listener.heard("reset", "a");
});

it("refuses a bad `after` at once", () => {
  for (const after of [-1, 1.5, Number.NaN])
    expect(() => listen(createClient(), { after })).toThrow(/sequence number/);
});

it("reports a failed stream, and resets those who read in the meantime", async () => {
  const onStreamError = vi.fn();
  const send = vi.fn(fetch).mockRejectedValueOnce(new TypeError("offline"));
  await listen((await startServer()).client("ann", { fetch: send, onStreamError })).heard("reset");
  expect(onStreamError.mock.calls).toMatchObject([[{ code: "storage_failed" }]]);
});

it("reports a page that is served in place of the stream", async () => {
  const onStreamError = vi.fn();
  listen(createClient({ fetch: async () => new Response("<html>The app's index page"), onStreamError }));
  await expect.poll(() => onStreamError.mock.calls[0]?.[0].message).toMatch(/baseUrl/);
});

it("serves EventSource's Last-Event-ID, beats, and ends so that the user is checked again", async () => {
  const { storage, watchers } = watchedStorage();
  const { docs, handler, baseUrl } = await startServer({}, storage);
  await add(docs.workspace("ann"), "first");
  await add(docs.workspace("ann"), "second");
  vi.useFakeTimers();
  const headers = { "x-user": "ann", "last-event-id": "1" };
  const text = (await handler(new Request(`${baseUrl}/-/events?after=0`, { headers }))).text();
  await vi.advanceTimersByTimeAsync(5 * 60_000);
  expect(await text).toMatch(
    /^id: 2\ndata: \[.*"second".*\]\n\nevent: ready\nid: 2\ndata: 2\n\n(:\n\n){19,20}$/,
  );
  expect([watchers.size, vi.getTimerCount()]).toEqual([0, 0]);
});

it("gives up on a silent connection and opens another", async () => {
  vi.useFakeTimers();
  const ready = new TextEncoder().encode("event: ready\ndata: 0\n\n");
  const send = vi.fn(async () => new Response(new ReadableStream({ start: (body) => body.enqueue(ready) })));
  listen(createClient({ fetch: send }));
  await vi.advanceTimersByTimeAsync(30_000);
  expect(send).toHaveBeenCalledTimes(1);
  await vi.advanceTimersByTimeAsync(10_000);
  expect(send).toHaveBeenCalledTimes(2);
});

/** A client that calls the handler directly, so that fake timers rule. `alter` stands for a proxy. */
async function direct(options = {}, alter = async (response) => response) {
  const { docs, handler, baseUrl } = await startServer({ authenticate: () => "ann" });
  vi.useFakeTimers();
  const send = vi.fn((url, init) => handler(new Request(url, init)).then(alter));
  return { local: docs.workspace("ann"), send, remote: createClient({ baseUrl, fetch: send, ...options }) };
}

it("polls if told to: at once after its own write, and less often when nothing happens", async () => {
  const { local, remote, send } = await direct({ events: "poll" });
  const { events } = listen(remote);
  await vi.advanceTimersByTimeAsync(10);
  await add(remote, "a");
  await vi.advanceTimersByTimeAsync(10);
  expect(events).toMatchObject([{ documentId: "a" }]);
  await add(local, "b");
  await vi.advanceTimersByTimeAsync(1100);
  expect(events).toMatchObject([{ documentId: "a" }, { documentId: "b" }]);
  await vi.advanceTimersByTimeAsync(60_000);
  send.mockClear();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(send).toHaveBeenCalledTimes(6);
});

it("notices a proxy that buffers the stream, says so, and polls", async () => {
  const onStreamError = vi.fn();
  const buffer = async (response) => new Response(await response.text(), response);
  const { local, remote } = await direct({ onStreamError }, buffer);
  const { events } = listen(remote);
  await vi.advanceTimersByTimeAsync(3100);
  await add(local, "a");
  await vi.advanceTimersByTimeAsync(1100);
  expect(events).toMatchObject([{ type: "reset" }, { documentId: "a" }]);
  expect(onStreamError.mock.calls).toMatchObject([[{ message: expect.stringContaining("buffers") }]]);
});

it("holds no connection in a hidden tab, and catches up when it is shown", async () => {
  const { storage, watchers } = watchedStorage();
  const { docs, client } = await startServer({}, storage);
  const page = Object.assign(new EventTarget(), { hidden: true });
  vi.stubGlobal("document", page);
  const listener = listen(client());
  await listener.ready;
  await expect.poll(() => watchers.size).toBe(0);
  await add(docs.workspace("ann"), "a");
  page.hidden = false;
  page.dispatchEvent(new Event("visibilitychange"));
  await listener.heard("a");
  expect(watchers.size).toBe(1);
});
