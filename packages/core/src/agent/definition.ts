import type { z } from "zod/v4";
import type { AppliedChange, Edit } from "../api/edits.ts";
import type { Remembered } from "../api/memory.ts";
import type { ProposalChange, ProposalRequest } from "../api/proposals.ts";
import type { Workspace } from "../api/workspace.ts";
import type { ToolOptions } from "./options.ts";
import type { Shown } from "./output/shown.ts";
import type { Applied, NotApplied, Refusal } from "./results.ts";

export type ToolGroup = "time" | "store" | "tree" | "nodes" | "editor";

export interface ToolContext {
  workspace: Workspace;
  options: ToolOptions;
  shown: Shown;
  /** `shown.reads` when the call started. */
  reads: number;
  signal: AbortSignal | undefined;
}

/** What a call would change, in the terms of `proposals.create`. */
export interface Write {
  /** Null for a document or memory that does not exist yet. */
  docId: string | null;
  request: ProposalRequest;
}

/** A write that was applied, directly or through a proposal. */
export interface Outcome {
  docId: string;
  /** Those that were applied. */
  changes: readonly (AppliedChange | ProposalChange)[];
  version: number | null;
  /** Everything was already as asked. */
  unchanged?: boolean;
  remembered?: Remembered;
}

/** What a call with half-streamed arguments would write. */
export type Draft = { docId: string; edits: Edit[]; content?: string };

/** A tool never writes by itself: `plan` says what it would change, and consent is decided on that. */
export interface ToolDefinition<Input = never, Output = unknown> {
  group: ToolGroup;
  description: string;
  input: z.ZodType<Input>;
  /** Stands in for a tool that both reads and writes, in a read-only set. */
  readOnlyForm?: { description: string; input: z.ZodType };
  /** The `action` in a write's result. */
  action?: string;
  /** Undefined when this call only reads. */
  plan?(input: Input, context: ToolContext): Write | undefined | Promise<Write | undefined>;
  /** The tool's own fields in the result of an applied write. */
  report?(outcome: Outcome, input: Input, context: ToolContext): object | Promise<object>;
  draft?(input: Input): Draft | undefined;
  read?(input: Input, context: ToolContext): Promise<object>;
  /** What the model reads in place of a successful result's JSON. */
  toText?(output: Output): string;
}

export type AnyDefinition = ToolDefinition<unknown, unknown>;

export type ReadResult<Fields> = ({ success: true } & Fields) | Refusal;
export type WriteResult<Fields> = (Applied & Fields) | NotApplied | Refusal;

type Basics<Input> = Pick<ToolDefinition<Input>, "description" | "input">;

export type Defined<Group, Input, Output, Reads> = ToolDefinition<Input, Output> & {
  group: Group;
  /** Whether the tool is in a read-only set. */
  reads: Reads;
};

export function readTool<const Group extends ToolGroup, Input, Fields extends object>(
  group: Group,
  definition: Basics<Input> & {
    read(input: Input, context: ToolContext): Promise<Fields | Refusal>;
    toText?(output: NoInfer<Fields>): string;
  },
): Defined<Group, Input, ReadResult<Fields>, true> {
  return { ...definition, group, reads: true } as Defined<Group, Input, ReadResult<Fields>, true>;
}

export function writeTool<const Group extends ToolGroup, Input, Fields extends object = object>(
  group: Group,
  definition: Basics<Input> &
    Pick<ToolDefinition<Input>, "action" | "draft"> & {
      plan(input: Input, context: ToolContext): Write | Promise<Write>;
      report?(outcome: Outcome, input: Input, context: ToolContext): Fields | Promise<Fields>;
    },
): Defined<Group, Input, WriteResult<Fields>, false> {
  return { ...definition, group, reads: false };
}
