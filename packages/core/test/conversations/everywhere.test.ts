import { createAgentDocs, inMemoryStorage, learn } from "@agent-docs/core";
import { afterAll, beforeAll, expect, it } from "vitest";
import { Scratch } from "../../../../test/support/databases.ts";
import { allStorages } from "../../../../test/support/storages.ts";
import { createHandler } from "../../../http/src/index.ts";
import { authenticate, clientOf } from "../../../http/test/server.ts";
import { contents, scripted } from "../learn/support.ts";

const scratch = new Scratch();
let storages = {};
beforeAll(async () => {
  storages = await allStorages(scratch);
});
afterAll(() => scratch.close());

function connect(name: string) {
  const docs = createAgentDocs({ storage: storages[name] ?? inMemoryStorage() });
  if (name !== "http") return docs.workspace("ada");
  const handler = createHandler(docs, { authenticate });
  return clientOf("http://app.invalid/api/agent-documents", "ada", {
    fetch: (url, init) => handler(new Request(url, init)),
  });
}

it.each(["sqlite", "postgres", "indexeddb", "http"])(
  "records, learns, recalls and forgets on %s",
  async (name) => {
    const workspace = connect(name);
    const { memory, conversations, documents } = workspace;
    const sessionId = "聊天/1";
    const said = (...texts) => texts.map((text, index) => ({ role: index % 2 ? "assistant" : "user", text }));
    await conversations.record(sessionId, { messages: said("I keep bees", "Nice", "Wrong", "Oh", "Worse") });
    await conversations.record(sessionId, { messages: said("I keep bees", "Nice", "I keep bees", "Yes") });
    await conversations.append("other", [{ id: "a", role: "user", text: "Bees swarm in May", name: "Ann" }]);
    const { messages } = await conversations.get(sessionId, { limit: 9 });
    expect(messages.map(({ text }) => text)).toEqual(["I keep bees", "Nice", "I keep bees", "Yes"]);

    const model = scripted(() => ({
      remember: [{ quote: "I keep bees", content: "Keeps bees", key: "hobby" }],
    }));
    const [{ id }] = (await learn(workspace, messages, { model, sessionId })).created;
    await memory.rememberAll(["Lyon", "Porto"].map((content) => ({ content, key: "city", tags: ["home"] })));
    await memory.rememberAll([
      { content: "Oslo", key: "City", at: "2001-01-01" },
      { content: "Rome", key: "city" },
    ]);
    expect((await memory.list({ tag: "home", key: "CITY" })).items).toMatchObject([
      { content: "Rome", version: 5 },
    ]);
    expect(JSON.stringify(await memory.turn({ sessionId: "s", messages: ["bees?"] }))).toMatch(
      /Keeps bees.*I keep bees/,
    );
    expect((await memory.inspect({ id }, { sessionId: "s" })).shownVersion).toBe(1);
    expect((await memory.compare({ content: "Keeps hens" })).similar).toMatchObject([{ id }]);

    await documents.purge(id);
    await learn(workspace, messages, { model, sessionId });
    expect(await contents(memory)).toEqual(["Rome"]);
    expect(JSON.stringify(await memory.turn({ sessionId: "s", messages: ["bees?", "bees!"] }))).not.toMatch(
      /keeps? bees/i,
    );
    await conversations.delete(sessionId);
    expect(await conversations.list({ since: "2020-01-01" })).toMatchObject({
      total: 1,
      items: [{ sessionId: "other" }],
    });
  },
);
