import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { opener } from "../workspace/harness.ts";

export const open = opener((docs, userId) => docs.workspace(userId));

export function databasePath() {
  const folder = mkdtempSync(join(tmpdir(), "agent-docs-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return join(folder, "agent.db");
}

export const inAnHour = () => new Date(Date.now() + 3_600_000).toISOString();

export function passHours(hours: number) {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + hours * 3_600_000 });
  onTestFinished(() => void vi.useRealTimers());
}

export const fillers = (count: number, fields = {}) =>
  Array.from({ length: count }, (_, index) => ({
    content: `Crate ${index} was shipped to depot ${index * 7} on time`,
    ...fields,
  }));

export const rememberFillers = (memory, count: number, fields = {}) =>
  memory.rememberAll(fillers(count, fields));

export const occurrences = (text: string, part: string) => text.split(part).length - 1;
