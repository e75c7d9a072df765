import type { Workspace } from "@agent-docs/core";

export interface Flag {
  /** What the flag's value is called in the help. Without one, the flag is a switch. */
  value?: string;
  help: string;
}

export interface OpenOptions {
  /** Allows a new database. Otherwise a mistyped path would pass for an empty workspace. */
  create?: boolean;
  actor?: string;
  /** Whether --actor, --scope, --role and --under apply. They do by default. */
  isLimited?: boolean;
}

/** One run of a command. */
export interface Invocation {
  /** What followed the command, with spaces between words. */
  argument: string;
  has(flag: string): boolean;
  text(flag: string): string | undefined;
  /** A value with commas between its items. */
  list(flag: string): string[] | undefined;
  count(flag: string): number | undefined;
  open(options?: OpenOptions): Workspace;
  /** What to type to run another command on the same workspace. */
  commandFor(name: string): string;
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
