import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scriptedModel } from "agent-docs-example-demo/scripted-model";
import { expect, it, onTestFinished, vi } from "vitest";
import { samplesIn } from "./support/samples.ts";

const root = join(import.meta.dirname, "..");

it.each(["README.md", "README.zh-CN.md"])("the quick start in %s runs", async (readme) => {
  mkdirSync(join(root, ".samples"), { recursive: true });
  const folder = mkdtempSync(join(root, ".samples/run-"));
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  process.chdir(folder);
  onTestFinished(() => {
    process.chdir(root);
    log.mockRestore();
    rmSync(folder, { recursive: true });
  });
  writeFileSync("index.ts", samplesIn(join(root, readme))[0].code);

  const { chat } = await import(join(folder, "index.ts"));
  expect(log.mock.calls).toEqual([[expect.stringContaining("+Ship on _Friday_.")], ["Ship on _Friday_.\n"]]);
  await chat(scriptedModel(), "first", "Remember that I drink oolong");
  expect((await chat(scriptedModel(), "second", "What do you know about me?")).text).toContain("oolong");
});
