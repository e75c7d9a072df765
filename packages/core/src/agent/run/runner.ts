import type { ModelMessage } from "ai";
import type { Permissions } from "../../api/access.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { Proposal } from "../../api/proposals.ts";
import { parseInput } from "../../api/values.ts";
import { decideOnce, findProposal, type GivenApproval } from "../approval/chat.ts";
import { decideByHook, waitForDecision } from "../approval/decide.ts";
import { type Clearance, clearWrite } from "../approval/policy.ts";
import type { AnyDefinition, Invocation, PlannedWrite, ToolContext } from "../definition.ts";
import { toRefusal } from "../output/refusals.ts";
import { hideInvisible } from "../output/visible.ts";
import { reportApplied, reportProposal } from "../output/write-result.ts";
import { refuse, type ToolResult } from "../results.ts";
import type { Known } from "../shown.ts";
import { writeDirectly } from "./direct-write.ts";
import { listOwnPending } from "./own-proposals.ts";
import { type ProposalLabels, type Proposed, propose } from "./propose.ts";
import { deferDeletion, findCopy, refuseOrphanedDeletion } from "./retyped.ts";
import type { Step, Steps } from "./steps.ts";
import { resolvingTitles } from "./titles.ts";

export interface ToolCall {
  toolCallId?: string;
  signal?: AbortSignal;
}

export interface RunnerCall extends ToolCall {
  /** The conversation before the call. The calls of one step share the very array. */
  messages?: readonly ModelMessage[];
  /** In a chat, what finds the call's proposal again. */
  callKey?: string;
  /** Called once a proposal is stored, which may be long before the call ends. */
  onProposed?: () => void;
}

/** What the tools of one set share. */
export interface ToolSetState extends Omit<ToolContext, "known" | "messages" | "signal"> {
  steps: Steps;
  permissions(): Promise<Permissions>;
}

/** A write once it has been judged. All but a free one are stored as a proposal by then. */
type Judged = { clearance: "free" } | ({ clearance: Exclude<Clearance, "free"> } & Proposed);

/**
 * How far a call gets in its turn. Waiting is out of turn, so that a person sees all of a step's proposals at once.
 * A deferred call is a deletion that must hear of its copy's fate: it takes another turn after the rest of its step.
 */
type Progress =
  | { kind: "done"; result: ToolResult }
  | ({ kind: "waiting" } & Proposed)
  | { kind: "deferred"; write: PlannedWrite };

const unsettled =
  'An approval arrived that settleApprovals has not seen, so nothing was applied. With approve: "chat", pass each request\'s messages through settleApprovals and use what it returns.';

/** Runs a call's work, with ids in place of titles. If it is refused, the step's later calls know. */
function attempt<Result>(
  input: unknown,
  invocation: Invocation,
  step: Step,
  work: () => Promise<Result>,
): Promise<Result> {
  step.refused.delete(input);
  return resolvingTitles(invocation, work).catch((error: unknown) => {
    step.refused.add(input);
    throw error;
  });
}

/** A spread would work out the fields that the tool leaves until they are asked for. */
async function read({ definition, input, context }: Invocation): Promise<ToolResult> {
  const fields = (await definition.read?.(input, context)) ?? {};
  return Object.defineProperties({ success: true }, Object.getOwnPropertyDescriptors(fields));
}

/** Takes one tool's calls from input to result. Only `stage` can throw. */
export class Runner {
  readonly #name: string;
  readonly #definition: AnyDefinition;
  readonly #state: ToolSetState;
  /** By a call's input: what the model knew when the call first came. Staging it may note text that it has yet to be shown. */
  readonly #knownAtFirst = new WeakMap<object, Known>();

  constructor(name: string, definition: AnyDefinition, state: ToolSetState) {
    this.#name = name;
    this.#definition = definition;
    this.#state = state;
  }

  run(input: unknown, call: RunnerCall): Promise<ToolResult> {
    return this.#answer(input, call, async (invocation, step) => {
      const takeTurn = (deferred?: PlannedWrite): Promise<Progress> =>
        step.inOrder(input, () =>
          attempt(input, invocation, step, () => this.#start(invocation, step, call, deferred)),
        );
      let progress = await takeTurn();
      while (progress.kind === "deferred") {
        step.announce(input);
        progress = await takeTurn(progress.write);
      }
      if (progress.kind === "done") return progress.result;
      const { proposal, note } = progress;
      const waits = this.#state.options.approve === "wait";
      return reportProposal(
        waits ? await waitForDecision(proposal, invocation.context) : proposal,
        invocation,
        note,
      );
    });
  }

  /** Tells that `run` will soon be called with this very input. */
  async announce(input: unknown, messages: readonly ModelMessage[]): Promise<void> {
    if (!this.#knownAtFirst.has(input as object))
      this.#knownAtFirst.set(input as object, this.#state.shown.snapshot(messages));
    // A faulty call is refused without taking its turn.
    const isSound = this.#definition.input.safeParse(input).success;
    await this.#state.steps.within(messages, async (step) => {
      if (isSound) step.announce(input);
      else step.refused.add(input);
    });
  }

  /** Stores the call's proposal, if it needs one, and does nothing else. True if the chat should ask its user. */
  async stage(input: unknown, call: RunnerCall): Promise<boolean> {
    const invocation = this.#invoke(input, call);
    this.#knownAtFirst.set(input as object, invocation.context.known);
    return this.#state.steps.within(call.messages, (step) =>
      attempt(input, invocation, step, async () => {
        const write = await this.#definition.plan?.(invocation.input, invocation.context);
        const judged = write && (await this.#judge(write, invocation, step, call));
        return judged?.clearance === "consent" && judged.proposal.status === "pending";
      }),
    );
  }

  /** Accepts the stored proposal that a chat approved. What the messages say of the call is never applied. */
  resume(input: unknown, approval: GivenApproval, call: RunnerCall): Promise<ToolResult> {
    const { workspace, options } = this.#state;
    return this.#answer(input, call, (invocation, step) =>
      step.inOrder(input, async () => {
        if (!approval.settled) {
          // Denials have not been stored either, so this may be one that was sent again as an approval.
          options.onError?.(new AgentDocsError("invalid_input", unsettled));
          return refuse("invalid_input", `A fault of the app's, not of this call: ${unsettled}`);
        }
        const proposal = await findProposal(workspace, approval, options.sessionId);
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

  #invoke(input: unknown, { signal, messages }: RunnerCall): Invocation {
    const definition = this.#definition;
    const known = this.#knownAtFirst.get(input as object) ?? this.#state.shown.snapshot(messages);
    this.#knownAtFirst.delete(input as object);
    return {
      definition,
      input: parseInput(definition.input, input ?? {}, "input"),
      context: { ...this.#state, known, messages, signal },
    };
  }

  async #answer(
    input: unknown,
    call: RunnerCall,
    work: (invocation: Invocation, step: Step) => Promise<ToolResult>,
  ): Promise<ToolResult> {
    let invocation: Invocation | undefined;
    const result = await this.#state.steps.within(call.messages, async (step) => {
      try {
        invocation = this.#invoke(input, call);
        return await work(invocation, step);
      } catch (error) {
        if (!invocation) step.refused.add(input);
        if (!(error instanceof AgentDocsError) || error.code === "storage_failed")
          this.#state.options.onError?.(error);
        return toRefusal(error, Object(invocation?.input).docId, this.#state);
      }
    });
    return invocation ? hideInvisible(result, this.#name, invocation) : result;
  }

  /** A `deferred` write is not planned again, since the names in it could now lead to its copy. */
  async #start(
    invocation: Invocation,
    step: Step,
    call: RunnerCall,
    deferred?: PlannedWrite,
  ): Promise<Progress> {
    const { definition, input, context } = invocation;
    const done = (result: ToolResult): Progress => ({ kind: "done", result });
    if (call.signal?.aborted) return done(refuse("unavailable", "The call was aborted. Nothing changed."));
    const write = deferred ?? (await definition.plan?.(input, context));
    if (!write) return done(await read(invocation));
    const later = !deferred && (await deferDeletion(write, step, context));
    if (later) return { kind: "deferred", write: later };
    const judged = await this.#judge(write, invocation, step, call);
    if (judged.clearance === "free") {
      const stored = await writeDirectly(write, step, context);
      step.noteApplied(write, stored.changes);
      return done(await reportApplied(stored, invocation));
    }
    const { approve } = context.options;
    const { clearance, proposal, note } = judged;
    if (proposal.status !== "pending") return done(await reportProposal(proposal, invocation));
    if (typeof approve !== "function" || clearance === "suggestion")
      return { kind: "waiting", proposal, note };
    const decided = await decideByHook(proposal, approve, context);
    if (decided.status !== "applied") step.declined.push(decided);
    step.noteApplied(
      write,
      decided.changes.filter((change) => change.applied),
    );
    return done(await reportProposal(decided, invocation));
  }

  async #judge(
    write: PlannedWrite,
    { input, context }: Invocation,
    step: Step,
    call: RunnerCall,
  ): Promise<Judged> {
    const { approve, needsApproval } = context.options;
    const permissions = await this.#state.permissions();
    // A hook decides each call before the next one starts.
    const someMayWait = !permissions.write || (needsApproval !== false && typeof approve !== "function");
    const [clearance, pending] = await Promise.all([
      clearWrite(write, this.#name, context, permissions),
      someMayWait && write.docId !== null ? listOwnPending(context) : [],
      refuseOrphanedDeletion(write, step, context),
    ]);
    // A free deletion waits with its copy.
    if (clearance === "free" && !(await findCopy(write, pending, context))) return { clearance };
    const { summary, replaces } = input as ProposalLabels;
    const labels = { summary, replaces, toolCallId: call.toolCallId, callKey: call.callKey };
    const proposed = await propose(write, labels, pending, step, context);
    call.onProposed?.();
    return { clearance: clearance === "free" ? "consent" : clearance, ...proposed };
  }
}
