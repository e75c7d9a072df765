import type { ModelMessage, Tool } from "ai";
import type { Workspace } from "../api/workspace.ts";
import { findApproval, type GivenApproval, listCalls, makeCallKey } from "./approval/chat.ts";
import { type Binding, bind } from "./bind-tools.ts";
import type { AliasName, Definitions, defaultTools, ToolName } from "./catalog.ts";
import type { Defined, ToolGroup } from "./definition.ts";
import type { EditorBridge, ToolOptions } from "./options.ts";
import { toModelOutput } from "./output/model-output.ts";
import type { ToolResult } from "./results.ts";
import { StreamingPreview } from "./run/preview.ts";
import type { RunnerCall } from "./run/runner.ts";

export type ToolSelector = ToolName | ToolGroup;

type DefaultSelector = (typeof defaultTools)[number] | "editor";

type Having<Traits> = { [Name in ToolName]: Definitions[Name] extends Traits ? Name : never }[ToolName];

type Selected<Selector, ReadOnly, Editor> = Exclude<
  (Selector & ToolName) | Exclude<Having<{ group: Selector }>, AliasName>,
  | ([ReadOnly] extends [true] ? Having<{ reads: false }> : never)
  | ([Editor] extends [undefined] ? Having<{ group: "editor" }> : never)
>;

type ToolOf<Definition> =
  Definition extends Defined<unknown, infer Input, infer Output, unknown> ? Tool<Input, Output> : never;

/**
 * What `createTools` returns. With no arguments it is the default set, and `AgentTools<ToolName>` is `allTools`.
 * A UI part's `input` is what the model sent, so it may not match its type when the output is a refusal.
 */
export type AgentTools<
  Selector extends ToolSelector = DefaultSelector,
  Prefix extends string = "",
  ReadOnly extends boolean = false,
  Editor extends EditorBridge | undefined = undefined,
> = { [Name in Selected<Selector, ReadOnly, Editor> as `${Prefix}${Name}`]: ToolOf<Definitions[Name]> };

interface CallOptions {
  toolCallId: string;
  messages?: ModelMessage[];
  abortSignal?: AbortSignal;
}

/** One tool in the AI SDK's terms. */
function toTool(binding: Binding): Tool<unknown, ToolResult> {
  const { name: toolName, description, inputSchema, definition, runner, state } = binding;
  const inChat = state.options.approve === "chat" && definition.plan !== undefined;
  const previews = new Map<string, StreamingPreview>();
  /** Whether a call awaits a person, by its input, which the SDK hands to each callback. */
  const staged = new WeakMap<object, Promise<boolean>>();

  function approval(input: unknown, { toolCallId, messages = [] }: CallOptions): GivenApproval | undefined {
    return inChat ? findApproval({ toolCallId, toolName, input }, messages) : undefined;
  }

  function toRunnerCall(input: unknown, { toolCallId, messages = [], abortSignal }: CallOptions): RunnerCall {
    return {
      toolCallId,
      messages,
      signal: abortSignal,
      callKey: inChat ? makeCallKey({ toolCallId, toolName, input }, listCalls(messages)) : undefined,
      onProposed: () => previews.get(toolCallId)?.end(),
    };
  }

  /** A call that cannot be proposed asks nobody: it runs, and its result is the refusal. */
  function stage(input: unknown, options: CallOptions): Promise<boolean> {
    const asks =
      staged.get(input as object) ?? runner.stage(input, toRunnerCall(input, options)).catch(() => false);
    staged.set(input as object, asks);
    return asks;
  }

  // `strict` is left unset: some of Bedrock's models refuse the field, whatever its value.
  const tool: Tool<unknown, ToolResult> = {
    description,
    inputSchema,
    // Mastra passes the result itself.
    toModelOutput: (given: { output: ToolResult } | ToolResult) =>
      toModelOutput("success" in given ? given : given.output, definition),
    async execute(input, options) {
      const preview = previews.get(options.toolCallId);
      const approved = approval(input, options);
      const call = toRunnerCall(input, options);
      const result = await (approved ? runner.resume(input, approved, call) : runner.run(input, call));
      await preview?.end();
      return result;
    },
    // The proposal is stored here because a host's `toolApproval` can keep `needsApproval` from being called.
    async onInputAvailable({ input, ...options }) {
      previews.get(options.toolCallId)?.complete(input);
      if (!inChat || !(await stage(input, options))) await runner.announce(input, options.messages);
    },
  };
  if (inChat)
    tool.needsApproval = (input, options) => approval(input, options) !== undefined || stage(input, options);
  if (definition.draft) {
    tool.onInputStart = ({ toolCallId }) => previews.get(toolCallId)?.end();
    tool.onInputDelta = ({ toolCallId, inputTextDelta, abortSignal }) => {
      const preview =
        previews.get(toolCallId) ??
        new StreamingPreview(binding, toolCallId, abortSignal, () => previews.delete(toolCallId));
      previews.set(toolCallId, preview);
      preview.add(inputTextDelta);
    };
  }
  return tool;
}

/** An AI SDK tool set over one workspace. Make one for each conversation: it remembers what its model has read. */
export function createTools<
  const Selector extends ToolSelector = DefaultSelector,
  const Prefix extends string = "",
  const ReadOnly extends boolean = false,
  Editor extends EditorBridge | undefined = undefined,
>(
  workspace: Workspace,
  options: Omit<ToolOptions, "include" | "prefix" | "readOnly" | "editor"> & {
    /** Names of groups and tools. */
    include?: readonly Selector[];
    /** Goes before each tool's name, such as `kb_`. */
    prefix?: Prefix;
    /** Leaves out everything that writes. */
    readOnly?: ReadOnly;
    editor?: Editor;
  } = {},
): NoInfer<AgentTools<Selector, Prefix, ReadOnly, Editor>> {
  const tools = bind(workspace, options, "createTools").map((binding) => [binding.name, toTool(binding)]);
  return Object.fromEntries(tools);
}
