import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { expect, it } from "vitest";
import { failsWith } from "./harness.ts";

const append = (content: string) => [{ op: "insertAfter" as const, ref: "@end", content }];

/** Two instances on one storage. `cutIn` runs before each read and commit of the slow one, counted from 0. */
function race(cutIn: (call: "read" | "commit", count: number) => unknown) {
  const storage = inMemoryStorage();
  const counts = { read: 0, commit: 0 };
  const delay =
    (call: "read" | "commit") =>
    async (...args) => {
      await cutIn(call, counts[call]++);
      return storage[call](...args);
    };
  const slowDocs = createAgentDocs({ storage: { ...storage, read: delay("read"), commit: delay("commit") } });
  const docs = createAgentDocs({ storage });
  return { docs, slowDocs, quick: docs.workspace("u"), slow: slowDocs.workspace("u") };
}

it("leaves no link that was made during a purge, to open the next document with that id", async () => {
  let token = "";
  const { docs, quick, slow } = race(async (call, count) => {
    if (call === "commit" && count === 0) ({ token } = await quick.shares.create("d"));
  });
  await quick.documents.create({ id: "d", title: "Old" });
  await slow.documents.purge("d");
  await quick.documents.create({ id: "d", title: "Secret" });
  await failsWith(docs.openShare(token), "not_found");
});

it("holds a part's baseVersion until the commit", async () => {
  const { quick, slow } = race(
    (call, count) => call === "read" && count === 1 && quick.documents.edit("d", append("b")),
  );
  await quick.documents.create({ id: "d", title: "T", content: "a" });
  const together = [{ id: "d", baseVersion: 1, what: append("c") }];
  await failsWith(slow.proposals.apply(null, { together }), "conflict");
});

it("lands a change once when a third proposer asks for it during its acceptance", async () => {
  const propose = (sessionId: string) => quick.proposals.create("d", append("b"), { sessionId });
  const { quick, slow } = race((call, count) => call === "commit" && count === 0 && propose("third"));
  await quick.documents.create({ id: "d", title: "T", content: "a\n" });
  await propose("first");
  await slow.proposals.accept((await propose("second")).id);
  expect((await quick.proposals.list()).items.map(({ status }) => status)).toEqual(Array(3).fill("applied"));
  expect((await quick.documents.get("d")).content).toBe("a\n\nb\n");
});

it("gives no refusal that follows from reads of two moments", async () => {
  let id = "";
  const { quick, slow } = race((call, count) => call === "read" && count === 1 && quick.documents.purge(id));
  ({ id } = await quick.memory.remember({ key: "city", content: "Lyon" }));
  expect(await slow.memory.remember({ key: "city", content: "Porto" })).toMatchObject({ outcome: "created" });
});

it("gives a true refusal beside a writer that never rests", async () => {
  const { quick, slow } = race(() => quick.documents.create({ title: "More" }));
  await quick.documents.create({ id: "d", title: "T" });
  await failsWith(slow.documents.move("d", { parentId: "missing" }), "not_found");
});

it("erases a scope beside a writer that never rests, with what the scope gained meanwhile", async () => {
  const { docs, slowDocs, quick } = race(async (call, count) => {
    if (count > 50) throw new Error("Starved");
    if (call === "commit" && count === 0) await kim.memory.remember({ content: "Late" });
    await quick.documents.create({ title: "More" });
  });
  const kim = docs.workspace("u", { scope: "kim" });
  await kim.memory.remember({ content: "Early" });
  await slowDocs.eraseUser("u", { scope: "kim" });
  expect((await kim.memory.list()).total).toBe(0);
});

it("loses no event when a commit comes during a subscriber's first read", async () => {
  const ready = Promise.withResolvers();
  const { quick, slow } = race(async (_, count) => {
    if (count === 1) await ready.promise;
    if (count < 2) await quick.documents.create({ id: `d${count}`, title: "T" });
  });
  const heard: string[] = [];
  const stop = slow.subscribe((event) => heard.push(event.documentId), { onReady: ready.resolve });
  await expect.poll(() => heard, { interval: 5, timeout: 5000 }).toEqual(["d1"]);
  stop();
});
