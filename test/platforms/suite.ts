import { inMemoryStorage } from "@agent-docs/core";
import { conformanceTests } from "@agent-docs/core/testing";
import { expect, it } from "vitest";
import { type JobName, runJob } from "./jobs.ts";

/** Runs a job on the platform. Two calls at once run side by side, each with a storage of its own. */
export type RunJob = (job: JobName, input: unknown) => Promise<unknown>;

const randomSteps = Number(process.env.RANDOM_STEPS ?? 300);

let runInMemory: Promise<string> | undefined;

/** The tests that every platform passes. */
export function platformTests(run: RunJob): void {
  for (const { name } of conformanceTests(inMemoryStorage)) {
    it(name, async () => expect(await run("conform", name)).toBeNull());
  }

  it("gives what the in-memory storage does over one random run", async () => {
    runInMemory ??= runJob(inMemoryStorage, "random", randomSteps);
    const expected = JSON.parse(await runInMemory);
    expect(await run("random", randomSteps)).toEqual(expected);
  }, 600_000);

  it("loses nothing of two writers that race", async () => {
    await run("create", ["race", "log", ""]);
    const names = ["one", "two"];
    const acknowledged = (await Promise.all(names.map((name) => run("append", name)))) as number[][];
    const lines = String(await run("get", ["race", "log"]))
      .trim()
      .split("\n\n");
    expect(lines).toHaveLength(50);
    expect(acknowledged.map((versions) => versions.map((version) => lines[version - 2]))).toEqual(
      names.map((name) => Array.from({ length: 25 }, (_, at) => `${name} ${at}`)),
    );
  });

  it("does the main job: a chat recalls a memory, and an approved edit changes only its own bytes", async () => {
    await run("create", ["main", "plan", "\uFEFF# Plan\r\n\r\nShip on _Monday_.\r\n\r\n* 预算"]);
    await run("remember", ["main", 3]);
    expect(await run("chat", "main")).toEqual({
      prompt: expect.stringContaining("oolong"),
      diffs: [expect.stringContaining("+Ship on _Friday_.")],
    });
    expect(await run("get", ["main", "plan"])).toBe("\uFEFF# Plan\r\n\r\nShip on _Friday_.\r\n\r\n* 预算");
  });
}
