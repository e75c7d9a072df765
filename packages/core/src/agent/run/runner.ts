import { AgentDocsError } from "../../api/errors.ts";
import type { Proposal } from "../../api/proposals.ts";
import { parseInput } from "../../api/values.ts";
import { type ChatApproval, decideOnce, proposalFor } from "../approval/chat.ts";
import { decideByHook, waitForDecision } from "../approval/decide.ts";
import { needsConsent } from "../approval/policy.ts";
import type { AnyDefinition, ToolContext, Write } from "../definition.ts";
import { refusalOf } from "../output/refusals.ts";
import { refuse, type ToolResult } from "../results.ts";
import { inCallOrder } from "./call-order.ts";
import { originOf, writeDirectly } from "./direct-write.ts";
import { type Invocation, reportApplied, reportProposal } from "./report.ts";
import type { Step, Steps } from "./steps.ts";

export interface ToolCall {
  toolCallId?: string;
  signal?: AbortSignal;
}

export interface RunnerCall extends ToolCall {
  /** The step's messages; only their identity matters here. */
  messages?: readonly unknown[];
  /** In a chat, what finds the call's proposal again. */
  callKey?: string;
  /** Called once a proposal is stored, which may be long before the call ends. */
  onProposed?: () => void;
}

/** What the tools of one set share. */
export interface ToolSetState extends Omit<ToolContext, "reads" | "signal"> {
  steps: Steps;
}

/** Takes one tool's calls from input to result. Only `stage` can throw. */
export class Runner {
  readonly #name: string;
  readonly #definition: AnyDefinition;
  readonly #state: ToolSetState;

  constructor(name: string, definition: AnyDefinition, state: ToolSetState) {
    this.#name = name;
    this.#definition = definition;
    this.#state = state;
  }

  run(input: unknown, call: RunnerCall): Promise<ToolResult> {
    return this.#answer(input, call, async (invocation, step) => {
      const done = await step.inOrder(input, () => this.#start(invocation, step, call));
      if ("success" in done) return done;
      // Waiting is out of turn, so that a person sees all of a step's proposals at once.
      const waits = this.#state.options.approve === "wait" && done.status === "pending";
      return reportProposal(waits ? await waitForDecision(done, invocation.context) : done, invocation);
    });
  }

  /** Tells that `run` will soon be called with this very input. */
  async announce(input: unknown, messages: readonly unknown[]): Promise<void> {
    // A faulty call is refused without taking its turn.
    if (!this.#definition.input.safeParse(input).success) return;
    await this.#state.steps.within(messages, async (step) => step.announce(input));
  }

  /** Stores the call's proposal, if it needs one, and does nothing else. */
  async stage(input: unknown, call: RunnerCall): Promise<Proposal | undefined> {
    const invocation = this.#invoke(input, call);
    return this.#state.steps.within(call.messages, async (step) => {
      const write = await this.#definition.plan?.(invocation.input, invocation.context);
      return write && this.#propose(write, invocation, step, call);
    });
  }

  /** Accepts the stored proposal that a chat approved. What the messages say of the call is never applied. */
  resume(input: unknown, approval: ChatApproval, call: RunnerCall): Promise<ToolResult> {
    const { workspace, options } = this.#state;
    return this.#answer(input, call, (invocation, step) =>
      step.inOrder(input, async () => {
        const proposal = await proposalFor(workspace, approval, options.sessionId);
        if (!proposal)
          return refuse("not_found", "No stored proposal awaits this approval. Nothing changed.");
        const accept = (): Promise<Proposal> =>
          workspace.proposals.accept(proposal.id, { approvalId: approval.approvalId });
        return reportProposal(await decideOnce(workspace, proposal, accept), invocation);
      }),
    );
  }

  report(input: unknown, proposal: Proposal): Promise<ToolResult> {
    return this.#answer(input, {}, (invocation) => reportProposal(proposal, invocation));
  }

  #invoke(input: unknown, { signal }: ToolCall): Invocation {
    const definition = this.#definition;
    return {
      definition,
      input: parseInput(definition.input, input ?? {}, "input"),
      context: { ...this.#state, reads: this.#state.shown.reads, signal },
    };
  }

  async #answer(
    input: unknown,
    call: RunnerCall,
    work: (invocation: Invocation, step: Step) => Promise<ToolResult>,
  ): Promise<ToolResult> {
    try {
      const invocation = this.#invoke(input, call);
      return await this.#state.steps.within(call.messages, (step) => work(invocation, step));
    } catch (error) {
      if (!(error instanceof AgentDocsError) || error.code === "storage_failed")
        this.#state.options.onError?.(error);
      return refusalOf(error, (input as { docId?: unknown } | undefined)?.docId, this.#state);
    }
  }

  async #start(invocation: Invocation, step: Step, call: RunnerCall): Promise<ToolResult | Proposal> {
    const { definition, input, context } = invocation;
    if (call.signal?.aborted) return refuse("unavailable", "The call was aborted. Nothing changed.");
    const planned = await definition.plan?.(input, context);
    if (!planned) return { success: true, ...(await definition.read?.(input, context)) };
    const { write, note } = await inCallOrder(planned, step.applied, context.workspace);
    const proposal = await this.#propose(write, invocation, step, call);
    if (!proposal) {
      const outcome = await writeDirectly(write, context);
      note(outcome.changes);
      return reportApplied(outcome, invocation);
    }
    const { approve } = context.options;
    if (typeof approve !== "function" || proposal.status !== "pending") return proposal;
    const decided = await decideByHook(proposal, approve, context);
    note(decided.changes.filter((change) => change.applied));
    return reportProposal(decided, invocation);
  }

  async #propose(
    write: Write,
    { context }: Invocation,
    step: Step,
    call: RunnerCall,
  ): Promise<Proposal | undefined> {
    if (!(await needsConsent(write, this.#name, context))) return undefined;
    // Some providers send an empty call id, and some a very long one.
    const toolCallId = call.toolCallId && call.toolCallId.length <= 256 ? call.toolCallId : undefined;
    const options = { ...originOf(context), toolCallId, callKey: call.callKey, step: step.id };
    const proposal = await context.workspace.proposals.create(write.docId, write.request, options);
    call.onProposed?.();
    return proposal;
  }
}
