import { AgentDocsError, type Block, type Change, type Edit, parseRef } from "@agent-docs/core";
import {
  diffNodes,
  isIdChange,
  mergeNodes,
  type NodeChange,
  pairNodes,
  transformFor,
} from "@agent-docs/core/markdown";
import { Fragment, type Node } from "prosemirror-model";
import type { Stored } from "../sync/plan.ts";
import { toDoc } from "../sync/saved.ts";

/** What a change would do to the few blocks around it, with positions that count from the first of them. */
export interface Drawing {
  changes: NodeChange[];
  /** Its own words have been changed, so it cannot apply. */
  isStale: boolean;
  /** The saved nodes and the editor's that it was worked out from. It holds for as long as they do. */
  inputs: Node[];
}

/** A drawing, and where in the editor's document it lies. */
export interface Placement {
  drawing: Drawing;
  offset: number;
  /** The end of the block that the change names. */
  blockEnd: number;
}

/** Works out where changes show in the editor's document as it is now, unsaved typing included. */
export class Placer {
  readonly #doc: Node;
  readonly #stored: Stored;
  /** The index of the saved block, by its id and by those of its items and rows. */
  readonly #indexById = new Map<number, number>();
  /** By the index of a saved block, the index of the editor's node for it, or -1. */
  readonly #shownIndexes: number[];
  readonly #starts = [0];

  constructor(doc: Node, stored: Stored) {
    this.#doc = doc;
    this.#stored = stored;
    stored.saved.forEach(({ block }, index) => {
      for (const { id } of [block, ...(block.inner ?? [])]) this.#indexById.set(id, index);
    });
    this.#shownIndexes = pairNodes(
      doc.children,
      stored.saved.map(({ node }) => node),
    );
    doc.forEach((node, start) => void this.#starts.push(start + node.nodeSize));
  }

  /** `earlier` is used again if the blocks around the change are still the same. */
  place(change: Change | Edit, earlier: Drawing | undefined): Placement {
    const { saved } = this.#stored;
    const named = "op" in change ? this.#findEdited(change) : this.#findChanged(change);
    const known = named.filter((index) => index !== undefined);
    if (known.length < named.length || named.length === 0)
      return {
        drawing: earlier?.inputs.length === 0 ? earlier : { changes: [], isStale: true, inputs: [] },
        offset: 0,
        blockEnd: 0,
      };
    const first = Math.max(Math.min(...known) - 1, 0);
    let last = Math.max(...known) + 1;
    // Newer blocks may be parts that the change's own has been split into.
    const { nextId = Number.POSITIVE_INFINITY } = "op" in change ? {} : change;
    while ((saved[last]?.block.id ?? 0) >= nextId) last++;
    const entries = saved.slice(first, last + 1);
    const shown = this.#shownIndexes.slice(first, last + 1).filter((index) => index >= 0);
    const start = shown[0] ?? 0;
    const nodes = this.#doc.children.slice(start, last < saved.length ? (shown.at(-1) ?? -1) + 1 : undefined);
    const inputs = [...entries.map(({ node }) => node), ...nodes];
    const holds =
      earlier?.inputs.length === inputs.length && inputs.every((node, at) => node === earlier.inputs[at]);
    const isDeleted = saved.length > 0 && known.some((index) => this.#shownIndexes[index] === -1);
    const changes = holds || isDeleted ? undefined : this.#draw(change, entries, nodes);
    const ownIndex = this.#shownIndexes[known[0] ?? 0] ?? -1;
    return {
      drawing: holds ? earlier : { changes: changes ?? [], isStale: changes === undefined, inputs },
      offset: this.#starts[start] ?? 0,
      blockEnd: this.#starts[(ownIndex < 0 ? start : ownIndex) + 1] ?? 0,
    };
  }

  /** Nothing if the change does not fit the saved text, or collides with typing. */
  #draw(change: Change | Edit, entries: Stored["saved"], nodes: readonly Node[]): NodeChange[] | undefined {
    const base = toDoc(this.#doc, entries);
    const typed = this.#doc.copy(Fragment.fromArray(nodes));
    const blocks: Block[] = entries.map(({ block }) => block);
    try {
      const { doc } = transformFor(base, [change] as Change[], {
        blocks,
        definitions: this.#stored.codec.definitions,
      });
      const { node, conflicts } = mergeNodes(base, typed, doc);
      const changes = diffNodes(typed, node).filter((own) => !isIdChange(own));
      const isOvertaken = changes.length === 0 && "kind" in change && change.kind === "delete";
      return conflicts > 0 || isOvertaken ? undefined : changes;
    } catch (error) {
      if (error instanceof AgentDocsError) return undefined;
      throw error;
    }
  }

  /** The start is known by two blocks, since front matter and a title may come before it. */
  #findEdge(isStart: boolean): number[] {
    const last = Math.max(this.#stored.saved.length - 1, 0);
    return isStart ? [0, Math.min(1, last)] : [last];
  }

  #findChanged({ kind, nodeId, lastId, target }: Change): (number | undefined)[] {
    const find = (id: number | null, how: string): (number | undefined)[] =>
      id === null ? this.#findEdge(how === "insertBefore") : [this.#indexById.get(id)];
    return [
      ...find(nodeId, kind),
      ...(lastId ? find(lastId, kind) : []),
      ...(target ? find(target.nodeId, target.kind) : []),
    ];
  }

  /** An edit that is still streaming may name nothing yet. */
  #findEdited(edit: Edit): (number | undefined)[] {
    if (edit.op === "replaceText" && edit.ref === undefined) {
      const index = this.#stored.saved.findIndex(({ block }) => block.source.includes(edit.find));
      return index < 0 ? [] : [index];
    }
    try {
      const refs = edit.op === "move" ? [edit.ref, edit.before ?? edit.after] : [edit.ref];
      return refs
        .map((ref) => parseRef(ref ?? ""))
        .flatMap((ref) =>
          "id" in ref ? [this.#indexById.get(ref.id)] : this.#findEdge(ref.edge === "start"),
        );
    } catch (error) {
      if (error instanceof AgentDocsError) return [];
      throw error;
    }
  }
}
