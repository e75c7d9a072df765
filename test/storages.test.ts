import { createAgentDocs, type Storage } from "@agent-docs/core";
import { afterAll, beforeAll, expect, it } from "vitest";
import { expectStoragesAgree } from "./support/compare-storages.ts";
import { Scratch } from "./support/databases.ts";
import { randomRun, words } from "./support/random-run.ts";
import { findPassages, readContents } from "./support/soundness.ts";
import { allStorages } from "./support/storages.ts";

const scratch = new Scratch();
let storages: Record<string, Storage>;
beforeAll(async () => {
  storages = await allStorages(scratch);
});
afterAll(() => scratch.close());

const workspaceOn = (name, user) => createAgentDocs({ storage: storages[name] }).workspace(user);

// test/faults/random-run.faults.ts goes on to 2,000.
it(
  "gives the same answers, documents, history, search order and export over 400 random operations",
  () => expectStoragesAgree(storages, 400, 200),
  600_000,
);

// Every storage gives the same export, so one source stands for all.
it("imports an export into every storage", async () => {
  const source = workspaceOn("memory", "source");
  await randomRun(source, 300, 2);
  const stateOf = async (workspace) => {
    const { shares, ...data } = await workspace.export();
    return {
      data,
      shares: shares.map(({ token: _, ...share }) => share),
      tree: await workspace.documents.tree(),
      contents: await readContents(workspace),
      passages: await findPassages(workspace, words),
    };
  };
  const expected = await stateOf(source);
  expect(expected.contents.length).toBeGreaterThan(5);
  for (const name of Object.keys(storages)) {
    const copy = workspaceOn(name, "copy");
    await copy.import(JSON.parse(JSON.stringify(await source.export())));
    expect(await stateOf(copy), name).toEqual(expected);
  }
});
