import {
  AgentDocsError,
  type Edit,
  type Proposal,
  type ProposalChange,
  type WorkspaceEvent,
} from "@agent-docs/core";
import { isIdChange, type NodeChange } from "@agent-docs/core/markdown";
import type { Surface } from "../surface.ts";
import type { Stored } from "../sync/plan.ts";
import type { Remote } from "../timeouts.ts";
import type { Verdict } from "./notes.ts";
import { type Drawing, type Placement, Placer } from "./place.ts";

/** One change that is shown in the text: of a pending proposal, or of an edit that is still streaming. */
export interface Suggestion extends Placement {
  key: string;
  state: "pending" | "stale" | "accepted" | "rejected" | "streaming";
  /** These three are missing while it streams. */
  proposal?: Proposal;
  change?: ProposalChange;
  /** On the first change of a proposal that is decided whole: its changes to other documents. */
  elsewhere?: { title: string; change: ProposalChange }[];
}

/** A decision that the person has made, on its way to the workspace. */
export interface Decision {
  send(): Promise<void>;
  end(): void;
}

/** Where a change to the title or another field is shown. */
const atTop: Placement = { drawing: { changes: [], isStale: false, inputs: [] }, offset: 0, blockEnd: 0 };

const toKey = (proposal: Proposal, change: ProposalChange): string => `${proposal.id} ${change.id}`;

/** One document's suggestions. The workspace holds every decision, so all views agree. */
export class Suggestions {
  readonly #remote: Remote;
  readonly #documentId: string;
  readonly #stored: Stored;
  readonly #surface: Surface;
  /** By tool call. */
  readonly #streaming = new Map<string, Edit[]>();
  /** By a suggestion's key, while its decision is under way. */
  readonly #verdicts = new Map<string, Verdict>();
  /** The proposals that this person has decided since the last refresh, in any view. */
  readonly #decidedHere = new Set<string>();
  readonly #titles = new Map<string, string>();
  #drawings = new Map<string, Drawing>();
  #pending: Proposal[] = [];
  #isOutdated = true;

  constructor(remote: Remote, documentId: string, stored: Stored, surface: Surface) {
    this.#remote = remote;
    this.#documentId = documentId;
    this.#stored = stored;
    this.#surface = surface;
  }

  get count(): number {
    return this.#pending.reduce((sum, proposal) => sum + this.#listChanges(proposal).length, 0);
  }

  hear(event: WorkspaceEvent, actor: string | undefined): void {
    if (event.type === "preview") {
      if (event.done) this.#streaming.delete(event.toolCallId);
      else this.#streaming.set(event.toolCallId, event.edits);
    } else if (event.type === "document.updated") {
      // A change that was stale applies again if its words come back.
      this.#isOutdated ||= this.#pending.some(({ changes }) => changes.some(({ stale }) => stale));
    } else {
      this.#isOutdated = true;
      // The end of a stream may be among the events that were missed.
      if (event.type === "reset") this.#streaming.clear();
      if ("proposalId" in event && event.actor === actor && !event.byAgent)
        this.#decidedHere.add(event.proposalId);
    }
  }

  async refresh(): Promise<void> {
    if (!this.#isOutdated) return;
    this.#isOutdated = false;
    const pending = await this.#fetchPending().catch((error) => {
      this.#isOutdated = true;
      throw error;
    });
    for (const { id, toolCallId } of pending)
      if (toolCallId !== null && !this.#pending.some((known) => known.id === id))
        this.#streaming.delete(toolCallId);
    this.#pending = pending;
    if (!this.#isOutdated) this.#decidedHere.clear();
  }

  /** In the order in which they were made. */
  list(): Suggestion[] {
    if (this.#pending.length + this.#streaming.size === 0) return [];
    const placer = new Placer(this.#surface.doc, this.#stored);
    const proposed = this.#pending.flatMap((proposal) => {
      const others = proposal.changes.filter(
        ({ documentId }) => proposal.whole && documentId !== this.#documentId,
      );
      const elsewhere = others.map((change) => ({
        title: this.#titles.get(change.documentId) ?? "",
        change,
      }));
      const placed = this.#listChanges(proposal).map((change) => {
        const key = toKey(proposal, change);
        return {
          key,
          change,
          ...(change.field === undefined ? placer.place(change, this.#drawings.get(key)) : atTop),
        };
      });
      const isStale = ({ change, drawing }: (typeof placed)[number]): boolean =>
        change.stale === true || drawing.isStale;
      const isSpoiled = proposal.whole && (placed.some(isStale) || others.some(({ stale }) => stale));
      return placed.map((own, index): Suggestion => {
        const verdict = this.#verdicts.get(own.key);
        const state = verdict ? (`${verdict}ed` as const) : isSpoiled || isStale(own) ? "stale" : "pending";
        return { ...own, proposal, state, elsewhere: index === 0 ? elsewhere : undefined };
      });
    });
    const streaming = [...this.#streaming].flatMap(([toolCallId, edits]) =>
      edits.map((edit, index): Suggestion => {
        const key = JSON.stringify([toolCallId, index, edit]);
        return { key, state: "streaming", ...placer.place(edit, this.#drawings.get(key)) };
      }),
    );
    this.#drawings = new Map([...proposed, ...streaming].map(({ key, drawing }) => [key, drawing]));
    return [...proposed, ...streaming.filter(({ drawing }) => drawing.changes.length > 0)];
  }

  /** Tells the changes that lie where a suggestion is shown which this person has just accepted. */
  findAccepted(): (change: NodeChange) => boolean {
    if (this.#verdicts.size + this.#decidedHere.size === 0) return () => false;
    const ranges = this.list()
      .filter(({ state, proposal }) => state === "accepted" || this.#decidedHere.has(proposal?.id ?? ""))
      .flatMap(({ drawing, offset }) =>
        drawing.changes.map(({ from, to }) => [from + offset, to + offset] as const),
      );
    return (change) =>
      !isIdChange(change) && ranges.some(([from, to]) => change.from <= to && from <= change.to);
  }

  /** Marks these as decided, but for those that are already. Only the changes named are ever accepted. */
  begin(chosen: readonly Suggestion[], verdict: Verdict): Decision {
    const byProposal = new Map<Proposal, ProposalChange[]>();
    for (const { key, proposal, change } of chosen) {
      if (!proposal || !change || this.#verdicts.has(key)) continue;
      byProposal.set(
        proposal,
        proposal.whole ? proposal.changes : [...(byProposal.get(proposal) ?? []), change],
      );
    }
    const keys = [...byProposal].flatMap(([proposal, changes]) =>
      changes.map((change) => toKey(proposal, change)),
    );
    for (const key of keys) this.#verdicts.set(key, verdict);
    const { proposals } = this.#remote;
    return {
      send: async () => {
        this.#isOutdated = true;
        for (const [{ id }, changes] of byProposal) {
          const only = changes.map((change) => change.id);
          const call =
            verdict === "accept"
              ? proposals.accept(id, { only, rest: "pending" })
              : proposals.reject(id, { only });
          const answer = await call.catch((error) => {
            // Another view came first, and its decision is about to show here.
            if (!(error instanceof AgentDocsError && error.code === "already_decided")) throw error;
          });
          if (answer?.changes.some((change) => change.status === "conflict" && only.includes(change.id)))
            throw new AgentDocsError(
              "conflict",
              "A suggestion was not applied, because its words had just been changed.",
            );
        }
      },
      end: () => {
        for (const key of keys) this.#verdicts.delete(key);
      },
    };
  }

  #listChanges({ changes }: Proposal): ProposalChange[] {
    return changes.filter(
      ({ status, documentId }) => status === "pending" && documentId === this.#documentId,
    );
  }

  /** The pending proposals that change this document's text, oldest first. */
  async #fetchPending(): Promise<Proposal[]> {
    const { proposals, documents } = this.#remote;
    const listed: Proposal[] = [];
    for (let page = 1, isLast = false; !isLast; page++) {
      const { items, total, pageSize } = await proposals.list({
        documentId: this.#documentId,
        status: "pending",
        page,
      });
      listed.push(...items);
      isLast = page * pageSize >= total;
    }
    const full = await Promise.all(
      listed.map((proposal) => (proposal.abridged ? proposals.get(proposal.id) : proposal)),
    );
    const pending = full.filter(
      (proposal) =>
        !["create", "remember"].includes(proposal.action) &&
        this.#listChanges(proposal).some(({ field }) => field === undefined),
    );
    const untitled = new Set(
      pending
        .flatMap(({ documentIds }) => documentIds)
        .filter((id) => id !== this.#documentId && !this.#titles.has(id)),
    );
    // A document that the proposal would create has no title to read, and its changes state one.
    for (const id of untitled)
      this.#titles.set(
        id,
        await documents.info(id).then(
          ({ title }) => title,
          () => "",
        ),
      );
    return pending.reverse();
  }
}
