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
import { findStretchRegion, type Region } from "./region.ts";

/** What a change would do to the few blocks around it, with positions that count from the first of them. */
export interface Drawing {
  changes: NodeChange[];
  /** Its own words have been changed, so it cannot apply. */
  isStale: boolean;
  /** Those of the region that it was drawn on. It holds for as long as they do. */
  inputs: Node[];
}

/** A drawing, and where in the editor's document it lies. */
export interface Placement {
  drawing: Drawing;
  offset: number;
  /** The end of the block that the change names. */
  blockEnd: number;
}

type Edge = "start" | "end";

/** The nodes, or the edges of the document, that a change names. */
function listChanged({ kind, nodeId, lastId, target }: Change): (number | Edge)[] {
  const name = (id: number | null, how: string): number | Edge =>
    id ?? (how === "insertBefore" ? "start" : "end");
  return [
    name(nodeId, kind),
    ...(lastId ? [lastId] : []),
    ...(target ? [name(target.nodeId, target.kind)] : []),
  ];
}

const nowhere: Drawing = { changes: [], isStale: true, inputs: [] };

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
    const ids = "op" in change ? this.#listEdited(change) : listChanged(change);
    const indexes = ids.flatMap((id) =>
      typeof id === "string" ? this.#findEdge(id) : (this.#indexById.get(id) ?? -1),
    );
    if (indexes.length === 0 || indexes.includes(-1)) return { drawing: nowhere, offset: 0, blockEnd: 0 };
    const { saved, codec } = this.#stored;
    const shown = indexes.map((index) => this.#shownIndexes[index] ?? -1);
    const [own = -1] = shown;
    const placeIn = ({ offset, inputs, read }: Region): Placement => {
      const blockEnd = this.#starts[(own < 0 ? this.#starts.indexOf(offset) : own) + 1] ?? 0;
      if (earlier?.inputs.length === inputs.length && inputs.every((node, at) => node === earlier.inputs[at]))
        return { drawing: earlier, offset, blockEnd };
      const changes = saved.length > 0 && shown.includes(-1) ? undefined : this.#draw(change, ...read());
      return {
        drawing: { changes: changes ?? [], isStale: changes === undefined, inputs },
        offset,
        blockEnd,
      };
    };
    const [entry, typed] = [saved[indexes[0] ?? -1], this.#doc.maybeChild(own)];
    const stretch =
      entry && typed && findStretchRegion(entry, { typed, position: this.#starts[own] ?? 0 }, ids, codec);
    // A stretch cannot show what a change does to the list's neighbours, or to the list itself, such as to its kind.
    const hasSeams = "kind" in change && (change.seams ?? []).length > 0;
    const near = stretch && !hasSeams ? placeIn(stretch) : undefined;
    if (near?.drawing.changes.every(({ from }) => from > 0)) return near;
    return placeIn(this.#findBlocks(change, indexes));
  }

  /** The saved blocks at these indexes, with their neighbours. */
  #findBlocks(change: Change | Edit, indexes: readonly number[]): Region {
    const { saved } = this.#stored;
    const first = Math.max(Math.min(...indexes) - 1, 0);
    let last = Math.max(...indexes) + 1;
    // Newer blocks may be parts that the change's own has been split into.
    const { nextId = Number.POSITIVE_INFINITY } = "op" in change ? {} : change;
    while ((saved[last]?.block.id ?? 0) >= nextId) last++;
    const entries = saved.slice(first, last + 1);
    const shown = this.#shownIndexes.slice(first, last + 1).filter((index) => index >= 0);
    const start = shown[0] ?? 0;
    const nodes = this.#doc.children.slice(start, last < saved.length ? (shown.at(-1) ?? -1) + 1 : undefined);
    const inputs = [...entries.map(({ node }) => node), ...nodes];
    return { offset: this.#starts[start] ?? 0, inputs, read: () => [entries, nodes] };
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
  #findEdge(edge: Edge): number[] {
    const last = Math.max(this.#stored.saved.length - 1, 0);
    return edge === "start" ? [0, Math.min(1, last)] : [last];
  }

  /** An edit that is still streaming may name nothing yet. */
  #listEdited(edit: Edit): (number | Edge)[] {
    if (edit.op === "replaceText" && edit.ref === undefined) {
      const entry = this.#stored.saved.find(({ block }) => block.source.includes(edit.find));
      return entry ? [entry.block.id] : [];
    }
    try {
      const refs = edit.op === "move" ? [edit.ref, edit.before ?? edit.after] : [edit.ref];
      return refs.map((ref) => parseRef(ref ?? "")).map((ref) => ("id" in ref ? ref.id : ref.edge));
    } catch (error) {
      if (error instanceof AgentDocsError) return [];
      throw error;
    }
  }
}
