import type { Node } from "prosemirror-model";
import { defaultLimits } from "../api/limits.ts";
import type { BlockReader } from "../edit/index.ts";
import { type Block, innerTypes } from "../markdown/block.ts";
import { splitMarkdown, withLineFeeds } from "../markdown/split.ts";
import { lineBreak, withEndings } from "../markdown/whitespace.ts";
import type { Codec } from "./codec.ts";
import { readId } from "./ids.ts";
import { keepSource } from "./keep-source.ts";
import { listMarkers } from "./serialize.ts";

/** A top-level node, and then its items and rows in document order. */
function listNodes(node: Node, nodes: Node[] = [node]): Node[] {
  for (const child of node.isTextblock ? [] : node.children) {
    if (innerTypes.includes(child.type.name)) nodes.push(child);
    listNodes(child, nodes);
  }
  return nodes;
}

/** Markdown has no empty paragraph. */
export const isEmptyParagraph = (node: Node): boolean =>
  node.type.name === "paragraph" && node.children.every((child) => child.text?.trim() === "");

/** What is known of the stored document that a ProseMirror one was made from. The result of `documents.blocks` fits. */
export interface StoredSource {
  /**
   * With the blocks, refs and quoted source are read just as the store reads them. Without them, they are read against
   * the document as `fromProseMirrorJSON` writes it, and changes are put in that style first.
   */
  blocks?: readonly Block[];
  lead?: string;
  /** With this, new nodes get ids, from here on. Without it they have none. */
  nextId?: number;
}

/** A ProseMirror document as the edit engine reads one. A block's source is written only when it is asked for. */
export class DocumentSource implements BlockReader {
  readonly lead: string;
  readonly length: number;
  readonly nextId: number;
  /** The top-level nodes that are blocks. */
  readonly nodes: readonly Node[];
  /** Ids from this one on are made up, for nodes that have none. */
  readonly firstMadeUpId: number;
  /** For each block, its id and then those of its inner nodes. */
  readonly #ids: number[][];
  readonly #indexById = new Map<number, number>();
  readonly #blocks: Block[] = [];
  readonly #stored: Map<number, Block>;
  readonly #codec: Codec;

  constructor(
    doc: Node,
    codec: Codec,
    { lead = "", blocks: stored = [], nextId: leastNextId = 1 }: StoredSource,
  ) {
    this.lead = lead;
    this.#codec = codec;
    this.#stored = new Map(stored.map((block) => [block.id, block]));
    this.nodes = doc.children.filter((node) => !isEmptyParagraph(node));
    this.length = this.nodes.length;
    const own = this.nodes.map((node) => listNodes(node).map(readId));
    let nextId = own.flat().reduce((next: number, id) => Math.max(next, (id ?? 0) + 1), leastNextId);
    this.firstMadeUpId = nextId;
    this.#ids = own.map((ids, index) =>
      ids.map((id) => {
        // Splitting a node in an editor copies its id. The first keeps it.
        const unique = id === undefined || this.#indexById.has(id) ? nextId++ : id;
        this.#indexById.set(unique, index);
        return unique;
      }),
    );
    this.nextId = nextId;
  }

  at(index: number): Block {
    this.#blocks[index] ??= this.#write(index);
    return this.#blocks[index];
  }

  indexOf(nodeId: number): number {
    return this.#indexById.get(nodeId) ?? -1;
  }

  indexesContaining(text: string): number[] {
    return this.all().flatMap((block, index) => (block.source.includes(text) ? index : []));
  }

  all(): readonly Block[] {
    return this.nodes.map((_, index) => this.at(index));
  }

  /** The stored block that the node at `index` came from, if the caller has it. */
  storedAt(index: number): Block | undefined {
    return this.#stored.get(this.#ids[index]?.[0] ?? 0);
  }

  /** Two lists in a row would be one, unless their markers differ. */
  #chooseMarker(index: number): string | undefined {
    const [node, above] = [this.nodes[index] as Node, this.nodes[index - 1]];
    const markers = listMarkers(node);
    const taken =
      markers.length > 0 && above && listMarkers(above).length > 0
        ? this.#chooseMarker(index - 1)
        : undefined;
    return markers.find((marker) => marker !== taken);
  }

  #write(index: number): Block {
    const codec = this.#codec;
    const node = this.nodes[index] as Node;
    const [id = 0, ...innerIds] = this.#ids[index] ?? [];
    const stored = this.storedAt(index);
    const saved = stored && codec.parse(stored);
    if (stored && saved?.eq(node)) return stored;
    const source =
      stored && saved
        ? withEndings(
            keepSource(withLineFeeds(stored.source), codec.serialize(saved), codec.serialize(node), (text) =>
              codec.normalize(text),
            ),
            lineBreak.exec(stored.gap + stored.source)?.[0] ?? "\n",
          )
        : codec.serialize(node, this.#chooseMarker(index));
    const fragment = node.type.name !== "frontMatter";
    const [first, ...others] = splitMarkdown(source, { maxDepth: defaultLimits.depth, fragment }).blocks;
    const block: Block = { id, type: first?.type ?? "paragraph", source, gap: stored?.gap ?? "\n\n" };
    if (others.length === 0 && first?.inner?.length === innerIds.length)
      block.inner = first.inner.map((inner, at) => ({ ...inner, id: innerIds[at] as number }));
    return block;
  }
}
