import { createAgentDocs, createTools, inMemoryStorage } from "@agent-docs/core";
import { expect, it } from "vitest";
import { countRoundTrips } from "../../../../test/support/round-trips.ts";
import { open, rememberFillers } from "./support.ts";

const sessionId = "s";

async function stocked(storage) {
  const { memory, conversations, workspace } = open({ storage });
  const facts = Array.from({ length: 400 }, (_, index) => ({
    content: `Crate ${index} was shipped to depot ${index * 7}`,
  }));
  await memory.rememberAll([{ key: "city", content: "Lives in Lyon" }, ...facts]);
  await conversations.append(
    "old",
    facts.slice(0, 50).map(({ content }) => ({ role: "user", text: content })),
  );
  return workspace;
}

it("takes at most four round trips for any turn, and for the remember tool, on a new instance", async () => {
  const storage = countRoundTrips();
  const { memory, documents, proposals } = await stocked(storage);
  async function counted(work) {
    let result = {};
    const docs = createAgentDocs({ storage });
    const { trips, log } = await storage.count(async () => {
      result = await work(docs.workspace("ada"));
    });
    // Or its indexing would go on during the next count.
    await docs.close();
    expect(trips, log).toBeLessThanOrEqual(4);
    return JSON.stringify(result);
  }
  const messages = [];
  const turn = (text, more = {}) =>
    counted((workspace) =>
      workspace.memory.turn({
        sessionId,
        messages: text ? messages.push(text) && messages : messages,
        ...more,
      }),
    );
  const remember = (input) =>
    counted((workspace) =>
      createTools(workspace, { sessionId }).remember.execute(input, { toolCallId: "1", messages: [] }),
    );

  expect(await turn("Where is crate 7?")).toMatch(/] Crate 7 was.*user: Crate 7 was/);
  expect(await remember({ content: "Likes tea" })).toContain("created");
  expect(await remember({ key: "city", content: "Lives in Porto" })).toContain("superseded");
  await turn("", { continuing: true });
  const { id } = await documents.create({ title: "Plan" });
  await proposals.reject(
    (await proposals.create(id, [{ op: "insertAfter", ref: "@end", content: "x" }], { sessionId })).id,
  );
  expect(await turn("And crate 123?")).toMatch(
    /Porto.*Crate 123 was.*Rejected|Crate 123 was.*Porto.*Rejected/,
  );
  await documents.delete((await memory.list({ key: "city" })).items[0].id);
  expect(await turn("And crate 321?")).toContain('"frozenAt":2');
});

it("takes as many round trips for a turn among 10,000 indexed messages", async () => {
  const storage = countRoundTrips();
  const { docs, workspace, conversations } = open({ storage });
  const texts = Array.from({ length: 10_000 }, (_, index) => `Parcel ${index} went to depot ${index % 97}`);
  await conversations.append(
    "old",
    texts.map((text) => ({ role: "user", text })),
  );
  await workspace.search("parcel", { type: "conversation" });
  await docs.close();
  for (const messages of [["parcel 7777"], ["parcel 7777", "parcel 4242"]]) {
    const { docs, memory } = open({ storage });
    let turn = {};
    const { trips, log } = await storage.count(async () => {
      turn = await memory.turn({ sessionId, messages });
    });
    await docs.close();
    expect(trips, log).toBeLessThanOrEqual(4);
    expect(turn.attachments.at(-1).text.toLowerCase()).toContain(messages.at(-1));
  }
});

it("takes as many round trips when 1,000 memories must be counted again after an erasure", async () => {
  const storage = countRoundTrips();
  const first = open({ storage });
  await rememberFillers(first.memory, 1000);
  await first.memory.context();
  await first.conversations.append("old", [{ role: "user", text: "Hello" }]);
  await first.conversations.delete("old");
  await first.docs.close();
  const { docs, memory } = open({ storage });
  const { trips, log } = await storage.count(() => memory.turn({ sessionId, messages: ["crate 7"] }));
  await docs.close();
  expect(trips, log).toBeLessThanOrEqual(4);
});

it("never starts a turn again because another process writes", async () => {
  const shared = inMemoryStorage();
  const other = await stocked(shared);
  let writes = 0;
  const interrupted =
    (call) =>
    async (...input) => {
      await other.memory.remember({ content: `Written meanwhile, ${writes++}` });
      return call(...input);
    };
  const storage = countRoundTrips({
    ...shared,
    read: interrupted(shared.read),
    commit: interrupted(shared.commit),
  });
  for (const messages of [["crate 7"], ["crate 7", "crate 123"]]) {
    const { docs, memory } = open({ storage });
    const { trips, log } = await storage.count(() => memory.turn({ sessionId, messages }));
    await docs.close();
    expect(trips, log).toBeLessThanOrEqual(4);
  }
  expect(writes).toBeGreaterThan(7);
});
