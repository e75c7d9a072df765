import { createAgentDocs, type Storage } from "@agent-docs/core";
import { afterAll, beforeAll, expect, it } from "vitest";
import { Scratch } from "./support/databases.ts";
import { randomRun, words } from "./support/random-run.ts";
import { expectIndexAgrees, findPassages, readContents } from "./support/soundness.ts";
import { allStorages } from "./support/storages.ts";

const scratch = new Scratch();
const names = ["memory", "sqlite", "postgres", "indexeddb"];
let storages: Record<string, Storage>;
beforeAll(async () => {
  storages = await allStorages(scratch);
});
afterAll(() => scratch.close());

const workspaceOn = (name, user) => createAgentDocs({ storage: storages[name] }).workspace(user);

it("gives the same answers, documents, history and search order over 2,000 random operations", async () => {
  const runs = [];
  for (const name of names) {
    const workspace = workspaceOn(name, "random");
    const steps = await randomRun(workspace, 2000, 1);
    const hits = await Promise.all(words.map((word) => workspace.search(word, { limit: 50 })));
    runs.push({
      name,
      steps,
      end: { hits, contents: await readContents(workspace), data: await workspace.export() },
    });
    await expectIndexAgrees(workspace, words);
  }
  const [first, ...others] = runs;
  const succeeded = first.steps.filter((step) => !step.refusal);
  expect(succeeded.length).toBeGreaterThan(1200);
  expect(new Set(succeeded.map((step) => step.name))).toEqual(new Set(first.steps.map((step) => step.name)));
  for (const { name, steps, end } of others) {
    for (const [at, step] of steps.entries()) expect(step, `${name}, step ${at}`).toEqual(first.steps[at]);
    expect(end, name).toEqual(first.end);
  }
}, 600_000);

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
