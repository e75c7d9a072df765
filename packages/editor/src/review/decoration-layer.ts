import type { Node } from "prosemirror-model";
import type { Mapping } from "prosemirror-transform";
import { type Decoration, DecorationSet } from "prosemirror-view";

/**
 * Decorations that stay cheap in a long document. On each keystroke ProseMirror asks a set for every block's own, and
 * the set looks through all that lie between blocks each time. A second set, without those, answers that here.
 */
export class DecorationLayer {
  static readonly empty: DecorationLayer = new DecorationLayer(DecorationSet.empty, DecorationSet.empty);
  readonly #all: DecorationSet;
  readonly #withinBlocks: DecorationSet;
  /** For the view. */
  readonly source: DecorationSet;

  private constructor(all: DecorationSet, withinBlocks: DecorationSet) {
    this.#all = all;
    this.#withinBlocks = withinBlocks;
    const forChild = withinBlocks.forChild.bind(withinBlocks);
    this.source = all === DecorationSet.empty ? all : Object.assign(Object.create(all), { forChild });
  }

  static create(doc: Node, decorations: readonly Decoration[]): DecorationLayer {
    const withinBlocks = decorations.filter(({ from }) => doc.resolve(from).depth > 0);
    return new DecorationLayer(
      DecorationSet.create(doc, [...decorations]),
      DecorationSet.create(doc, withinBlocks),
    );
  }

  map(mapping: Mapping, doc: Node): DecorationLayer {
    if (this.#all === DecorationSet.empty || mapping.maps.length === 0) return this;
    return new DecorationLayer(this.#all.map(mapping, doc), this.#withinBlocks.map(mapping, doc));
  }
}
