import { createAgentDocs, inMemoryStorage, type Storage } from "@agent-docs/core";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { Scratch } from "../support/databases.ts";
import { pinChance } from "../support/random-run.ts";
import { expectIndexAgrees } from "../support/soundness.ts";
import { allStorages } from "../support/storages.ts";

const scratch = new Scratch();
let storages: Record<string, Storage>;
beforeAll(async () => {
  storages = await allStorages(scratch);
});
afterAll(() => scratch.close());

const bothEnds = [
  { op: "replaceText", find: "apple", content: "cherry" },
  { op: "insertAfter", ref: "@end", content: "grape" },
];

async function prepare({ documents, proposals, memory, shares, search }) {
  await documents.create({
    id: "a",
    title: "A",
    content: `apple\n\n${"```\nfiller\n```\n\n".repeat(3)}${"long ".repeat(2000)}\n\nfig\n`,
  });
  await documents.create({ id: "child", title: "Child", content: "banana", parentId: "a", tags: ["t"] });
  await documents.create({ id: "gone", title: "Gone", content: "apple" });
  await documents.delete("gone");
  await memory.remember({ key: "fruit", content: "Likes apple" });
  await search("apple");
  await documents.update("child", { content: "banana grape" });
  return { proposal: await proposals.create("a", bothEnds), share: await shares.create("a") };
}

const elsewhere = createAgentDocs({ storage: inMemoryStorage() }).workspace("elsewhere");
await elsewhere.documents.create({ id: "imported", title: "Imported", content: "cherry" });
const exported = await elsewhere.export();

const calls = {
  create: ({ documents }) =>
    documents.create({ title: "New", content: "cherry", parentId: "a", tags: ["t"] }),
  edit: ({ documents }) => documents.edit("a", bothEnds),
  update: ({ documents }) => documents.update("child", { title: "fig", content: "cherry", tags: ["u"] }),
  move: ({ documents }) => documents.move("child", { before: "a" }),
  delete: ({ documents }) => documents.delete("a"),
  restore: ({ documents }) => documents.restore("gone"),
  purge: ({ documents }) => documents.purge("a"),
  revert: ({ history }) => history.revert("child", 1),
  propose: ({ proposals }) => proposals.create("a", { delete: true }),
  accept: ({ proposals }, { proposal }) => proposals.accept(proposal.id),
  reject: ({ proposals }, { proposal }) => proposals.reject(proposal.id),
  remember: ({ memory }) => memory.remember({ key: "fruit", content: "Likes cherry" }),
  turn: ({ memory }) => memory.turn({ messages: ["apple?"], sessionId: "s" }),
  search: ({ search }) => search("grape"),
  share: ({ shares }) => shares.create("child"),
  revoke: ({ shares }, { share }) => shares.revoke(share.id),
  import: (workspace) => workspace.import(exported),
  erase: (_, { docs, user }) => docs.eraseUser(user),
};

/** Runs `call` on a new user, failing its storage call number `failAt` before or after that takes effect. */
async function attempt(storage, call, failAt?, when?) {
  const user = `user ${Math.random()}`;
  const fault = { armed: false, calls: 0 };
  const failing =
    (method) =>
    async (...args) => {
      const fails = fault.armed && ++fault.calls === failAt;
      const result = fails && when === "before" ? undefined : await storage[method](...args);
      if (fails) throw new Error("injected");
      return result;
    };
  const docs = createAgentDocs({ storage: { ...storage, read: failing("read"), commit: failing("commit") } });
  const workspace = docs.workspace(user, { actor: "tester" });
  const state = async () => {
    const { shares, ...data } = await workspace.export();
    return JSON.stringify([data, shares.map((share) => share.documentId).sort()]);
  };
  const unpin = pinChance();
  try {
    const prepared = await prepare(workspace);
    const before = await state();
    fault.armed = true;
    const outcome = await call(workspace, { ...prepared, docs, user }).then(
      () => "ok",
      (error) => error.code ?? error,
    );
    fault.armed = false;
    const after = await state();
    await expectIndexAgrees(workspace, ["apple", "banana", "cherry", "grape", "fig"]);
    // Frees the share tokens, which the next attempt draws again.
    await docs.eraseUser(user);
    return { before, after, outcome, calls: fault.calls };
  } finally {
    unpin();
  }
}

describe.each(["memory", "sqlite", "postgres", "indexeddb"])(
  "failing each storage call in turn on %s",
  (name) => {
    it.each(Object.entries(calls))("%s leaves the old state or the new one", async (_, call) => {
      const clean = await attempt(storages[name], call);
      expect(clean.outcome).toBe("ok");
      expect(clean.calls).toBeGreaterThan(0);
      for (let failAt = 1; failAt <= clean.calls; failAt++) {
        for (const when of ["before", "after"]) {
          const { after, outcome } = await attempt(storages[name], call, failAt, when);
          const where = `failing ${when} call ${failAt}`;
          expect(["ok", "storage_failed"], where).toContain(outcome);
          expect(outcome === "ok" ? [clean.after] : [clean.before, clean.after], where).toContain(after);
        }
      }
    });
  },
);
