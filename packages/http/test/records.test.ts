import { inMemoryStorage } from "@agent-docs/core";
import { expect, it, vi } from "vitest";
import { startServer } from "./server.ts";

async function setup(options = {}) {
  const storage = inMemoryStorage();
  const server = await startServer({ maxBodyBytes: 200_000, ...options }, storage);
  const ann = server.docs.workspace("ann");
  for (let index = 0; index < 20; index++)
    await ann.documents.create({ title: `${index}`, content: "预算\u2028\r\n".repeat(5000) });
  return { ...server, storage, ann, bob: server.client("bob") };
}

it.each([undefined, {}])(
  "copies a workspace that is larger than a request may be (location: %j)",
  async (location) => {
    const { ann, bob, client } = await setup();
    vi.stubGlobal("location", location);
    expect(await bob.importRecords(client().exportRecords()).finally(vi.unstubAllGlobals)).toEqual({
      documents: 20,
    });
    expect((await bob.export()).documents).toEqual((await ann.export()).documents);
  },
);

it("imports nothing from a source that fails, or a line that is too long", async () => {
  const { ann, bob } = await setup();
  const records = await Array.fromAsync(ann.exportRecords());
  function* failing() {
    yield* records.slice(0, 10);
    throw new Error("The disk failed");
  }
  await expect(bob.importRecords(failing())).rejects.toThrow("The disk failed");
  const long = [records[0], { type: "documents", value: "x".repeat(200_001) }];
  await expect(bob.importRecords(long)).rejects.toMatchObject({ code: "limit_exceeded" });
  expect((await bob.documents.list()).total).toBe(0);
});

it("throws when an export breaks off, and tells the cause to the host alone", async () => {
  const onError = vi.fn();
  const { client, storage, handler, baseUrl } = await setup({ onError });
  const cut = async (url, init) =>
    new Response((await (await fetch(url, init)).text()).split("\n", 3).join("\n"));
  await expect(Array.fromAsync(client("ann", { fetch: cut }).exportRecords())).rejects.toThrow("broke off");

  const response = await handler(new Request(`${baseUrl}/-/records`, { headers: { "x-user": "ann" } }));
  vi.spyOn(storage, "read").mockRejectedValue(new Error("db.internal is down"));
  const records = client("ann", { fetch: async () => response }).exportRecords();
  await expect(Array.fromAsync(records)).rejects.toThrow("The server could not complete");
  expect(onError.mock.calls[0][0].message).toContain("db.internal");
});
