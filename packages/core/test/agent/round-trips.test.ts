import { bindTools, createAgentDocs } from "@agent-docs/core";
import { expect, it, onTestFinished, vi } from "vitest";
import { countRoundTrips } from "../../../../test/support/round-trips.ts";

async function setUp() {
  const storage = countRoundTrips();
  const open = () => {
    const docs = createAgentDocs({ storage });
    onTestFinished(() => docs.close());
    return docs.workspace("ada");
  };
  const commit = vi.spyOn(storage, "commit");
  const first = createAgentDocs({ storage: { ...storage, close: async () => {} } });
  const workspace = first.workspace("ada");
  await workspace.memory.rememberAll(
    Array.from({ length: 400 }, (_, index) => ({ key: `k${index}`, content: `Fact ${index} is about tea.` })),
  );
  const content = Array.from({ length: 100 }, (_, index) => `Paragraph ${index} of the plan.`).join("\n\n");
  await workspace.documents.create({ id: "plan", title: "Plan", content });
  // The first search after a bulk import builds the index, once. From then on it lags by a write or so.
  await workspace.search("tea", { type: "memory" });
  await vi.waitFor(() => expect(commit.mock.calls.some(([, , { kind }]) => kind === "derived")).toBe(true), {
    interval: 5,
    timeout: 20_000,
  });
  await workspace.memory.remember({ content: "Likes rice." });
  await workspace.memory.turn({ sessionId: "chat", messages: ["Fact 399?"] });
  const { ref } = (await workspace.documents.nodes("plan"))[50];
  // Its indexing in the background would be counted too.
  await first.close();
  /** Runs one call on a new instance, as a serverless function would. */
  const count = async (name: string, input: object) => {
    const [tool] = bindTools(open(), { include: [name], sessionId: "chat", approve: () => true });
    return storage.count(async () => expect(await tool.run(input)).toMatchObject({ status: "applied" }));
  };
  return { ref, count };
}

it.each([{ content: "Likes figs." }, { key: "k399", content: "Fact 399 is about coffee." }])(
  "remembers %j within four round trips",
  async (input) => {
    const { trips, log } = await (await setUp()).count("remember", input);
    expect(trips, log).toBeLessThanOrEqual(4);
  },
);

it.each([
  (ref: string) => ({ op: "update", ref, content: "New" }),
  (ref: string) => ({ op: "insertAfter", ref, content: "One\n\nTwo" }),
  () => ({ op: "replaceText", find: "Paragraph 50", content: "Part 50" }),
])("makes an approved edit within five round trips (%#)", async (edit) => {
  const { ref, count } = await setUp();
  const { trips, log } = await count("editDocument", { docId: "plan", edits: [edit(ref)] });
  expect(trips, log).toBeLessThanOrEqual(5);
});
