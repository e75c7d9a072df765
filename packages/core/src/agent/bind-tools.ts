import type { Permissions } from "../api/access.ts";
import type { Proposal } from "../api/proposals.ts";
import type { Workspace } from "../api/workspace.ts";
import { selectTools } from "./catalog.ts";
import type { AnyDefinition, ToolGroup } from "./definition.ts";
import { checkWorkspace, parseToolOptions, type ToolOptions, type WriteAction } from "./options.ts";
import { Meter } from "./output/budget.ts";
import { toModelOutput } from "./output/model-output.ts";
import type { ToolResult } from "./results.ts";
import { Runner, type ToolCall, type ToolSetState } from "./run/runner.ts";
import { Steps } from "./run/steps.ts";
import { type InputSchema, lenientSchema } from "./schema.ts";
import { Shown } from "./shown.ts";

/** A tool for one workspace, in no framework's terms. */
export interface BoundTool {
  name: string;
  group: ToolGroup;
  description: string;
  readOnly: boolean;
  /** What a call may do in this set. */
  effects: WriteAction[];
  /** A Standard Schema. `inputSchema["~standard"].jsonSchema.input()` is its JSON Schema, in draft 7. */
  inputSchema: InputSchema<unknown>;
  /** Checks the input, and never throws. */
  run(input: unknown, call?: ToolCall): Promise<ToolResult>;
  /** The result of a call whose proposal the host has since had decided. */
  report(input: unknown, proposal: Proposal): Promise<ToolResult>;
  /** What a model should read of a result. */
  toText(result: ToolResult): string;
  /** Tells the whole set that its model was shown these versions of memories, as `memory.context` gives them. */
  noteShown(versions: Record<string, number>): void;
}

export interface Binding extends Pick<BoundTool, "name" | "description" | "inputSchema" | "effects"> {
  definition: AnyDefinition;
  runner: Runner;
  state: ToolSetState;
}

function addPrefix(description: string, prefix: string): string {
  if (!prefix) return description;
  const named = description.replace(/\b(?:getDocText|checkNodes|updateNodes|editDocument)\b/g, `${prefix}$&`);
  return `In the "${prefix}" workspace: ${named}`;
}

/** A remote handle is asked once, at the first write. A failure is not kept. */
function cachePermissions(workspace: Workspace): () => Promise<Permissions> {
  let permissions = workspace.hints?.permissions;
  return async () => {
    permissions ??= await workspace.permissions();
    return permissions;
  };
}

export function bind(workspace: Workspace, given: ToolOptions | null, factory: string): Binding[] {
  checkWorkspace(workspace);
  const options = parseToolOptions(given, factory);
  const prefix = options.prefix ?? "";
  const { tools, offer } = selectTools(options, workspace.hints?.permissions);
  const state: ToolSetState = {
    workspace,
    options,
    offer,
    meter: new Meter(workspace.hints?.countTokens),
    shown: new Shown(),
    steps: new Steps(),
    permissions: cachePermissions(workspace),
  };
  return tools.map(([name, original]) => {
    const form = original.form?.(offer);
    const definition = { ...original, input: form?.accepts ?? original.input };
    return {
      name: prefix + name,
      description: addPrefix((form ?? original).description, prefix),
      inputSchema: lenientSchema((form ?? original).input),
      effects: original.effects.filter(offer.allows),
      definition,
      runner: new Runner(name, definition, state),
      state,
    };
  });
}

/** The tools of `createTools`, to serve over MCP or through another framework. */
export function bindTools(workspace: Workspace, options: ToolOptions = {}): BoundTool[] {
  return bind(workspace, options, "bindTools").map(({ definition, runner, state, ...tool }) => ({
    ...tool,
    group: definition.group,
    readOnly: definition.reads && tool.effects.length === 0,
    run: (input, call = {}) => runner.run(input, call),
    report: (input, proposal) => runner.report(input, proposal),
    toText(result) {
      const output = toModelOutput(result, definition);
      if (output.type === "execution-denied") return output.reason;
      return output.type === "text" ? output.value : JSON.stringify(output.value);
    },
    noteShown(versions) {
      for (const [id, version] of Object.entries(versions))
        if (version > (state.shown.version(id) ?? 0)) state.shown.noteVersion(id, version);
    },
  }));
}
