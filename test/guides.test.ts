import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { samplesIn } from "./support/samples.ts";

const root = join(import.meta.dirname, "..");

it.each(["team.md"])("the sample in %s prints what its comments say", async (guide) => {
  mkdirSync(join(root, ".samples"), { recursive: true });
  const folder = mkdtempSync(join(root, ".samples/run-"));
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => {
    log.mockRestore();
    rmSync(folder, { recursive: true });
  });
  const { code } = samplesIn(join(root, "docs", guide))[0];
  writeFileSync(join(folder, "index.ts"), code);
  await import(join(folder, "index.ts"));
  const promised = Array.from(code.matchAll(/^console\.log\(.*\); \/\/ (.*)$/gm), (match) => match[1]);
  expect(promised).not.toEqual([]);
  expect(log.mock.calls.map(String)).toEqual(promised);
});
