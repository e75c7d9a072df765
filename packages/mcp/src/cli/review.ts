import { createInterface } from "node:readline";
import { styleText } from "node:util";
import { changesDiff, type Proposal, type Workspace } from "@agent-docs/core";
import { formatDiff, visibleJson, visibleLine } from "../display.ts";
import { readErrorCode, readErrorMessage, unlessNotFound } from "../errors.ts";
import { describeChanges, describeProposal, pendingChanges } from "../proposal-text.ts";
import { type Command, type ExitCode, exitCodes, UsageError } from "./command.ts";

/** Resolves to undefined once the input has ended. */
type Prompt = (question: string) => Promise<string | undefined>;

export const review: Command = {
  summary: "Show each pending proposal, and accept or reject it",
  flags: {
    list: { help: "Show them all, and ask nothing" },
    json: { help: "Print them as JSON, and ask nothing" },
    accept: { value: "ID", help: "Accept this proposal" },
    reject: { value: "ID", help: "Reject this proposal" },
    reason: { value: "TEXT", help: "With --reject: what to tell the agent" },
  },
  async run({ has, text, open }) {
    if (["list", "json", "accept", "reject"].filter(has).length > 1) {
      throw new UsageError("Use only one of --list, --json, --accept and --reject.");
    }
    if (has("reason") && !has("reject")) throw new UsageError("--reason goes with --reject.");
    const workspace = open();
    const [accept, reject] = [text("accept"), text("reject")];
    if (accept !== undefined) return announce(await workspace.proposals.accept(accept));
    if (reject !== undefined)
      return announce(await workspace.proposals.reject(reject, { reason: text("reason") }));

    const pending = await pendingProposals(workspace);
    if (has("json")) console.log(visibleJson(pending));
    else if (pending.length === 0) console.log("No proposals are pending.");
    else if (!has("list") && (await workspace.permissions()).write) return goThrough(workspace, pending);
    else
      for (const [index, proposal] of pending.entries())
        await show(workspace, proposal, index, pending.length);
    return exitCodes.done;
  },
};

/** Oldest first, as they were meant to be applied. */
async function pendingProposals(workspace: Workspace): Promise<Proposal[]> {
  const proposals = new Map<string, Proposal>();
  for (let page = 1; ; page++) {
    const { items } = await workspace.proposals.list({ status: "pending", page });
    if (items.length === 0) return [...proposals.values()].reverse();
    for (const item of items)
      proposals.set(item.id, item.abridged ? await workspace.proposals.get(item.id) : item);
  }
}

async function show(workspace: Workspace, proposal: Proposal, index: number, total: number): Promise<void> {
  const { id, actor, createdAt } = proposal;
  const { headline, notes, diff } = await describeProposal(workspace, proposal);
  console.log(styleText("bold", `\n[${index + 1}/${total}] ${headline}`));
  console.log(styleText("dim", visibleLine(`${id}, by ${actor}, ${new Date(createdAt).toLocaleString()}`)));
  console.log([...notes, formatDiff(diff)].join("\n"));
}

async function goThrough(workspace: Workspace, pending: Proposal[]): Promise<ExitCode> {
  const terminal = createInterface({ input: process.stdin, terminal: false });
  const lines = terminal[Symbol.asyncIterator]();
  const prompt: Prompt = async (question) => {
    process.stdout.write(styleText("yellow", `${question} `));
    const { value } = await lines.next();
    if (!process.stdin.isTTY || value === undefined) console.log();
    return value?.trim();
  };
  let exitCode: ExitCode = exitCodes.done;
  try {
    const ids = pending.map(({ id }) => id);
    for (const [index, id] of ids.entries()) {
      const outcome = await reviewOne(workspace, id, prompt, (proposal) =>
        show(workspace, proposal, index, ids.length),
      );
      if (outcome === "quit") break;
      if (outcome !== "skip") exitCode = announce(outcome) || exitCode;
    }
  } finally {
    terminal.close();
  }
  return exitCode;
}

/** Shows the proposal as it is now. If the agent revises it meanwhile, the answer is void, and the revision is shown. */
async function reviewOne(
  workspace: Workspace,
  id: string,
  prompt: Prompt,
  show: (proposal: Proposal) => Promise<void>,
): Promise<Proposal | "skip" | "quit"> {
  const proposal = await workspace.proposals.get(id).catch(unlessNotFound);
  if (proposal?.replacedBy) return reviewOne(workspace, proposal.replacedBy, prompt, show);
  if (proposal?.status !== "pending") return "skip";
  await show(proposal);
  return decide(workspace, proposal, prompt).catch((error: unknown) => {
    if (readErrorCode(error) !== "already_decided" && readErrorCode(error) !== "not_found") throw error;
    console.log(visibleLine(readErrorMessage(error)));
    return reviewOne(workspace, id, prompt, show);
  });
}

async function decide(
  { proposals }: Workspace,
  proposal: Proposal,
  prompt: Prompt,
): Promise<Proposal | "skip" | "quit"> {
  const { id, whole } = proposal;
  const changes = pendingChanges(proposal);
  const choice = await choose(prompt, [
    "yes",
    "no",
    ...(changes.length > 1 && !whole ? ["pick"] : []),
    "skip",
    "quit",
  ]);
  if (choice === "yes") return proposals.accept(id);
  if (choice === "skip" || choice === "quit") return choice;
  const only: string[] = [];
  for (const change of choice === "pick" ? changes : []) {
    console.log([...describeChanges([change]), formatDiff(changesDiff([change]))].join("\n"));
    const answer = await choose(prompt, ["yes", "no", "quit"]);
    if (answer === "quit") return answer;
    if (answer === "yes") only.push(change.id);
  }
  if (only.length > 0) return proposals.accept(id, { only });
  return proposals.reject(id, { reason: (await prompt("Why? (Enter for no reason)")) || undefined });
}

/** Asks until the answer is one of `choices` or its first letter. There is no default. */
async function choose(prompt: Prompt, choices: string[]): Promise<string> {
  const menu = choices.map((choice) => `[${choice[0]}]${choice.slice(1)}`).join(", ");
  for (;;) {
    const answer = (await prompt(`Apply? ${menu}:`))?.toLowerCase() ?? "quit";
    const choice = choices.find((word) => word === answer || word[0] === answer);
    if (choice) return choice;
  }
}

function announce({ status, reason, changes }: Proposal): ExitCode {
  const applied = changes.filter((change) => change.applied).length;
  const outcomes: Record<Proposal["status"], string> = {
    applied: "Applied.",
    partial: `Applied ${applied} of ${changes.length} changes.`,
    rejected: "Rejected.",
    conflict: `Not applied, because of a conflict. ${reason ?? ""}`,
    withdrawn: "Withdrawn.",
    pending: "Still pending.",
  };
  console.log(visibleLine(outcomes[status]));
  return changes.some((change) => change.status === "conflict") ? exitCodes.partly : exitCodes.done;
}
