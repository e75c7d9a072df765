import { type ExecFileOptions, execFile } from "node:child_process";
import { promisify } from "node:util";

/** The flag with which Node finds the packages' source. */
export const sourceFlag = "--conditions=@agent-docs/source";

/** Runs a command, and gives what it printed. */
export async function run(command: string, args: string[], options: ExecFileOptions = {}): Promise<string> {
  return String((await promisify(execFile)(command, args, options)).stdout);
}

/** Runs a module's text in a new process. Rejects if it fails or never ends. */
export function runScript(source: string): Promise<string> {
  const flags = [sourceFlag, "--input-type=module", "--eval", source];
  return run(process.execPath, flags, { cwd: import.meta.dirname, timeout: 50_000 });
}
