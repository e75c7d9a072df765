import { expect, it, vi } from "vitest";
import { latest, plan } from "./harness.ts";

const docId = "plan";

async function setUp(options = {}) {
  const setting = await latest.setUp(plan, { include: undefined, approve: () => true, ...options });
  const change = (find: string, content: string) =>
    setting.workspace.documents.edit(docId, [{ op: "replaceText", find, content }]);
  return { ...setting, change };
}

it("says what changed since a time, and nothing older", async () => {
  vi.useFakeTimers({ now: Date.UTC(2027, 0, 1), toFake: ["Date"] });
  try {
    const { read, change, workspace } = await setUp({ timeZone: "Asia/Tokyo" });
    await change("at 2", "at 3");
    vi.setSystemTime(Date.UTC(2027, 0, 8, 16));
    await change("Room 4", "Room 5");
    await workspace.documents.create({ id: "old", title: "Old" });
    await workspace.documents.delete("old");
    vi.setSystemTime(Date.UTC(2027, 0, 10));
    expect((await read("history", { action: "changes", since: "yesterday" })).split("\n")).toEqual([
      '["Old" docId old]',
      "2027-01-09 01:00 deleted by user ada",
      "2027-01-09 01:00 created by user ada",
      '["Plan" docId plan]',
      "2027-01-09 01:00 changed by user ada, version latest:",
      "Room [-4-]{+5+}",
    ]);
    expect(await read("history", { action: "changes", since: "today" })).toBe("[No changes]");
  } finally {
    vi.useRealTimers();
  }
});

it("undoes one version and keeps later ones, or reverts to one", async () => {
  const { call, change, body } = await setUp();
  await change("at 2", "at 3");
  await change("Room 4", "Room 5");
  await call("history", { action: "undo", docId, version: 2 });
  expect(await body()).toBe(plan.replace("4", "5"));
  await call("history", { action: "undo", docId });
  expect(await body()).toBe(plan.replace("4", "5").replace("2", "3"));
  await change("at 3", "at 6");
  expect(await call("history", { action: "undo", docId, version: 2 })).toMatchObject({ code: "conflict" });
  await call("history", { action: "revert", docId, version: 1 });
  expect(await body()).toBe(plan);
});

it("takes back no change unseen where nobody reviews it", async () => {
  const { call, change, body } = await setUp({ needsApproval: false });
  await change("at 2", "at 3");
  expect(await call("history", { action: "revert", docId, version: 1 })).toMatchObject({ code: "conflict" });
  await call("history", { action: "changes", docId });
  await call("history", { action: "revert", docId, version: 1 });
  expect(await body()).toBe(plan);
});

it("restores with consent, and advises it only where it can", async () => {
  const { call, workspace, body } = await setUp({ approve: undefined });
  await workspace.documents.delete(docId);
  expect((await call("getDocText", { docId })).message).toMatch(/deleted.*"restore"/);
  const { proposalId } = await call("history", { action: "restore", docId: "Plan" });
  await workspace.proposals.accept(proposalId);
  expect(await body()).toBe(plan);
  const reader = await setUp({ readOnly: true });
  await reader.workspace.documents.delete(docId);
  expect((await reader.call("getDocText", { docId })).message).toMatch(/Only the user/);
});
