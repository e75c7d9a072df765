import { type Block, type Edit, refOf } from "@agent-docs/core";
import { listMarkers, withLineFeeds } from "@agent-docs/core/markdown";
import type { Node } from "prosemirror-model";
import { counterparts } from "./align.ts";
import type { Codec } from "./codec.ts";
import { topLevel } from "./ids.ts";
import { keepSource } from "./keep-source.ts";
import type { Saved } from "./merge.ts";

export interface SavePlan {
  edits: Edit[];
  /** The blocks once the edits are in. A new one has a negative id until the workspace gives it one. */
  saved: Saved[];
  /** Top-level nodes that must take the id of their entry. */
  newIds: { position: number; id: number }[];
}

const markerOf = (block: Block | undefined): string | undefined =>
  block?.type.endsWith("List") ? /[-*+.)]/.exec(block.source)?.[0] : undefined;

/** How many deleted blocks keep their source, for when an undo or a paste brings one back. */
const rememberedBlocks = 200;

/** Turns what a person did in an editor into edits. */
export class SavePlanner {
  /** Sources by their serialisation, oldest first. */
  readonly #sources = new Map<string, string>();
  #lastId = 0;

  /** The edits that make the `saved` blocks say what `doc` does. Empty paragraphs stay in the editor only. */
  plan(doc: Node, saved: readonly Saved[], codec: Codec): SavePlan {
    const textOf = (node: Node): string => codec.serialize(node);
    const savedNodes = saved.map(({ node }) => node);
    const unchanged = new Map(savedNodes.map((node) => [node.attrs.id, node]));
    const local = topLevel(doc).filter(
      ({ node }) => unchanged.get(node.attrs.id)?.eq(node) || textOf(node) !== "",
    );
    const nodes = local.map(({ node }) => node);
    const localIds = new Set(nodes.map(({ attrs }) => attrs.id));
    const inConflict = new Set(saved.filter(({ conflict }) => conflict).map(({ node }) => node));
    // A command such as "make this a heading" drops the id. The block is then known by its text, or by its place.
    const alike = (a: Node, b: Node): boolean =>
      a.attrs.id === b.attrs.id || (!localIds.has(a.attrs.id) && !unchanged.has(b.attrs.id));
    const same = (a: Node, b: Node): boolean =>
      a.attrs.id === b.attrs.id || (alike(a, b) && textOf(a) === textOf(b));
    const entries = counterparts(savedNodes, nodes, same, alike).map((index) =>
      index === undefined ? undefined : saved[index],
    );

    const plan: SavePlan = { edits: [], saved: [], newIds: [] };
    const kept = new Set(entries);
    for (const entry of saved) {
      if (kept.has(entry)) continue;
      this.#remember(textOf(entry.node), entry.block.source);
      plan.edits.push({ op: "delete", ref: refOf(entry.block.id, entry.block.source) });
    }
    let anchor: Block | undefined;
    let inserted: string[] = [];
    const insertBefore = (next: Block | undefined): void => {
      const content = inserted.join("\n\n");
      if (anchor && content) plan.edits.push({ op: "insertAfter", ref: anchor.id, content });
      else if (content)
        plan.edits.push(
          next ? { op: "insertBefore", ref: next.id, content } : { op: "insertAfter", ref: "@end", content },
        );
      inserted = [];
      anchor = next;
    };
    local.forEach(({ node, position }, index) => {
      const entry = entries[index];
      const id = entry?.block.id ?? --this.#lastId;
      if (node.attrs.id !== id) plan.newIds.push({ position, id });
      if (entry) insertBefore(entry.block);
      if (entry && (inConflict.has(entry.node) || entry.node.eq(node))) {
        plan.saved.push(entry);
        return;
      }
      // A list with its neighbour's marker would join it.
      const taken = [markerOf(plan.saved.at(-1)?.block), markerOf(entries[index + 1]?.block)];
      const markers = listMarkers(node);
      const marker =
        markers.find((own) => own === markerOf(entry?.block)) ??
        markers.find((free) => !taken.includes(free));
      const source = this.#sourceOf(node, entry, marker, codec);
      const numbered =
        node.attrs.id === id ? node : node.type.create({ ...node.attrs, id }, node.content, node.marks);
      if (entry && source === withLineFeeds(entry.block.source)) {
        plan.saved.push({ ...entry, node: numbered });
        return;
      }
      if (entry) plan.edits.push({ op: "update", ref: refOf(id, entry.block.source), content: source });
      else inserted.push(source);
      const block = { id, type: node.type.name, source, gap: entry?.block.gap ?? "\n" };
      plan.saved.push({ block, node: numbered, provisional: true });
    });
    insertBefore(undefined);
    return plan;
  }

  #sourceOf(node: Node, entry: Saved | undefined, marker: string | undefined, codec: Codec): string {
    const after = codec.serialize(node, marker);
    if (!entry) return this.#sources.get(codec.serialize(node)) ?? after;
    const before = codec.serialize(entry.node, marker);
    const source = withLineFeeds(entry.block.source);
    if (before === after) return source;
    return keepSource(source, before, after, (markdown) => codec.normalize(markdown, marker));
  }

  #remember(serialized: string, source: string): void {
    if (serialized === source) return;
    this.#sources.set(serialized, withLineFeeds(source));
    const [oldest] = this.#sources.keys();
    if (this.#sources.size > rememberedBlocks && oldest !== undefined) this.#sources.delete(oldest);
  }
}

/** The whole text of these blocks. One that was not just before its present neighbour gets a blank line after it. */
export function contentOf(lead: string, saved: readonly Saved[], earlier: readonly Saved[]): string {
  const follower = new Map(earlier.map(({ block }, index) => [block.id, earlier[index + 1]?.block.id]));
  const lineEnding = /\r\n?|\n/.exec(earlier[0]?.block.gap ?? "")?.[0] ?? "\n";
  const texts = saved.map(({ block, provisional }, index) => {
    const next = saved[index + 1]?.block.id;
    const keepsGap = follower.has(block.id) && follower.get(block.id) === next;
    const source = provisional ? block.source.replaceAll("\n", lineEnding) : block.source;
    return source + (keepsGap ? block.gap : lineEnding.repeat(next === undefined ? 1 : 2));
  });
  return lead + texts.join("");
}
