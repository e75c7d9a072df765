import { type Block, type Edit, refOf } from "@agent-docs/core";
import { type Codec, pairNodes, readId, withId, withLineFeeds } from "@agent-docs/core/markdown";
import type { Node } from "prosemirror-model";
import { createProvisionalId } from "../ids.ts";
import type { Origins } from "./origins.ts";
import { isSourceNode, listStoredBlocks, type SavedBlock, toDoc } from "./saved.ts";
import { findInnerTyping, writeSource } from "./source.ts";
import { hasInnerChildren } from "./stretch.ts";

/** What the workspace holds, and how to write more. */
export interface Stored {
  lead: string;
  saved: readonly SavedBlock[];
  codec: Codec;
  origins: Origins;
}

export interface SavePlan {
  edits: Edit[];
  /** The refs that mere typing should give. If each edit has one, and gives it, nothing needs to be read back. */
  expectedRefs: string[];
  /** The blocks once the edits are in. */
  saved: SavedBlock[];
  /** The document, with the id of its entry on each block. */
  doc: Node;
  /** No stored block stays, so the text is best written whole. */
  replacesAll: boolean;
}

/** For each top-level node, the saved block that it was. Null for one that says nothing, such as an empty paragraph. */
function findEntries(doc: Node, { saved, codec, origins }: Stored): (SavedBlock | null | undefined)[] {
  const nodes = saved.map(({ node }) => node);
  const byId = new Map(nodes.map((node) => [readId(node), node]));
  const isEmpty = (node: Node): boolean =>
    !byId.get(readId(node))?.eq(node) && !hasInnerChildren(node) && codec.serialize(node) === "";
  const known = doc.children.filter(
    (node) => !isEmpty(node) && (!origins.isPasted(node) || byId.has(readId(node))),
  );
  const pairs = pairNodes(nodes, known);
  let next = 0;
  return doc.children.map((node) =>
    node === known[next] ? saved[pairs[next++] ?? -1] : isEmpty(node) ? null : undefined,
  );
}

/** The edits that make the stored blocks say what `doc` does. */
export function planSave(doc: Node, stored: Stored): SavePlan {
  const { codec, origins } = stored;
  const entries = findEntries(doc, stored);
  const kept = new Set(entries);
  const edits: Edit[] = [];
  const expectedRefs: string[] = [];
  const saved: SavedBlock[] = [];
  const remove = (blocks: readonly Block[]): void => {
    for (const block of blocks) edits.push({ op: "delete", ref: refOf(block.id, block.source) });
  };
  for (const entry of stored.saved) {
    if (kept.has(entry)) continue;
    origins.addDeleted(entry, codec);
    remove(listStoredBlocks(entry));
  }

  let anchor: number | undefined;
  let added: SavedBlock[] = [];
  const insertAdded = (next: number | undefined): void => {
    if (added.length === 0) return;
    const content = joinSaved(added, stored).replace(/[\r\n]+$/, "");
    added = [];
    if (content === "") return;
    if (anchor === undefined && next !== undefined) edits.push({ op: "insertBefore", ref: next, content });
    else edits.push({ op: "insertAfter", ref: anchor ?? "@end", content });
  };
  const update = (entry: SavedBlock, node: Node, block: Block): Block => {
    const [first = entry.block, ...rest] = listStoredBlocks(entry);
    const typing = findInnerTyping(entry, node, block.source);
    const { id, before, after } = typing ?? { id: first.id, before: first.source, after: block.source };
    edits.push({ op: "update", ref: refOf(id, before), content: after });
    remove(rest);
    // A link definition changes how other blocks read.
    const isTyping = typing !== undefined || (node.isTextblock && !isSourceNode(node));
    if (isTyping && !(before + after).includes("]:")) expectedRefs.push(refOf(id, after));
    return typing?.block ?? block;
  };
  const planBlock = (own: Node, entry: SavedBlock | undefined, next: Block | undefined): SavedBlock => {
    if (entry?.node.eq(own)) return entry;
    const id = entry?.block.id ?? (own.attrs.id < 0 ? own.attrs.id : createProvisionalId());
    const node = withId(own, id);
    const source = writeSource(own, entry ?? origins.find(own, codec), codec, [saved.at(-1)?.block, next]);
    if (entry && source === withLineFeeds(entry.block.source)) return { ...entry, node };
    const block = { id, type: own.type.name, source, gap: entry?.block.gap ?? "\n" };
    const planned = { block: entry ? update(entry, node, block) : block, node, provisional: true };
    if (!entry) added.push(planned);
    return planned;
  };
  const numbered = doc.children.map((node, index) => {
    const entry = entries[index];
    if (entry === null) return { node };
    if (entry) insertAdded(entry.block.id);
    const planned = planBlock(node, entry, entries[index + 1]?.block);
    saved.push(planned);
    if (entry) anchor = listStoredBlocks(planned).at(-1)?.id;
    // An id that another extension has written is left to it.
    return { node: typeof node.attrs.id === "string" ? node : withId(node, planned.block.id) };
  });
  insertAdded(undefined);
  return { edits, expectedRefs, saved, doc: toDoc(doc, numbered), replacesAll: anchor === undefined };
}

/** The text of these blocks. One keeps its gap if what follows it is what did, and gets a blank line if not. */
function joinSaved(blocks: readonly SavedBlock[], { saved, origins, codec }: Stored): string {
  const followers = new Map(saved.map(({ block }, index) => [block.id, saved[index + 1]?.block.id ?? null]));
  const lineEnding = /\r\n?|\n/.exec(saved[0]?.block.gap ?? "")?.[0] ?? "\n";
  const texts = blocks.map(({ block, node, provisional }, index) => {
    const nextId = blocks[index + 1]?.block.id ?? null;
    const origin = provisional ? origins.find(node, codec) : undefined;
    const source = provisional ? withLineFeeds(block.source).replaceAll("\n", lineEnding) : block.source;
    if (followers.get(block.id) === nextId) return source + block.gap;
    if (origin?.nextId === nextId)
      return source + withLineFeeds(origin.block.gap).replaceAll("\n", lineEnding);
    return source + lineEnding.repeat(nextId === null ? 1 : 2);
  });
  return texts.join("");
}

/** The whole text once the plan is carried out. */
export function writeContent({ saved, replacesAll }: SavePlan, stored: Stored): string {
  const pasted = replacesAll && saved[0] ? stored.origins.find(saved[0].node, stored.codec) : undefined;
  return (pasted?.lead || stored.lead) + joinSaved(saved, stored);
}
