import { AgentDocsError } from "../api/errors.ts";
import type { Proposal } from "../api/proposals.ts";
import type { Workspace } from "../api/workspace.ts";
import { selectTools } from "./catalog.ts";
import type { AnyDefinition, ToolGroup } from "./definition.ts";
import { checkWorkspace, sessionOf, type ToolOptions } from "./options.ts";
import { Shown } from "./output/shown.ts";
import type { ToolResult } from "./results.ts";
import { Runner, type ToolCall, type ToolSetState } from "./run/runner.ts";
import { Steps } from "./run/steps.ts";
import { type InputSchema, lenientSchema } from "./schema.ts";

/** A tool for one workspace, in no framework's terms. */
export interface BoundTool {
  name: string;
  group: ToolGroup;
  description: string;
  readOnly: boolean;
  inputSchema: InputSchema<unknown>;
  /** Checks the input, and never throws. */
  run(input: unknown, call?: ToolCall): Promise<ToolResult>;
  /** The result of a call whose proposal the host has since had decided. */
  report(input: unknown, proposal: Proposal): Promise<ToolResult>;
  /** What a model should read of a result. */
  toText(result: ToolResult): string;
}

export interface Binding {
  name: string;
  definition: AnyDefinition;
  runner: Runner;
  state: ToolSetState;
}

/** Every provider takes such a name, with the longest tool's after it. */
const validPrefix = /^[A-Za-z_][\w-]{0,39}$/;

function checkOptions({ prefix, approve, locale, timeZone }: ToolOptions): void {
  if (prefix && !validPrefix.test(prefix)) {
    throw new AgentDocsError(
      "invalid_input",
      "prefix: use up to 40 ASCII letters, digits, _ or -, starting with a letter.",
    );
  }
  if (approve !== undefined && typeof approve !== "function" && approve !== "wait" && approve !== "chat") {
    throw new AgentDocsError("invalid_input", 'approve: pass a function, "wait" or "chat", or leave it out.');
  }
  try {
    if (locale !== undefined || timeZone !== undefined) new Intl.DateTimeFormat(locale, { timeZone });
  } catch (cause) {
    const message = `locale or timeZone: ${(cause as Error).message}. Use names such as "zh-CN" and "Asia/Shanghai".`;
    throw new AgentDocsError("invalid_input", message, {}, { cause });
  }
}

/** The definition as this set offers it. */
function adapt(definition: AnyDefinition, { readOnly, prefix }: ToolOptions): AnyDefinition {
  const form = readOnly
    ? { ...definition, ...definition.readOnlyForm, plan: undefined, draft: undefined }
    : definition;
  if (!prefix) return form;
  const description = form.description.replace(/\b(?:getDocText|checkNodes|updateNodes)\b/g, `${prefix}$&`);
  return { ...form, description: `In the "${prefix}" workspace: ${description}` };
}

export function bind(workspace: Workspace, given: ToolOptions | null): Binding[] {
  checkWorkspace(workspace);
  const options = { ...given, sessionId: sessionOf(given) };
  checkOptions(options);
  const state = { workspace, options, shown: new Shown(), steps: new Steps() };
  return selectTools(options).map(([name, original]) => {
    const definition = adapt(original, options);
    return {
      name: (options.prefix ?? "") + name,
      definition,
      runner: new Runner(name, definition, state),
      state,
    };
  });
}

/** The tools of `createTools`, to serve over MCP or through another framework. */
export function bindTools(workspace: Workspace, options: ToolOptions = {}): BoundTool[] {
  return bind(workspace, options).map(({ name, definition, runner }) => ({
    name,
    group: definition.group,
    description: definition.description,
    readOnly: !definition.plan,
    inputSchema: lenientSchema(definition.input),
    run: (input, call = {}) => runner.run(input, call),
    report: (input, proposal) => runner.report(input, proposal),
    toText: (result) =>
      result.success && definition.toText ? definition.toText(result) : JSON.stringify(result),
  }));
}
