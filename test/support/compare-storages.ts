import { createAgentDocs, type Storage } from "@agent-docs/core";
import { expect } from "vitest";
import { randomRun, type Step, words } from "./random-run.ts";
import { expectIndexAgrees, readContents } from "./soundness.ts";

async function runOn(storage: Storage, count: number): Promise<{ steps: Step[]; end: object }> {
  const workspace = createAgentDocs({ storage }).workspace("random");
  const steps = await randomRun(workspace, count, 1);
  const hits = await Promise.all(words.map((word) => workspace.search(word, { limit: 50 })));
  const end = { hits, contents: await readContents(workspace), data: await workspace.export() };
  await expectIndexAgrees(workspace, words);
  return { steps, end };
}

/** Over `count` random operations, all give the same answers, documents, history and search order as `memory`. */
export async function expectStoragesAgree(
  { memory, ...others }: Record<string, Storage>,
  count: number,
  leastSucceeded: number,
): Promise<void> {
  const first = await runOn(memory as Storage, count);
  const succeeded = first.steps.filter((step) => !step.refusal);
  expect(succeeded.length).toBeGreaterThan(leastSucceeded);
  expect(new Set(succeeded.map((step) => step.name))).toEqual(new Set(first.steps.map((step) => step.name)));
  for (const [name, storage] of Object.entries(others)) {
    const { steps, end } = await runOn(storage, count);
    for (const [at, step] of steps.entries()) expect(step, `${name}, step ${at}`).toEqual(first.steps[at]);
    expect(end, name).toEqual(first.end);
  }
}
