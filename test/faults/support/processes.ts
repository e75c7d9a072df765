import { spawn } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Scratch } from "../../support/databases.ts";
import { sourceFlag } from "../../support/scripts.ts";

/** Hundreds of workers start, so they share their compiled code. */
const env = { ...process.env, NODE_COMPILE_CACHE: join(tmpdir(), "node-compile-cache") };

export interface Worker {
  /** Starts a job, and gives the first value that the worker prints. */
  call(job: string, argument?: string): Promise<unknown>;
  /** The next value that it prints, or undefined once it is gone. */
  next(): Promise<unknown>;
  kill(): Promise<void>;
}

/** Starts worker.ts on `target`, through the command `launcher` if there is one. */
export async function startWorker(
  scratch: Scratch,
  target: string,
  launcher: string[] = [],
): Promise<Worker> {
  const [command = "", ...args] = [
    ...launcher,
    process.execPath,
    sourceFlag,
    join(import.meta.dirname, "worker.ts"),
    target,
  ];
  const child = spawn(command, args, { env, stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const worker: Worker = {
    call(job, argument) {
      child.stdin.write(`${JSON.stringify([job, argument])}\n`);
      return worker.next();
    },
    next: () => lines.next().then(({ done, value }) => (done ? undefined : JSON.parse(value))),
    async kill() {
      child.kill("SIGKILL");
      await exited;
    },
  };
  scratch.defer(worker.kill);
  if ((await worker.next()) !== "ready") throw new Error("The worker did not start.");
  return worker;
}
