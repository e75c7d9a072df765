import {
  type AgentDocs,
  allTools,
  bindTools,
  createAgentDocs,
  type Workspace,
  type WorkspaceOptions,
} from "@agent-docs/core";
import { createClient, createHandler } from "@agent-docs/http";
import { afterAll, describe, expect, it } from "vitest";
import { Scratch } from "../support/databases.ts";
import { allStorages } from "../support/storages.ts";
import { calls, type Targets } from "./calls.ts";

const scratch = new Scratch();
afterAll(() => scratch.close());
const storages = await allStorages(scratch);
const roles = ["reader", "suggester", "editor", "owner"] as const;
const limited = { scope: "mine", under: "folder", actor: "me" };

type Connect = (docs: AgentDocs, userId: string, options: WorkspaceOptions) => Workspace;
const directly: Connect = (docs, userId, options) => docs.workspace(userId, options);
const overHttp: Connect = (docs, userId, options) => {
  const handler = createHandler(docs, { authenticate: () => ({ userId, ...options }) });
  return createClient({
    baseUrl: "http://localhost/api/agent-documents",
    fetch: (url, init) => handler(new Request(url, init)),
  });
};

/** A document, a deleted one, a memory, proposals, a share and a conversation, all of which mention a plan. */
async function furnish(workspace: Workspace, word: string, parentId: string): Promise<Targets> {
  const { documents, proposals, memory, shares, conversations } = workspace;
  const content = `The ${word} plan. See [[Note]], [[open plan]] and [[Elsewhere]].\n`;
  const metadata = { aliases: word === "open" ? [] : ["Elsewhere"] };
  const [document, deleted, session] = [`${word}-1`, `${word}-2`, `${word}-chat`].map((id) =>
    id.replace("secret", "x"),
  );
  for (const id of [document, deleted])
    await documents.create({ id, parentId, title: `${word} plan`, content, tags: ["plan"], metadata });
  await documents.delete(deleted);
  const remembered = await memory.remember({ key: "plan", content: `Has a ${word} plan`, tags: ["plan"] });
  await conversations.append(session, [{ id: "m", role: "user", text: `My ${word} plan` }]);
  await proposals.create(null, { remember: { content: `Another ${word} plan` } }, { sessionId: session });
  await proposals.reject(
    (await proposals.create(null, { create: { title: `A ${word} draft`, parentId } })).id,
  );
  const proposal = await proposals.create(document, [{ op: "insertAfter", ref: "@end", content: word }]);
  return {
    document,
    deleted,
    session,
    memory: remembered.id,
    proposal: proposal.id,
    share: (await shares.create(document)).id,
  };
}

/** A workspace with a folder, and what `me` has put in it. */
async function createTeam(docs: AgentDocs, scope?: string) {
  const userId = crypto.randomUUID();
  const me = docs.workspace(userId, { scope, actor: "me" });
  await me.documents.createAll([
    { id: "top", title: "secret top" },
    { id: "folder", parentId: "top", title: "Folder" },
    { id: "note", parentId: "folder", title: "Note", content: "[[Elsewhere]]" },
  ]);
  return { userId, open: await furnish(me, "open", "folder") };
}

async function settle(call: () => unknown): Promise<unknown> {
  try {
    return (await call()) ?? null;
  } catch (error) {
    return { code: error.code, message: error.message, details: error.details };
  }
}

/** JSON without what differs between two runs: times, random ids, and scores. */
function comparable(value: unknown, userId: string): string {
  return JSON.stringify(
    value,
    (key, item) =>
      ["score", "pendingDigest", "tokens", "token", "ids", "digests", "order", "arrival"].includes(key) &&
      item !== null
        ? 0
        : item,
    1,
  )
    .replaceAll(userId, "user")
    .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "time")
    .replace(/(?<=["[])(?:[0-9a-z]{9}|[0-9a-z]{12})(?=\\?"|\]| key)/g, "id");
}

const ways: [string, AgentDocs, Connect][] = [
  ...Object.entries(storages).map(([name, storage]): [string, AgentDocs, Connect] => [
    name,
    createAgentDocs({ storage }),
    directly,
  ]),
  ["HTTP", createAgentDocs({ storage: storages.memory }), overHttp],
];

// No storage has a say in these.
const interfaces = ways.filter(([name]) => name === "memory" || name === "HTTP");

describe.each(interfaces)("roles and tools, on %s", (_, docs, connect) => {
  it("has no call that these tests leave out", () => {
    const methods = Object.entries(connect(docs, "ada", {})).flatMap(([name, value]) =>
      typeof value === "function" ? [name] : Object.keys(value).map((method) => `${name}.${method}`),
    );
    expect(methods.sort()).toEqual([...Object.keys(calls), "subscribe"].sort());
  });

  it.each(roles)("lets a %s make its own calls, and no others", async (role) => {
    const { userId, open } = await createTeam(docs);
    const workspace = connect(docs, userId, { role, actor: "me" });
    for (const [name, [least, ...attempts]] of Object.entries(calls)) {
      for (const attempt of attempts) {
        const { code } = Object(await settle(() => attempt(workspace, open)));
        expect(code === "forbidden", name).toBe(roles.indexOf(role) < roles.indexOf(least));
        expect(code, name).not.toBe("storage_failed");
      }
    }
  });

  it.each(["reader", "suggester"] as const)(
    "lets a %s keep its own memories, and change nothing shared",
    async (role) => {
      const { userId, open } = await createTeam(docs);
      const shared = async () => {
        const { documents, shares, conversations, files } = await docs
          .workspace(userId, { scope: "another" })
          .export();
        return {
          documents,
          shares,
          conversations,
          files,
          status: (await docs.workspace(userId).proposals.get(open.proposal)).status,
        };
      };
      const before = await shared();
      const workspace = connect(docs, userId, { role, scope: "mine", actor: "other" });
      for (const [, ...attempts] of Object.values(calls))
        for (const attempt of attempts) await settle(() => attempt(workspace, open));
      expect(await shared()).toEqual(before);

      const { id } = await workspace.memory.remember({ content: "Likes tea" });
      await workspace.documents.update(id, { content: "Likes coffee" });
      await workspace.proposals.accept((await workspace.proposals.create(id, { delete: true })).id);
      expect((await workspace.documents.list({ deleted: true, type: "memory" })).items).toMatchObject([
        { id, scope: "mine" },
      ]);
    },
  );

  it("gives tools that find nothing outside it", async () => {
    const { userId } = await createTeam(docs, "mine");
    const hidden = await furnish(docs.workspace(userId, { scope: "theirs" }), "secret", "top");
    for (const tool of bindTools(connect(docs, userId, limited), {
      include: allTools,
      needsApproval: false,
    })) {
      const { properties = {} } = tool.inputSchema["~standard"].jsonSchema.input({ target: "draft-07" });
      for (const id of [hidden.document, hidden.memory]) {
        for (const action of properties.action?.enum ?? [undefined]) {
          const known = {
            action,
            id,
            docId: id,
            activeId: id,
            overId: id,
            query: "plan",
            content: "plan",
            title: "T",
            nodeRef: "1",
            confirm: true,
          };
          const input = Object.fromEntries(Object.entries(known).filter(([name]) => name in properties));
          expect(JSON.stringify(await tool.run(input)), tool.name).not.toContain("secret");
        }
      }
    }
  });
});

describe.each(ways)("a limited handle, on %s", (_, docs, connect) => {
  it("answers every call just as if what is outside its scope and subtree did not exist", async () => {
    const [bare, full] = [await createTeam(docs, "mine"), await createTeam(docs, "mine")];
    const theirs = docs.workspace(full.userId, { scope: "theirs", actor: "secret agent" });
    const hidden = await furnish(theirs, "secret", "top");
    const readHidden = () =>
      Promise.all([
        theirs.documents.get(hidden.document),
        theirs.documents.get(hidden.memory),
        theirs.conversations.get(hidden.session),
        theirs.proposals.list({ documentId: hidden.document }),
        theirs.shares.list(hidden.document),
        theirs.files.list("vault", { ids: [hidden.document, hidden.deleted] }),
      ]);
    const before = await readHidden();

    for (const isHidden of [true, false]) {
      for (const [name, [, ...attempts]] of Object.entries(calls)) {
        // A call that names nothing needs only one round.
        for (const attempt of attempts.filter(({ length }) => !isHidden || length > 1)) {
          const answers = [];
          for (const { userId, open } of [bare, full]) {
            const workspace = connect(docs, userId, limited);
            answers.push(
              comparable(await settle(() => attempt(workspace, isHidden ? hidden : open)), userId),
            );
          }
          expect.soft(answers[1], name).toBe(answers[0]);
          expect.soft(answers[1], name).not.toMatch(/secret|"top"|storage_failed/);
        }
      }
    }
    expect(await readHidden()).toEqual(before);
  });

  it("hears only of what it may see, and of what crosses the boundary", async () => {
    const { userId } = await createTeam(docs, "mine");
    const heard: string[] = [];
    const ready = Promise.withResolvers();
    const stop = connect(docs, userId, limited).subscribe(
      (event) => heard.push(`${event.type} ${event.documentId}`),
      { onReady: ready.resolve },
    );
    await ready.promise;
    const theirs = docs.workspace(userId, { scope: "theirs" });
    const hidden = await furnish(theirs, "secret", "top");
    for (const documentId of [hidden.document, hidden.memory])
      for (const done of [false, true])
        await theirs.proposals.preview({ toolCallId: "c", documentId, edits: [], done });
    await theirs.documents.purge(hidden.deleted);
    await theirs.documents.move("note", { parentId: "top" });
    await theirs.documents.update("note", { title: "Gone" });
    await theirs.documents.create({ id: "last", parentId: "folder", title: "Last" });
    await expect
      .poll(() => heard, { timeout: 20_000 })
      .toEqual(["document.moved note", "document.created last"]);
    stop();
  });

  it("erases one scope, and nothing else", async () => {
    const { userId } = await createTeam(docs, "mine");
    const theirs = docs.workspace(userId, { scope: "theirs" });
    const before = await docs.workspace(userId).export();
    await theirs.memory.remember({ content: "A secret" });
    await theirs.conversations.append("chat", [{ role: "user", text: "A secret" }]);
    await theirs.proposals.create(null, { remember: { content: "Another secret" } });
    await theirs.memory.turn({ sessionId: "chat", messages: ["secret"] });
    expect(await theirs.search("secret", { type: "conversation" })).toHaveLength(1);

    await docs.eraseUser(userId, { scope: "theirs" });
    expect(await docs.workspace(userId).export()).toEqual(before);
    for (const type of ["memory", "conversation"] as const)
      expect(await theirs.search("secret", { type })).toEqual([]);
  });
});
