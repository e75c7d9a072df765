import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import {
  type ApprovalRequest,
  allTools,
  createAgentDocs,
  createTools,
  type Proposal,
} from "@agent-docs/core";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { type Call, latest, onEachSdk, plan } from "./harness.ts";

const docId = "plan";
const meetAt3: Call = ["searchAndReplaceInDoc", { docId, search: "at 2", replace: "at 3" }];

function databaseFile() {
  const folder = mkdtempSync(join(tmpdir(), "agent-docs-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, "agent.db");
}

function connect(file: string) {
  const docs = createAgentDocs({ storage: sqliteStorage(file) });
  onTestFinished(() => docs.close());
  return docs.workspace("ada");
}

it("hears of a decision from another process", async () => {
  const file = databaseFile();
  const { call, workspace, body } = await latest.setUp(
    plan,
    { approve: "wait" },
    { storage: sqliteStorage(file) },
  );
  const proposed = new Promise<string>((resolve) => {
    onTestFinished(
      workspace.subscribe((event) => event.type === "proposal.created" && resolve(event.proposalId)),
    );
  });
  const result = call(...meetAt3);
  const script = `
    import { createAgentDocs } from "@agent-docs/core";
    import { sqliteStorage } from "@agent-docs/storage-sqlite";
    const [, file, id] = process.argv;
    await createAgentDocs({ storage: sqliteStorage(file) }).workspace("ada").proposals.accept(id);`;
  const flags = ["--conditions=@agent-docs/source", "--input-type=module", "-e"];
  await promisify(execFile)(process.execPath, [...flags, script, file, await proposed], {
    cwd: import.meta.dirname,
  });
  expect(await result).toMatchObject({ success: true, status: "applied" });
  expect(await body()).toContain("Meet at 3");
});

onEachSdk(({ setUp, turn, version }) => {
  describe.each([false, true])("streaming: %s", (stream) => {
    it("tells the model which change was refused", async () => {
      const { tools, body } = await setUp(plan, { approve: () => ({ approved: true, only: ["c1", "c3"] }) });
      const edits = [
        ["at 2", "at 3"],
        ["Room 4", "Room 5"],
        ["end", "finish"],
      ].map(([find, content]) => ({ op: "replaceText", find, content }));
      const { outputs, heard } = await turn(tools, [[["editDocument", { docId, edits }]]], { stream });
      expect(await body()).toBe(plan.replace("at 2", "at 3").replace("end", "finish"));
      expect(outputs).toMatchObject([{ success: true, status: "partial" }]);
      expect(heard[0]).toMatch(/2 of 3.*NOT applied: c2 .*Room 5/);
    });

    it("stores an amendment, and reports it", async () => {
      const { tools, body } = await setUp(plan, {
        approve: () => ({ approved: true, amend: { c1: "Meet at 4" } }),
      });
      const { heard } = await turn(tools, [[meetAt3]], { stream });
      expect(await body()).toBe(plan.replace("at 2", "at 4"));
      expect(heard[0]).toMatch(/their own wording.*Meet at 4/);
    });

    it("words a rejection so that it cannot be read as success", async () => {
      const { tools, body } = await setUp(plan, { approve: () => ({ approved: false, reason: "ok" }) });
      const { outputs } = await turn(tools, [[meetAt3]], { stream });
      expect(outputs).toMatchObject([
        {
          success: false,
          status: "rejected",
          message: expect.stringMatching(/^Rejected.*nothing changed.*"ok"/),
        },
      ]);
      expect(await body()).toBe(plan);
    });

    it("waits for another connection, and applies once when two accept at once", async () => {
      const file = databaseFile();
      const { tools, workspace } = await setUp(plan, { approve: "wait" }, { storage: sqliteStorage(file) });
      const running = turn(tools, [[meetAt3, ["appendContent", { docId, content: "New" }]]], { stream });
      const others = [connect(file), connect(file)];
      await vi.waitFor(async () => expect((await others[0].proposals.list()).total).toBe(2), {
        interval: 5,
        timeout: 20_000,
      });
      const [append, replace] = (await others[0].proposals.list()).items;
      await others[0].proposals.reject(append.id);
      const answers = await Promise.all(others.map(({ proposals }) => proposals.accept(replace.id)));
      expect(answers[0]).toEqual(answers[1]);
      expect((await running).outputs).toMatchObject([
        { status: "applied", replaced: 1 },
        { status: "rejected" },
      ]);
      expect((await workspace.documents.info(docId)).version).toBe(2);
    });

    it("does not delete what was moved under a pending deletion", async () => {
      const { tools, workspace } = await setUp();
      await workspace.documents.create({ id: "b", title: "B" });
      const steps: Call[][] = [
        [["deleteDocument", { docId, confirm: true }]],
        [["moveDocument", { docId: "b", newParentId: docId }]],
      ];
      const { outputs } = await turn(tools, steps, { stream });
      expect(await workspace.proposals.accept(outputs[0].proposalId)).toMatchObject({ status: "conflict" });
      expect((await workspace.documents.list()).total).toBe(2);
    });

    it.each([undefined, "chat"])(
      "stays pending when the host lets every call through (approve: %s)",
      async (approve) => {
        for (const verdict of [undefined, "approved"]) {
          const { tools, workspace, body } = await setUp(plan, { approve });
          const { outputs } = await turn(tools, [[meetAt3]], { stream, toolApproval: () => verdict });
          expect(await body()).toBe(plan);
          expect((await workspace.proposals.list()).items).toMatchObject([{ status: "pending" }]);
          // ai 6 has no such setting, so there a chat still asks.
          expect(outputs).toMatchObject(approve && version === 6 ? [] : [{ status: "pending" }]);
        }
      },
    );
  });

  it("keeps a rejection over a restart", async () => {
    const file = databaseFile();
    const { docs, call } = await setUp(plan, { approve: () => false }, { storage: sqliteStorage(file) });
    const { proposalId } = await call(...meetAt3);
    await docs.close();
    const reopened = connect(file);
    await expect(reopened.proposals.accept(proposalId)).rejects.toMatchObject({ code: "already_decided" });
    expect((await reopened.documents.get(docId)).content).toBe(plan);
  });

  it("gives the same proposal for the same request", async () => {
    const { call } = await setUp();
    expect((await call(...meetAt3)).proposalId).toBe((await call(...meetAt3)).proposalId);
  });

  it("stops waiting when the time is up", async () => {
    const { call } = await setUp(plan, { approve: "wait", waitTimeoutMs: 5 });
    expect(await call(...meetAt3)).toMatchObject({ success: false, status: "pending" });
  });

  it.each([
    ["throws", () => Promise.reject(new Error("secret")), 1],
    ["names an unknown change", () => ({ approved: true, only: ["c9"] }), 1],
    ["gives no answer", () => undefined, 0],
    ["answers with something else", () => "no", 0],
  ])("leaves the proposal pending when the hook %s", async (_name, approve, faults) => {
    const onError = vi.fn();
    const { call, workspace } = await setUp(plan, { approve, onError });
    const result = await call(...meetAt3);
    expect(result).toMatchObject({ success: false, status: "pending" });
    expect(JSON.stringify(result)).not.toContain("secret");
    expect(onError).toHaveBeenCalledTimes(faults);
    expect((await workspace.proposals.get(result.proposalId)).status).toBe("pending");
  });

  it("leaves the proposal pending after an abort, even if the hook then approves", async () => {
    const controller = new AbortController();
    const approve = async (_proposal: Proposal, { signal }) => {
      controller.abort();
      expect(signal.aborted).toBe(true);
      return true;
    };
    const { tools, workspace, body } = await setUp(plan, { approve });
    await turn(tools, [[meetAt3, ["createDocument", { title: "Late" }]]], {
      abortSignal: controller.signal,
    }).catch(() => {});
    expect((await workspace.proposals.list()).items).toMatchObject([{ status: "pending" }]);
    expect((await workspace.documents.list()).total).toBe(1);
    expect(await body()).toBe(plan);
  });

  it("reports a conflict when a person edits the node while the hook waits", async () => {
    const { workspace, body } = await setUp();
    const approve = async () =>
      !!(await workspace.documents.edit(docId, [{ op: "update", ref: 2, content: "Meet at 9" }]));
    const { outputs } = await turn(createTools(workspace, { include: allTools, approve }), [[meetAt3]]);
    expect(outputs).toMatchObject([{ success: false, status: "conflict" }]);
    expect(await body()).toContain("Meet at 9");
  });

  it("shows the policy each effect, and can demand consent for all of them", async () => {
    const seen: ApprovalRequest[] = [];
    const { workspace, tools } = await setUp(plan, { needsApproval: (request) => seen.push(request) > 0 });
    await workspace.documents.create({ id: "b", title: "B" });
    await workspace.documents.create({ id: "fact", title: "Fact", type: "memory", content: "Tea" });
    const before = (await workspace.export()).documents;
    const { outputs } = await turn(tools, [
      [
        ["createDocument", { title: "New" }],
        ["renameDocument", { docId, newTitle: "Q3" }],
        ["moveDocument", { docId: "b", newParentId: docId }],
        ["updateDocumentMetadata", { docId, metadata: { a: 1 } }],
        ["remember", { content: "Coffee" }],
        ["document", { action: "create", type: "memory", title: "Milk", content: "Milk" }],
        ["appendContent", { docId: "fact", content: "Green" }],
      ],
    ]);
    expect(seen.map(({ action, tool, document }) => [action, tool, document?.id])).toEqual([
      ["create", "createDocument", undefined],
      ["rename", "renameDocument", docId],
      ["move", "moveDocument", "b"],
      ["update", "updateDocumentMetadata", docId],
      ["remember", "remember", undefined],
      ["remember", "document", undefined],
      ["remember", "appendContent", "fact"],
    ]);
    expect((await workspace.export()).documents).toEqual(before);
    for (const { proposalId } of outputs)
      expect((await workspace.proposals.accept(proposalId)).status).toBe("applied");
    expect(await workspace.documents.tree()).toMatchObject([
      { title: "Q3", children: [{ id: "b" }] },
      { title: "New" },
    ]);
    expect((await workspace.documents.list({ type: "memory" })).total).toBe(3);
  });

  it("keeps the default where the policy is silent, and asks when it throws", async () => {
    const needsApproval = ({ action }: ApprovalRequest) => {
      if (action === "create") throw new Error("broken");
      return undefined;
    };
    const { call } = await setUp(plan, { needsApproval });
    expect(await call(...meetAt3)).toMatchObject({ status: "pending" });
    expect(await call("createDocument", { title: "New" })).toMatchObject({ status: "pending" });
    expect(await call("renameDocument", { docId, newTitle: "Q3" })).toMatchObject({ status: "applied" });
  });

  it("reports what an approved memory superseded", async () => {
    const { call } = await setUp(plan, { needsApproval: true, approve: () => true });
    const { id } = await call("remember", { key: "editor", content: "Vim" });
    expect(await call("remember", { key: "editor", content: "Helix" })).toMatchObject({
      id,
      outcome: "superseded",
      superseded: "Vim",
    });
  });
});
