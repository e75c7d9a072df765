// Two MCP clients often serve one folder. Their passes take turns, or each could take the other's half-done rename
// for a new note. No text depends on the lock, so one that cannot be had in time is passed over.
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hashText } from "./disk.ts";
import { readErrorCode } from "./errors.ts";

const longestWaitMs = 10_000;

/** Also removes the lock of a process that was killed. */
function isHeld(file: string): boolean {
  try {
    // Signal 0 only asks whether the process is there, and throws if it is not.
    process.kill(Number(readFileSync(file, "utf8")) || process.pid, 0);
    if (Date.now() - statSync(file).mtimeMs < longestWaitMs) return true;
  } catch (error) {
    if (readErrorCode(error) === "ENOENT") return false;
  }
  rmSync(file, { force: true });
  return false;
}

async function acquire(file: string, signal: AbortSignal | undefined): Promise<boolean> {
  for (const deadline = Date.now() + longestWaitMs; Date.now() < deadline; signal?.throwIfAborted()) {
    try {
      writeFileSync(file, `${process.pid}`, { flag: "wx" });
      return true;
    } catch (error) {
      if (readErrorCode(error) !== "EEXIST") break;
    }
    try {
      if (isHeld(file)) await sleep(10);
    } catch {
      // It is another user's.
      break;
    }
  }
  return false;
}

/** Runs `work` while no other pass on this machine has the lock of this name, such as a folder's path. */
export async function withLock<Result>(
  name: string,
  signal: AbortSignal | undefined,
  work: () => Promise<Result>,
): Promise<Result> {
  const file = join(tmpdir(), `agent-docs-${hashText(name)}.lock`);
  const isLocked = await acquire(file, signal);
  try {
    return await work();
  } finally {
    if (isLocked) rmSync(file, { force: true });
  }
}
