import type { Workspace } from "@agent-docs/core";

export interface Flag {
  /** What the flag's value is called in the help. Without one, the flag is a switch. */
  value?: string;
  help: string;
}

/** One run of a command. */
export interface Invocation {
  /** What followed the command, with spaces between words. */
  argument: string;
  has(flag: string): boolean;
  text(flag: string): string | undefined;
  count(flag: string): number | undefined;
  /** Opens the database. `create` allows a new one; otherwise a mistyped path would pass for an empty workspace. */
  open(options?: { create?: boolean; actor?: string }): Workspace;
}

export interface Command {
  summary: string;
  /** What its argument is called. With `...`, it may be several words. */
  argument?: string;
  flags: Record<string, Flag>;
  run(invocation: Invocation): Promise<ExitCode>;
}

export const exitCodes = { done: 0, failed: 1, usage: 2, partly: 3 } as const;
export type ExitCode = (typeof exitCodes)[keyof typeof exitCodes];

export class UsageError extends Error {}
