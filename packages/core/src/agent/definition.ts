import type { ModelMessage } from "ai";
import type { z } from "zod/v4";
import type { DocumentInfo } from "../api/documents.ts";
import type { AppliedChange, Edit } from "../api/edits.ts";
import type { Remembered, StoredMemory } from "../api/memory.ts";
import type { ProposalChange, ProposalRequest } from "../api/proposals.ts";
import type { Workspace } from "../api/workspace.ts";
import type { ToolOptions, WriteAction } from "./options.ts";
import type { Meter } from "./output/budget.ts";
import type { Applied, NotApplied, Refusal } from "./results.ts";
import type { Known, Shown } from "./shown.ts";

export type ToolGroup = "time" | "store" | "tree" | "nodes" | "undo" | "editor";

/** What one tool set holds. Descriptions and advice name nothing beyond it. */
export interface Offer {
  /** By the tool's name without the prefix. */
  has(tool: string): boolean;
  allows(effect: WriteAction): boolean;
}

export interface ToolContext {
  workspace: Workspace;
  options: ToolOptions;
  offer: Offer;
  meter: Meter;
  shown: Shown;
  known: Known;
  /** The conversation before this call, where the framework tells of it. */
  messages: readonly ModelMessage[] | undefined;
  signal: AbortSignal | undefined;
}

/** What a call would change, in the terms of `proposals.create`. */
export interface PlannedWrite {
  /** Null for what does not exist yet, and for a write to several documents. */
  docId: string | null;
  request: ProposalRequest;
  /** The document as the plan read it, if it did. For `{ remember }`, the memory that it would rewrite. */
  target?: DocumentInfo | StoredMemory | null;
  /** Why the write may not be made unless a person reviews it: it overwrites text that the model has not seen. */
  unseen?: string;
}

/** A write that was applied, directly or through a proposal. */
export interface Stored {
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

/** How a tool presents itself in one set. */
export interface ToolForm {
  description: string;
  /** The arguments that the model is told of. */
  input: z.ZodType;
  /** The arguments that a call may have, if fewer than the definition's. */
  accepts?: z.ZodType;
}

/** A tool never changes a document by itself: `plan` says what it would change, and consent is decided on that. */
export interface ToolDefinition<Input = never, Output = unknown> {
  group: ToolGroup;
  description: string;
  input: z.ZodType<Input>;
  /** Whether the tool is in a read-only set. */
  reads: boolean;
  /** What its writes may do. A tool that only writes is offered where the first is allowed. */
  effects: readonly WriteAction[];
  /** For a tool of several actions, of which a set may lack some. */
  form?(offer: Offer): ToolForm;
  /** The `action` in a write's result. */
  action?: string;
  /** Undefined when this call is for `read`. */
  plan?(input: Input, context: ToolContext): PlannedWrite | undefined | Promise<PlannedWrite | undefined>;
  /** The tool's own fields in the result of an applied write. */
  report?(stored: Stored, input: Input, context: ToolContext): object | Promise<object>;
  draft?(input: Input): Draft | undefined;
  /** Answers a call that writes no document. */
  read?(input: Input, context: ToolContext): Promise<object>;
  /** What the model reads in place of the JSON of what `read` gave. Undefined keeps the JSON. */
  toText?(output: Output): string | undefined;
}

export type AnyDefinition = ToolDefinition<unknown, unknown>;

/** One call to a tool, with its input read. */
export interface Invocation {
  definition: AnyDefinition;
  /** A document's title in it gives way to the id, once that is known. */
  input: unknown;
  context: ToolContext;
}

export type ReadToolResult<Fields> = ({ success: true } & Fields) | Refusal;
export type WriteToolResult<Fields> = (Applied & Fields) | NotApplied | Refusal;

type Basics<Input> = Pick<ToolDefinition<Input>, "description" | "input">;

export type Defined<Group, Input, Output, Reads> = ToolDefinition<Input, Output> & {
  group: Group;
  reads: Reads;
};

export function readTool<const Group extends ToolGroup, Input, Fields extends object>(
  group: Group,
  definition: Basics<Input> & {
    read(input: Input, context: ToolContext): Promise<Fields | Refusal>;
    toText?(output: NoInfer<Fields>): string;
  },
): Defined<Group, Input, ReadToolResult<Fields>, true> {
  const tool: ToolDefinition<Input, never> = { ...definition, group, reads: true, effects: [] };
  return tool as Defined<Group, Input, ReadToolResult<Fields>, true>;
}

export function writeTool<const Group extends ToolGroup, Input, Fields extends object = object>(
  group: Group,
  definition: Basics<Input> &
    Pick<ToolDefinition<Input>, "effects" | "form" | "action" | "draft"> & {
      plan(input: Input, context: ToolContext): PlannedWrite | Promise<PlannedWrite>;
      report?(stored: Stored, input: Input, context: ToolContext): Fields | Promise<Fields>;
    },
): Defined<Group, Input, WriteToolResult<Fields>, false> {
  return { ...definition, group, reads: false };
}
