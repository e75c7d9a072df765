import {
  AgentDocsError,
  type Edit,
  type Preview,
  type Proposal,
  type ProposalChange,
  parseRef,
  type Span,
  type Workspace,
} from "@agent-docs/core";
import type { Saved } from "./merge.ts";
import type { Labels, Note } from "./notes.ts";

/** The node that a half-written edit names, if it names one yet. */
function targetOf(edit: Edit, saved: readonly Saved[]): number | null | undefined {
  if (edit.op === "replaceText" && edit.ref === undefined)
    return saved.find(({ block }) => block.source.includes(edit.find))?.block.id;
  try {
    const ref = parseRef(edit.ref ?? "");
    if ("id" in ref) return ref.id;
    if (ref.edge === "end") return saved.at(-1)?.block.id ?? null;
    const top = saved[0]?.block.type === "frontMatter" ? 1 : 0;
    return saved[saved[top]?.node.attrs.level === 1 ? top + 1 : top]?.block.id ?? null;
  } catch (error) {
    if (error instanceof AgentDocsError) return undefined;
    throw error;
  }
}

function previewNotes({ toolCallId, edits }: Preview, saved: readonly Saved[]): Note[] {
  return edits.flatMap((edit, index): Note[] => {
    const nodeId = targetOf(edit, saved);
    if (nodeId === undefined) return [];
    const spans: Span[] = [];
    if ("find" in edit) spans.push({ kind: "removed", text: edit.find });
    if ("content" in edit) spans.push({ kind: "added", text: edit.content });
    return [{ key: `${toolCallId} ${index}`, kind: edit.op, state: "streaming", nodeId, spans, actions: [] }];
  });
}

/** The change's own words, then what it does to its neighbours. */
function spansOf({ field, spans, seams = [] }: ProposalChange): Span[] {
  const around = seams.flatMap(({ above, added, below }): Span[] => [
    { kind: "same", text: `\n\n${above}\n` },
    { kind: "added", text: added && `${added}\n` },
    { kind: "same", text: below },
  ]);
  const label: Span = { kind: "same", text: field === undefined ? "" : `${field}: ` };
  return [label, ...spans, ...around].filter(({ text }) => text !== "");
}

/** One document's pending and streaming changes, and the person's answers so far. */
export class Review {
  readonly #proposals: Workspace["proposals"];
  readonly #documentId: string;
  readonly #previews = new Map<string, Preview>();
  /** By proposal id, then change id. */
  readonly #answers = new Map<string, Map<string, boolean>>();
  #pending: Proposal[] = [];
  isStale = true;

  constructor({ proposals }: Workspace, documentId: string) {
    this.#proposals = proposals;
    this.#documentId = documentId;
  }

  get unanswered(): number {
    return this.#pending.reduce(
      (sum, { id, changes }) => sum + changes.length - (this.#answers.get(id)?.size ?? 0),
      0,
    );
  }

  preview(preview: Preview): void {
    if (preview.done) this.#previews.delete(preview.toolCallId);
    else this.#previews.set(preview.toolCallId, preview);
  }

  async refresh(): Promise<void> {
    if (!this.isStale) return;
    this.isStale = false;
    const pending: Proposal[] = [];
    try {
      for (let page = 1, isLast = false; !isLast; page++) {
        const { items, total, pageSize } = await this.#proposals.list({
          documentId: this.#documentId,
          status: "pending",
          page,
        });
        pending.push(...items);
        isLast = page * pageSize >= total;
      }
    } catch (error) {
      this.isStale = true;
      throw error;
    }
    for (const { id, toolCallId } of pending) {
      if (toolCallId !== null && !this.#pending.some((known) => known.id === id))
        this.#previews.delete(toolCallId);
    }
    this.#pending = pending.filter(({ action }) => action === "edit" || action === "content").reverse();
    for (const id of this.#answers.keys())
      if (!pending.some((proposal) => proposal.id === id)) this.#answers.delete(id);
  }

  /** Records an answer. A proposal is decided only once, so this says whether each of its changes now has one. */
  answer({ id, changes }: Proposal, changeId: string, accepted: boolean): boolean {
    const answers = this.#answers.get(id) ?? new Map<string, boolean>();
    this.#answers.set(id, answers.set(changeId, accepted));
    return answers.size === changes.length;
  }

  /** Gives the version that accepting made, or null. Throws `conflict` if the text has changed under the proposal. */
  async decide({ id, changes }: Proposal): Promise<number | null> {
    const answers = this.#answers.get(id);
    if (answers?.size !== changes.length) return null;
    const only = changes.map((change) => change.id).filter((changeId) => answers.get(changeId));
    try {
      const { status, reason, version } = await (only.length > 0
        ? this.#proposals.accept(id, { only })
        : this.#proposals.reject(id));
      if (status === "conflict")
        throw new AgentDocsError("conflict", reason ?? "The text has changed since this was proposed.");
      return version;
    } finally {
      this.#answers.delete(id);
      this.isStale = true;
    }
  }

  notes(
    saved: readonly Saved[],
    labels: Labels,
    onAnswer: (proposal: Proposal, changeId: string, accepted: boolean) => void,
  ): Note[] {
    const proposed = this.#pending.flatMap((proposal) =>
      proposal.changes.map((change): Note => {
        const { id, kind, nodeId, lastId, target, field } = change;
        const accepted = this.#answers.get(proposal.id)?.get(id);
        return {
          key: `${proposal.id} ${id}`,
          kind: field === undefined ? kind : "field",
          state: accepted === undefined ? "pending" : accepted ? "accepted" : "rejected",
          nodeId,
          lastId,
          target,
          spans: spansOf(change),
          actions: [
            {
              name: "accept",
              label: labels.accept,
              pressed: accepted === true,
              run: () => onAnswer(proposal, id, true),
            },
            {
              name: "reject",
              label: labels.reject,
              pressed: accepted === false,
              run: () => onAnswer(proposal, id, false),
            },
          ],
        };
      }),
    );
    return [...proposed, ...[...this.#previews.values()].flatMap((preview) => previewNotes(preview, saved))];
  }
}
