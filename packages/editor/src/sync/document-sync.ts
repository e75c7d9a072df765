import { AgentDocsError } from "@agent-docs/core";
import { Codec, linkDefinitions, mergeNodes, type NodeChange } from "@agent-docs/core/markdown";
import type { Node } from "prosemirror-model";
import type { Surface } from "../surface.ts";
import { isPassing, type Remote } from "../timeouts.ts";
import { Conflicts } from "./conflicts.ts";
import { type Draft, packVersions, unpackVersions } from "./draft-format.ts";
import { Origins } from "./origins.ts";
import { planSave, type SavePlan, type Stored, writeContent } from "./plan.ts";
import { receiveBlocks } from "./receive.ts";
import { createBlockReader } from "./remote-blocks.ts";
import { type SavedBlock, toDoc } from "./saved.ts";

export interface SyncHooks {
  /** A save is about to be sent. */
  onSend(): void;
  /** Asked just before a merge: which of its changes come from a suggestion that this person accepted. */
  findChosen(): (change: NodeChange) => boolean;
}

/** Rounds of merging and saving again, before a document that keeps changing is left for later. */
const maxAttempts = 5;

const isTooManyEdits = (error: unknown): boolean =>
  error instanceof AgentDocsError && "limit" in error.details && error.details.limit === "editsPerBatch";

/** Keeps one editor's document and the workspace's the same. Its callers run one async method at a time. */
export class DocumentSync implements Stored {
  readonly origins = new Origins();
  readonly conflicts: Conflicts;
  readonly #documents: Remote["documents"];
  readonly #id: string;
  readonly #surface: Surface;
  readonly #hooks: SyncHooks;
  readonly #readBlocks: ReturnType<typeof createBlockReader>;
  /** What each save that has had no answer would have made. */
  #sent: SavedBlock[][] = [];
  /** The workspace has changed in a way that is not known here. */
  #isBehind = false;
  #createdAt = "";
  /** A save and the drafts around it ask for the same plan. */
  #lastPlan: { doc: Node; saved: SavedBlock[]; plan: SavePlan } | undefined;
  codec: Codec;
  lead = "";
  saved: SavedBlock[] = [];
  version: number | null = null;

  constructor({ documents }: Remote, documentId: string, surface: Surface, hooks: SyncHooks) {
    this.#documents = documents;
    this.#id = documentId;
    this.#surface = surface;
    this.#hooks = hooks;
    this.#readBlocks = createBlockReader(documents, documentId);
    this.conflicts = new Conflicts(surface);
    this.codec = new Codec(surface.doc.type.schema);
  }

  /** Whether the cursor has left half-typed source, so that a pull would show what the workspace made of it. */
  get hasLeftMended(): boolean {
    return this.saved.some((entry) => entry.mended && !this.#isBeingTyped(entry));
  }

  /** The Markdown in the editor, unsaved text included. */
  readContent(): string {
    return writeContent(this.#plan(this.#surface.doc), this);
  }

  /** Loads the document, or merges in what others have changed. */
  async pull(): Promise<void> {
    const { blocks, lead, version, createdAt } = await this.#readBlocks();
    await this.#surface.idle();
    const { doc } = this.#surface;
    const definitions = linkDefinitions(blocks);
    const isSame = JSON.stringify(definitions) === JSON.stringify(this.codec.definitions);
    const codecs = {
      before: this.codec,
      after: isSame ? this.codec : new Codec(doc.type.schema, definitions),
    };
    const receive = (earlier: SavedBlock[]): ReturnType<typeof receiveBlocks> =>
      receiveBlocks(earlier, blocks, codecs, (entry) => this.#isBeingTyped(entry));
    const landed = this.#sent.findLast((sent) => this.#hasLanded(this.saved, sent, receive(sent).saved));
    const { base, saved } = receive(landed ?? this.saved);
    if (this.version === null) this.#surface.load(saved.map(({ node }) => node));
    else
      this.conflicts.merge(
        toDoc(doc, base),
        this.conflicts.storable,
        toDoc(doc, saved),
        this.#hooks.findChosen(),
      );
    if (version !== this.version) this.#sent = [];
    Object.assign(this, { saved, lead, version, codec: codecs.after });
    this.#createdAt = createdAt;
    this.#isBehind = false;
  }

  /** Saves what the person has changed, but for the words in conflict. */
  async push(): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      if (this.#isBehind) await this.pull();
      await this.#surface.idle();
      const { storable } = this.conflicts;
      const plan = this.#plan(storable);
      if (!plan.doc.eq(storable)) this.conflicts.merge(storable, storable, plan.doc);
      try {
        await this.#send(plan);
      } catch (error) {
        this.#isBehind = true;
        if (isPassing(error)) throw error;
        this.#sent = this.#sent.filter((sent) => sent !== plan.saved);
        if (["conflict", "not_found"].includes((error as AgentDocsError).code) && attempt < maxAttempts)
          continue;
        throw error;
      }
      this.saved = plan.saved;
      if (this.#isBehind) await this.pull();
      return;
    }
  }

  /** What would be lost if the page ended now; nothing if all is stored. */
  writeDraft(): Draft | undefined {
    const { edits, saved } = this.#plan(this.conflicts.withBoth);
    if (edits.length === 0 && this.#sent.length === 0) return undefined;
    return {
      createdAt: this.#createdAt,
      keptAt: Date.now(),
      ...packVersions([this.saved, saved, ...this.#sent]),
    };
  }

  /** Merges a draft into the document that has just loaded. Says whether it was one of this document. */
  restoreDraft(draft: Draft): boolean {
    if (draft.createdAt !== this.#createdAt) return false;
    const [base = [], text = [], ...sent] = unpackVersions(draft, this.saved, this.codec);
    const landed = sent.findLast((own) => this.#hasLanded(base, own, this.saved));
    for (const entry of text) if (entry.block.id < 0) this.origins.addRestored(entry);
    this.conflicts.resolve("both");
    const { doc } = this.#surface;
    this.conflicts.merge(toDoc(doc, landed ?? base), toDoc(doc, text), doc);
    return true;
  }

  #plan(doc: Node): SavePlan {
    if (this.#lastPlan?.doc !== doc || this.#lastPlan.saved !== this.saved)
      this.#lastPlan = { doc, saved: this.saved, plan: planSave(doc, this) };
    return this.#lastPlan.plan;
  }

  /** Whether the block has the cursor, or typing that is still to be saved. */
  #isBeingTyped({ block, node }: SavedBlock): boolean {
    const { doc, cursorBlockId } = this.#surface;
    return (
      block.id === cursorBlockId || doc.children.some((own) => own.attrs.id === block.id && !own.eq(node))
    );
  }

  async #send(plan: SavePlan): Promise<void> {
    if (plan.edits.length === 0) return;
    this.#sent = [...this.#sent, plan.saved].slice(-maxAttempts);
    this.#hooks.onSend();
    const guard = { baseVersion: this.version ?? undefined };
    const writeWhole = async (): Promise<undefined> => {
      await this.#documents.update(this.#id, { content: writeContent(plan, this) }, guard);
    };
    // A ref keeps an overwrite from landing twice. Only the version does so for an insertion.
    const inserts = plan.edits.some(({ op }) => op.startsWith("insert"));
    const result = plan.replacesAll
      ? await writeWhole()
      : await this.#documents.edit(this.#id, plan.edits, inserts ? guard : {}).catch((error) => {
          if (isTooManyEdits(error)) return writeWhole();
          throw error;
        });
    this.#sent = [];
    this.#isBehind =
      result?.version !== (this.version ?? 0) + 1 ||
      plan.expectedRefs.length !== plan.edits.length ||
      plan.expectedRefs.join(" ") !== result.changes.map(({ refs }) => refs).join(" ");
    if (!result || this.#isBehind) return;
    this.version = result.version;
    for (const entry of plan.saved) entry.provisional = false;
  }

  /** Whether the workspace holds a save whose answer was lost: merging it in again would change nothing. */
  #hasLanded(base: SavedBlock[], sent: SavedBlock[], stored: SavedBlock[]): boolean {
    const { doc } = this.#surface;
    const { node, conflicts } = mergeNodes(toDoc(doc, base), toDoc(doc, sent), toDoc(doc, stored));
    const isStored = (own: Node, other: Node | undefined): boolean =>
      own === other || (other !== undefined && this.codec.serialize(own) === this.codec.serialize(other));
    return (
      conflicts === 0 &&
      node.childCount === stored.length &&
      node.children.every((child, index) => isStored(child, stored[index]?.node))
    );
  }
}
