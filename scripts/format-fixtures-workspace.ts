// What the fixtures of the current format hold: one of each kind of thing that is stored.
import { createAgentDocs, inMemoryStorage, type Storage, type Workspace } from "@agent-docs/core";
import type { Writes } from "@agent-docs/core/adapter";
import { MockEmbeddingModelV3 } from "ai/test";
import { pinChance } from "../test/support/random-run.ts";

const agent = { agent: true, sessionId: "chat-1" };

async function writeDocuments({ documents, history, shares, files }: Workspace): Promise<void> {
  const plan =
    "\uFEFF# Plan\r\n\r\nShip on _Monday_, see [[Notes]].\r\n\r\n- salt\r\n- [ ] 预算报告\r\n\r\n| a |\r\n| - |\r\n| 😀 |";
  await documents.create({
    id: "plan",
    title: "Plan",
    content: plan,
    tags: ["work"],
    metadata: { owner: "ops" },
  });
  await documents.edit("plan", [{ op: "replaceText", find: "Monday", content: "Friday" }], agent);
  await documents.update("plan", { summary: "When we ship", tags: ["work", "q1"] });
  await documents.create({ id: "notes", title: "Notes", content: "One\n\nTwo\n\nThree\n" });
  await documents.move("notes", { parentId: "plan" });
  await documents.create({ id: "old", title: "Old", content: "Deleted.\n" });
  await documents.delete("old");

  // One list that takes two chunks.
  const items = Array.from({ length: 13 }, (_, at) => `- Item ${at} ${".".repeat(1000)}\n`);
  await documents.create({ id: "list", title: "List", content: items.join("") });

  // A long delta brings a checkpoint. Pruning then drops the delta.
  await documents.create({ id: "pruned", title: "Pruned", content: ".".repeat(70_000) });
  await documents.update("pruned", { content: "Second\n" });
  const { updatedAt } = await documents.update("pruned", { content: "Third\n" });
  await history.prune({ documentId: "pruned", before: updatedAt });

  await shares.create("plan", { expiresAt: "2999-01-01T00:00:00Z" });
  const record = {
    path: "Plan.md",
    hash: "abc",
    version: 3,
    title: "Plan",
    tags: [],
    parentId: null,
    stamp: "1",
  };
  await files.record("vault", [{ id: "plan", record }]);
}

/** One pending proposal of each kind, each on a document of its own, and one with each outcome. */
async function writeProposals({ documents, proposals }: Workspace): Promise<void> {
  const target = async (id: string): Promise<string> =>
    (await documents.create({ id, title: id, content: "One\n\nTwo\n" })).id;
  const replace = (find: string, content: string) => ({ op: "replaceText" as const, find, content });
  const both = [replace("One", "Uno"), replace("Two", "Dos")];

  const first = await proposals.create("plan", [replace("salt", "sugar")], agent);
  const options = {
    ...agent,
    summary: "For bread",
    toolCallId: "call-1",
    step: "step-1",
    replaces: first.id,
  };
  await proposals.create("plan", [replace("salt", "flour")], options);
  await proposals.create(await target("content"), { content: "One\n\nRewritten\n", baseVersion: 1 });
  await proposals.create(await target("update"), { update: { title: "Renamed" } });
  await proposals.create(await target("move"), { move: { parentId: "plan" } });
  await proposals.create(await target("delete"), { delete: true });
  await documents.update(await target("revert"), { content: "Mistake\n" });
  await proposals.create("revert", { revert: 1 });
  await proposals.create("old", { restore: true });
  // Long enough to be stored deflated.
  await proposals.create(null, { create: { title: "Created", content: ".".repeat(17_000) } });
  await proposals.create(null, { remember: { key: "drink", content: "Drinks oolong" } }, agent);
  const together = [await target("left"), await target("right")].map((id) => ({ id, what: both }));
  await proposals.create(null, { together });

  const propose = async (id: string) => proposals.create(await target(id), both, agent);
  await proposals.accept((await propose("applied")).id, { approvalId: "approval-1" });
  await proposals.reject((await propose("rejected")).id, { reason: "Keep it in English" });
  for (const rest of ["rejected", "pending"] as const) {
    const { id, changes } = await propose(`rest ${rest}`);
    const changeId = changes[0]?.id ?? "";
    await proposals.accept(id, { only: [changeId], amend: { [changeId]: "Eins" }, rest });
  }
  const stale = await propose("conflict");
  await documents.update("conflict", { content: "Other\n" });
  await proposals.accept(stale.id);
}

async function writeMemories({ memory, conversations }: Workspace, scoped: Workspace): Promise<void> {
  const source = { messageId: "m1", quote: "I use Helix now" };
  await memory.remember({ key: "editor", content: "Uses Vim", category: "tools", pinned: true });
  await memory.remember({ key: "editor", content: "Uses Helix", sessionId: "chat-1", source }, agent);
  await memory.remember({ content: "Was in Oslo", expiresAt: "2026-01-02T00:00:00Z" });
  await scoped.memory.remember({ content: "喜欢咖啡" });

  await conversations.append("chat-1", [{ id: "m1", role: "user", name: "user-1", text: source.quote }]);
  await scoped.conversations.record("chat-2", {
    messages: [
      { role: "user", text: "Where is the walrus?" },
      { role: "assistant", text: "On the ice." },
    ],
  });
  await conversations.append("forgotten", [{ role: "user", text: "Never mind" }]);
  await conversations.delete("forgotten");
  const { messages } = await memory.unlearned({ sessionId: "chat-1", messages: [source.quote] });
  await memory.saveLearned({
    sessionId: "chat-1",
    digests: messages.map(({ digest }) => digest),
    memories: [],
  });
  await memory.turn({ messages: [source.quote], sessionId: "chat-1" });
}

/** The commits that fill the workspace of "user-1". Repeating them gives every storage the same ids and times. */
export async function recordSampleCommits(): Promise<[userId: string, writes: Writes][]> {
  const embedder = new MockEmbeddingModelV3({
    maxEmbeddingsPerCall: 1000,
    doEmbed: async ({ values }) => ({
      embeddings: values.map(({ length }) => [1, length % 7]),
      warnings: [],
    }),
  });
  let now = Date.UTC(2026, 0, 1);
  const commits: [string, Writes][] = [];
  const inMemory = inMemoryStorage();
  const storage: Storage = {
    ...inMemory,
    async commit(userId, expectedSeq, writes) {
      if (writes.kind !== "derived") now += 1000;
      const outcome = await inMemory.commit(userId, expectedSeq, writes);
      if (outcome !== "stale") commits.push([userId, writes]);
      return outcome;
    },
  };
  const unpin = pinChance(() => now);
  const docs = createAgentDocs({ storage });
  const workspace = docs.workspace("user-1");
  await writeDocuments(workspace);
  await writeProposals(workspace);
  await writeMemories(workspace, docs.workspace("user-1", { scope: "work", actor: "assistant" }));
  await workspace.documents.links("notes");
  // With an embedder, a search first brings the index up to date.
  const { search } = createAgentDocs({ storage, embedder }).workspace("user-1");
  for (const type of ["document", "memory", "conversation"] as const) await search("Helix", { type });
  unpin();
  return commits;
}
