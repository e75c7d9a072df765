import { AgentDocsError } from "../../api/errors.ts";
import type { RememberInput, StoredMemory } from "../../api/memory.ts";
import type { Workspace } from "../../api/workspace.ts";
import { memoryWriteNeedsConsent } from "../approval/memory-effect.ts";
import type { Judgement, Skipped } from "./suggestions.ts";

export type LearningWorkspace = Pick<Workspace, "memory" | "proposals" | "documents">;

interface LearnedMemory {
  id: string;
  content: string;
}

export interface Learned {
  created: LearnedMemory[];
  superseded: (LearnedMemory & { before: string })[];
  /** Only with `needsApproval: false`. Otherwise a deletion waits in `pending`. */
  forgotten: LearnedMemory[];
  /** The changes that wait for a person's consent. */
  pending: { proposalId: string; action: "remember" | "forget"; content: string }[];
  skipped: Skipped[];
}

interface Write {
  input: RememberInput;
  /** The memory that it rewrites. */
  memory: StoredMemory | null;
  /** What holds its place, in a text that the learner has not seen. */
  unseen?: StoredMemory;
}

/** Text that the learner has not seen is never replaced: a fact whose key turns out to be taken is stored beside it. */
async function planWrite({ memory }: LearningWorkspace, input: RememberInput): Promise<Write> {
  const found = (await memory.inspect(input)).memory;
  const { id, version } = input.replaces ?? {};
  if (found?.id === id && found?.version === version) return { input, memory: found };
  if (found?.expired)
    return { input: { ...input, replaces: { id: found.id, version: found.version } }, memory: found };
  const unseen = found && found.content !== input.content ? found : undefined;
  return { input: { ...input, key: undefined, replaces: null }, memory: null, unseen };
}

export function planWrites(workspace: LearningWorkspace, judgements: readonly Judgement[]): Promise<Write[]> {
  return Promise.all(
    judgements.flatMap((judgement) =>
      judgement.kind === "remember" ? planWrite(workspace, judgement.input) : [],
    ),
  );
}

/** `digests` are of the messages that the judgements came from. They are marked in the commit that stores the facts. */
export async function applyJudgements(
  workspace: LearningWorkspace,
  {
    judgements,
    writes,
    digests,
  }: { judgements: readonly Judgement[]; writes: readonly Write[]; digests: string[] },
  { sessionId, needsApproval }: { sessionId?: string; needsApproval?: boolean },
  learned: Learned,
): Promise<"stored" | "lost"> {
  const origin = { agent: true, sessionId };
  const asks = ({ memory, input }: Write): boolean => needsApproval ?? memoryWriteNeedsConsent(memory, input);
  const direct = writes.filter((write) => !asks(write)).map(({ input }) => input);
  const remembered = await workspace.memory
    .saveLearned({ sessionId, digests, memories: direct })
    .catch((error: unknown) => {
      // Another call has learned from these messages, or a memory has just changed.
      if (error instanceof AgentDocsError && error.code === "conflict") return "lost" as const;
      throw error;
    });
  if (remembered === "lost") return "lost";

  for (const [index, { id, outcome, superseded = "" }] of remembered.entries()) {
    const content = direct[index]?.content ?? "";
    if (outcome === "created") learned.created.push({ id, content });
    else if (outcome === "superseded") learned.superseded.push({ id, content, before: superseded });
    else learned.skipped.push({ reason: "known", content });
  }
  for (const { input } of writes.filter(asks)) {
    const { id } = await workspace.proposals.create(null, { remember: input }, origin);
    learned.pending.push({ proposalId: id, action: "remember", content: input.content });
  }
  const handled = new Set(writes.map(({ memory }) => memory?.id));
  for (const judgement of judgements) {
    if (judgement.kind === "skip")
      learned.skipped.push({ reason: judgement.reason, content: judgement.content });
    if (judgement.kind !== "forget" || handled.has(judgement.memory.id)) continue;
    const { id, content } = judgement.memory;
    handled.add(id);
    if (needsApproval === false) {
      await workspace.documents.delete(id, origin);
      learned.forgotten.push({ id, content });
    } else {
      const proposal = await workspace.proposals.create(id, { delete: true }, origin);
      learned.pending.push({ proposalId: proposal.id, action: "forget", content });
    }
  }
  return "stored";
}
