import {
  AgentDocsError,
  type DocumentBlocks,
  type EditResult,
  refOf,
  type Workspace,
} from "@agent-docs/core";
import { linkDefinitions } from "@agent-docs/core/markdown";
import type { Node } from "prosemirror-model";
import { Fragment } from "prosemirror-model";
import { Codec } from "./codec.ts";
import { placesById } from "./ids.ts";
import { mergeBlocks, type Saved, sameSource } from "./merge.ts";
import { type NodeChange, nodeChanges } from "./node-changes.ts";
import { remoteBlocks } from "./remote-blocks.ts";
import { contentOf, type SavePlan, SavePlanner } from "./save.ts";

/** The editor, as syncing sees it. */
export interface Surface {
  readonly doc: Node;
  /** Resolves once no IME composition is under way, which a change to the document would break. */
  idle(): Promise<void>;
  /** Changes the document, outside the person's undo history. */
  change(changes: readonly NodeChange[]): void;
  /** Replaces the whole document, likewise. */
  load(content: Fragment): void;
}

export type Resolution = "mine" | "theirs" | "both";

/** Rounds of merging and saving again, before a document that keeps changing is reported as a conflict. */
const maxAttempts = 5;

const hasCode = (error: unknown, ...codes: string[]): boolean =>
  error instanceof AgentDocsError && codes.includes(error.code);

/** Keeps one editor's document and the workspace's the same. Its callers run one async method at a time. */
export class DocumentSync {
  readonly #documents: Workspace["documents"];
  readonly #id: string;
  readonly #readBlocks: () => Promise<DocumentBlocks>;
  readonly #surface: Surface;
  readonly #planner = new SavePlanner();
  #codec: Codec;
  #lead = "";
  /** What a save would have made, if its answer never came. */
  #unconfirmed: Saved[] | undefined;
  /** The workspace has changed in a way that is not known here. */
  #isBehind = false;
  saved: Saved[] = [];
  version: number | null = null;

  constructor(workspace: Workspace, documentId: string, surface: Surface) {
    this.#documents = workspace.documents;
    this.#id = documentId;
    this.#readBlocks = remoteBlocks(workspace.documents, documentId);
    this.#surface = surface;
    this.#codec = new Codec(surface.doc.type.schema);
  }

  /** The Markdown in the editor, unsaved text included. */
  content(): string {
    const saved = this.saved.map((entry) => ({ ...entry, conflict: false }));
    return contentOf(this.#lead, this.#planner.plan(this.#surface.doc, saved, this.#codec).saved, saved);
  }

  /** Loads the document, or merges in what others have changed. */
  async pull(): Promise<void> {
    const remote = await this.#readBlocks();
    await this.#surface.idle();
    if (this.#unconfirmed && this.#hasLanded(this.#unconfirmed, remote)) this.saved = this.#unconfirmed;
    this.#unconfirmed = undefined;
    const before = this.#codec;
    const definitions = linkDefinitions(remote.blocks);
    const isSame = JSON.stringify(definitions) === JSON.stringify(before.definitions);
    const after = isSame ? before : new Codec(this.#surface.doc.type.schema, definitions);
    if (this.version === null) {
      this.saved = remote.blocks.map((block) => ({ block, node: after.parse(block) }));
      this.#surface.load(Fragment.fromArray(this.saved.map(({ node }) => node)));
    } else {
      const merged = mergeBlocks(this.#surface.doc, this.saved, remote.blocks, { before, after });
      this.#surface.change(merged.changes);
      this.saved = merged.saved;
    }
    this.#codec = after;
    this.#lead = remote.lead;
    this.version = remote.version;
    this.#isBehind = false;
  }

  /** Saves the blocks that the person has changed, but those in conflict. */
  async push(): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      if (this.#isBehind) await this.pull();
      await this.#surface.idle();
      const plan = this.#planner.plan(this.#surface.doc, this.saved, this.#codec);
      this.#surface.change(
        plan.newIds.map(({ position, id }) => ({
          from: position,
          to: position + 1,
          attribute: "id",
          value: id,
        })),
      );
      try {
        await this.#send(plan);
      } catch (error) {
        const isRefused = error instanceof AgentDocsError && error.code !== "storage_failed";
        this.#unconfirmed = isRefused ? undefined : plan.saved;
        this.#isBehind = true;
        if (hasCode(error, "conflict", "not_found") && attempt < maxAttempts) continue;
        throw error;
      }
      this.saved = plan.saved;
      if (this.#isBehind) await this.pull();
      return;
    }
  }

  /** Ends a conflict. With `both`, the person's block goes after the other, as a new one. */
  resolve(id: number, resolution: Resolution): void {
    const entry = this.saved.find(({ block, conflict }) => conflict && block.id === id);
    if (!entry) return;
    entry.conflict = false;
    const { node, position = 0 } = placesById(this.#surface.doc).get(id) ?? {};
    if (!node || resolution === "mine") return;
    const keepBoth: NodeChange[] = [
      { from: position, to: position, content: Fragment.from(entry.node) },
      { from: position, to: position + 1, attribute: "id", value: null },
    ];
    this.#surface.change(resolution === "both" ? keepBoth : nodeChanges(node, entry.node, position));
  }

  async #send(plan: SavePlan): Promise<void> {
    if (plan.edits.length === 0) return;
    try {
      const result = await this.#documents.edit(this.#id, plan.edits);
      this.#isBehind = !this.#isAsPlanned(plan, result);
      if (this.#isBehind) return;
      this.version = result.version;
      for (const entry of plan.saved) entry.provisional = false;
    } catch (error) {
      if (!(error instanceof AgentDocsError && error.details.limit === "editsPerBatch")) throw error;
      const content = contentOf(this.#lead, plan.saved, this.saved);
      await this.#documents.update(this.#id, { content }, { baseVersion: this.version ?? undefined });
      this.#isBehind = true;
    }
  }

  /** Whether the result tells all there is to know, as it does after typing in a paragraph, so that no read is needed. */
  #isAsPlanned({ edits, saved }: SavePlan, { version, changes }: EditResult): boolean {
    const sent = saved.filter(({ provisional }) => provisional);
    const wasDefinition = this.saved.some(
      ({ block }) => block.source.includes("]:") && sent.some((entry) => entry.block.id === block.id),
    );
    if (
      wasDefinition ||
      version !== (this.version ?? 0) + 1 ||
      sent.length !== edits.length ||
      changes.length !== edits.length
    )
      return false;
    return sent.every(({ block, node }, index) => {
      const refs = changes[index]?.refs;
      return (
        node.isTextblock &&
        !block.source.includes("]:") &&
        refs?.length === 1 &&
        refs[0] === refOf(block.id, block.source)
      );
    });
  }

  /** Whether the workspace holds the new blocks of a save whose answer was lost. Sending those again would double them. */
  #hasLanded(planned: readonly Saved[], { blocks }: DocumentBlocks): boolean {
    const known = new Map(this.saved.map(({ block }) => [block.id, block]));
    const changed = blocks.filter((block) => known.get(block.id)?.source !== block.source);
    const sent = planned.filter(({ provisional }) => provisional);
    const plannedIds = new Set(planned.map(({ block }) => block.id));
    const deletionsHold = blocks.every(({ id }) => plannedIds.has(id) || !known.has(id));
    return deletionsHold && sent.every(({ block }) => changed.some((other) => sameSource(block, other)));
  }
}
