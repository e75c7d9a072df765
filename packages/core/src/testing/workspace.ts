import type { WorkspaceEvent } from "../api/events.ts";
import type { Workspace } from "../api/workspace.ts";
import type { Storage } from "../storage/contract.ts";
import { createAgentDocs } from "../workspace/agent-docs.ts";
import { eventually, same, sameInAnyOrder, settle } from "./assert.ts";
import { type Cases, rows, tableNames } from "./context.ts";

const workspaceOn = (storage: Storage, user: string): Workspace =>
  createAgentDocs({ storage }).workspace(user);
const pickIds = (items: readonly { id: string }[]): string[] => items.map((item) => item.id);

export const workspaceCases: Cases = {
  async "a long document keeps its bytes, its refs and its history across connections"({
    storage,
    user,
    connect,
  }) {
    const paragraphs = Array.from({ length: 1000 }, (_, at) => `Line ${at}, 第${at}行 😀  `);
    const content = `\uFEFF# Plan\r\n\r\n${paragraphs.join("\r\n\r\n")}`;
    const first = workspaceOn(storage, user);
    const { id } = await first.documents.create({ title: "Plan", content });
    const ref = (await first.documents.nodes(id))[501]?.ref ?? "";
    await storage.close();
    const { documents, history } = workspaceOn(await connect(), user);
    await documents.edit(id, [{ op: "replaceText", ref, find: "Line", content: "Row" }]);
    same((await documents.get(id)).content, content.replace("Line 500,", "Row 500,"), "the edited text");
    same(await settle(documents.edit(id, [{ op: "delete", ref }])), "conflict", "an outdated ref");
    same((await history.get(id, 1)).content, content, "the first version");
    await history.revert(id, 1);
    same((await documents.get(id)).content, content, "the reverted text");
  },

  async "lists filter and page, and the tree moves, deletes and restores"({ storage, user }) {
    const { documents } = workspaceOn(storage, user);
    await documents.create({ id: "a", title: "Été", tags: ["x"] });
    await documents.create({ id: "b", title: "B", content: "An ÉTÉ 100%", parentId: "a" });
    await documents.create({ id: "c", title: "C", tags: ["x"] });
    const page = await documents.list({ page: 2, pageSize: 2 });
    same([pickIds(page.items), page.total], [["a"], 3], "the second page");
    same(pickIds((await documents.list({ keyword: "été" })).items), ["b", "a"], "a keyword");
    same(pickIds((await documents.list({ tag: "x" })).items), ["c", "a"], "a tag");
    await documents.move("c", { before: "a" });
    const tree = await documents.tree();
    same(
      tree.map((node) => [node.id, pickIds(node.children)]),
      [
        ["c", []],
        ["a", ["b"]],
      ],
      "the tree",
    );
    sameInAnyOrder((await documents.delete("a")).ids, ["a", "b"], "the deleted subtree");
    same(pickIds(await documents.tree()), ["c"], "the tree without it");
    await documents.restore("a");
    same(await documents.tree(), tree, "the restored tree");
  },

  async "search finds English and Chinese, and follows an edit"({ storage, user }) {
    const { documents, search } = workspaceOn(storage, user);
    const found = async (query: string): Promise<string[]> =>
      (await search(query)).map((hit) => hit.documentId);
    await documents.create({ id: "zh", title: "周报", content: "下周三提交预算报告" });
    await documents.create({ id: "en", title: "Notes", content: "The walrus likes c++" });
    same([await found("预算"), await found("walrus"), await found("c++")], [["zh"], ["en"], ["en"]], "hits");
    await documents.edit("en", [{ op: "replaceText", find: "walrus", content: "penguin" }]);
    same([await found("walrus"), await found("penguins")], [[], ["en"]], "hits after the edit");
  },

  async "a memory's key supersedes it, and parallel memories are all kept"({ storage, user }) {
    const { memory } = workspaceOn(storage, user);
    await memory.remember({ key: "editor", content: "Uses Vim" });
    await Promise.all([
      memory.remember({ key: "editor", content: "Uses Helix" }),
      memory.remember({ content: "喜欢咖啡" }),
    ]);
    const { text, included } = await memory.context();
    same(
      [included.length, ...["Vim", "Helix", "咖啡"].map((word) => text.includes(word))],
      [2, false, true, true],
      text,
    );
  },

  async "two connections lose no edit, and apply one proposal once"({ storage, user, connect }) {
    const [one, two] = [workspaceOn(storage, user), workspaceOn(await connect(), user)];
    const { id } = await one.documents.create({ title: "Log", content: "Start\n" });
    const lines = Array.from({ length: 10 }, (_, at) => `Entry ${at}`);
    await Promise.all(
      lines.map((content, at) =>
        (at % 2 ? one : two).documents.edit(id, [{ op: "insertAfter", ref: "@end", content }]),
      ),
    );
    const proposal = await one.proposals.create(id, [{ op: "insertAfter", ref: "@end", content: "End" }]);
    const answers = await Promise.all([one, two].map(({ proposals }) => proposals.accept(proposal.id)));
    same(answers[0], answers[1], "the two answers");
    const { content, version } = await two.documents.get(id);
    sameInAnyOrder(content.trim().split("\n\n"), ["Start", ...lines, "End"], "the paragraphs");
    same(version, 12, "the version");
    same(await settle(two.proposals.reject(proposal.id)), "already_decided", "the opposite decision");
  },

  async "a subscriber hears another connection's events once and in order"({ storage, user, connect }) {
    const events: WorkspaceEvent[] = [];
    let ready = false;
    const onReady = (): void => {
      ready = true;
    };
    const unsubscribe = workspaceOn(storage, user).subscribe((event) => events.push(event), { onReady });
    await eventually(() => ready, "the subscription");
    const { documents } = workspaceOn(await connect(), user);
    const { id } = await documents.create({ title: "A" });
    await documents.update(id, { title: "B" });
    await documents.delete(id);
    await eventually(() => events.length >= 3, "three events");
    unsubscribe();
    same(
      events.map((event) => event.type),
      ["document.created", "document.updated", "document.deleted"],
      "the events",
    );
  },

  async "an export imports whole, a share opens, and erasing a user leaves only the other"({
    storage,
    user,
  }) {
    const docs = createAgentDocs({ storage });
    const [source, copy] = [docs.workspace(user), docs.workspace(`${user}0`)];
    const { id } = await source.documents.create({ title: "Secret", content: "Zanzibar\n", tags: ["t"] });
    await source.documents.edit(id, [{ op: "insertAfter", ref: "@end", content: "More" }]);
    same(await settle(copy.documents.get(id)), "not_found", "another user's document");
    await copy.import(await source.export());
    same(await copy.history.list(id), await source.history.list(id), "the imported history");
    const { token } = await source.shares.create(id);
    same(await docs.openShare(token), { title: "Secret", content: "Zanzibar\n\nMore\n" }, "the share");
    await source.search("Zanzibar");
    await docs.eraseUser(user);
    same(await settle(docs.openShare(token)), "not_found", "an erased user's share");
    for (const table of tableNames.filter((name) => name !== "activity"))
      same(await rows({ storage, user }, { table, prefix: [] }), [], `what is left in ${table}`);
    same(
      (await copy.search("Zanzibar")).map((hit) => hit.documentId),
      [id],
      "the other user's copy",
    );
  },
};
