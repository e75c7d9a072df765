import type { Workspace } from "@agent-docs/core";
import { describe, expect, it } from "vitest";
import { failsWith, type Open } from "./harness.ts";

const edits = [{ op: "insertAfter" as const, ref: "@end", content: "x" }];

/** Every call that takes an id, given ids that belong to someone else. */
function callsWithIds({ documents, history, proposals, shares, memory }: Workspace, theirs) {
  const { id } = theirs;
  return {
    "documents.create": [() => documents.create({ title: "T", parentId: id })],
    "documents.get": [() => documents.get(id)],
    "documents.info": [() => documents.info(id)],
    "documents.summary": [() => documents.summary(id)],
    "documents.update": [() => documents.update(id, { title: "U" })],
    "documents.nodes": [() => documents.nodes(id)],
    "documents.read": [() => documents.read(id)],
    "documents.findNodes": [() => documents.findNodes(id, [1])],
    "documents.outline": [() => documents.outline(id)],
    "documents.blocks": [() => documents.blocks(id)],
    "documents.blocksSince": [() => documents.blocksSince(id, 0)],
    "documents.edit": [() => documents.edit(id, edits)],
    "documents.move": [
      () => documents.move(id),
      ...["parentId", "before", "after"].map((key) => () => documents.move("own", { [key]: id })),
    ],
    "documents.delete": [() => documents.delete(id)],
    "documents.restore": [() => documents.restore(theirs.deleted)],
    "documents.purge": [() => documents.purge(id)],
    "history.list": [() => history.list(id)],
    "history.get": [() => history.get(id, 1)],
    "history.diff": [() => history.diff(id, 1, 1)],
    "history.revert": [() => history.revert(id, 1)],
    "proposals.create": [
      ...[
        edits,
        { content: "x", baseVersion: 1 },
        { delete: true as const },
        { update: { title: "U" } },
        { move: {} },
      ].map((what) => () => proposals.create(id, what)),
      () => proposals.create(null, { create: { title: "T", parentId: id } }),
    ],
    "proposals.get": [() => proposals.get(theirs.proposal)],
    "proposals.accept": [() => proposals.accept(theirs.proposal)],
    "proposals.reject": [() => proposals.reject(theirs.proposal)],
    "proposals.preview": [() => proposals.preview({ toolCallId: "c", documentId: id, edits, done: false })],
    "memory.review": [() => memory.review(theirs.memory)],
    "shares.create": [() => shares.create(id)],
    "shares.list": [() => shares.list(id)],
    "shares.revoke": [() => shares.revoke(theirs.share)],
  };
}

/** Every call that looks across a workspace. */
function callsWithoutIds(workspace: Workspace, { id }) {
  const { documents, proposals, memory } = workspace;
  return {
    "documents.list": () =>
      Promise.all(
        [{}, { keyword: "secret" }, { tag: "secret" }, { deleted: true }].map((input) =>
          documents.list(input),
        ),
      ),
    "documents.tree": () => documents.tree(),
    "documents.findByTitle": () => documents.findByTitle("secret"),
    "proposals.list": () => Promise.all([proposals.list(), proposals.list({ documentId: id })]),
    "memory.remember": () => memory.remember({ key: "k", content: "mine" }),
    "memory.context": () => memory.context({ query: "secret" }),
    "memory.turn": () => memory.turn({ messages: ["secret"], sessionId: "s" }),
    "activity.list": () => workspace.activity.list({ documentId: id }),
    search: () => workspace.search("secret"),
    export: () => workspace.export(),
  };
}

export function isolationTests(open: Open) {
  describe("one user never sees another's data", () => {
    it.each(["ada0", "ADA", "ad_", "a%", "*"])("as %s, through any call", async (userId) => {
      const { workspace, documents, as } = open();
      const { id } = await documents.create({ title: "secret", content: "secret", tags: ["secret"] });
      const theirs = {
        id,
        deleted: (await documents.delete((await documents.create({ title: "secret" })).id)).ids[0],
        memory: (await workspace.memory.remember({ key: "k", content: "secret" })).id,
        proposal: (await workspace.proposals.create(id, { delete: true }, { sessionId: "s" })).id,
        share: (await workspace.shares.create(id)).id,
      };
      await workspace.memory.turn({ messages: ["secret"], sessionId: "s" });
      const before = await workspace.export();

      const other = as(userId);
      await other.documents.create({ id: "own", title: "Own" });
      const withIds = callsWithIds(other, theirs);
      const withoutIds = callsWithoutIds(other, theirs);
      for (const call of Object.values(withIds).flat()) await failsWith(call(), "not_found");
      for (const call of Object.values(withoutIds))
        expect(JSON.stringify(await call())).not.toContain("secret");
      expect(await workspace.export()).toEqual(before);
    });
  });
}
