import { createAgentDocs, type Storage } from "@agent-docs/core";
import { afterAll, beforeAll, expect, it } from "vitest";
import { expectStoragesAgree } from "./support/compare-storages.ts";
import { Scratch } from "./support/databases.ts";
import { randomRun, words } from "./support/random-run.ts";
import { findPassages, readContents } from "./support/soundness.ts";
import { allStorages } from "./support/storages.ts";

const scratch = new Scratch();
const names = ["memory", "sqlite", "postgres", "indexeddb"];
let storages: Record<string, Storage>;
beforeAll(async () => {
  storages = await allStorages(scratch);
});
afterAll(() => scratch.close());

const workspaceOn = (name, user) => createAgentDocs({ storage: storages[name] }).workspace(user);

// test/faults/random-run.faults.ts goes on to 2,000.
it(
  "gives the same answers, documents, history and search order over 400 random operations",
  () => expectStoragesAgree(storages, 400, 200),
  600_000,
);

it.each(names)("exports from %s into every storage", async (from) => {
  const source = workspaceOn(from, `from ${from}`);
  await randomRun(source, 150, 2 + names.indexOf(from));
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
  for (const to of names) {
    const copy = workspaceOn(to, `${from} to ${to}`);
    await copy.import(JSON.parse(JSON.stringify(await source.export())));
    expect(await stateOf(copy), to).toEqual(expected);
  }
});
