import type { Block } from "@agent-docs/core";
import {
  type Codec,
  diffNodes,
  missingCloser,
  type NodeChange,
  withLineFeeds,
} from "@agent-docs/core/markdown";
import type { Node } from "prosemirror-model";
import { withIds } from "../ids.ts";
import { isSourceNode, type SavedBlock } from "./saved.ts";

/** The two sides that the workspace gives a merge. */
export interface Received {
  /** What the editor's text came from. */
  base: SavedBlock[];
  /** What the workspace has now. */
  saved: SavedBlock[];
}

const haveSameSource = (one: Block, other: Block): boolean =>
  one.source === other.source || withLineFeeds(one.source) === withLineFeeds(other.source);

const haveSameIds = (one: Block, other: Block): boolean =>
  one.id === other.id &&
  one.inner?.length === other.inner?.length &&
  (one.inner ?? []).every(({ id }, index) => id === other.inner?.[index]?.id);

const dropSpace = (text: string): string => text.replace(/\s+/g, "");

/** Where the workspace has the source that was typed in a node, as one or more blocks, and closed if it was open. */
function findTyped(
  { block, node }: SavedBlock,
  blocks: readonly Block[],
  known: ReadonlyMap<number, unknown>,
): { index: number; mended: Block[]; source: string } | undefined {
  const text = node.textContent;
  const [typed, closer, opening] = [
    text,
    missingCloser(text, { maxDepth: Number.POSITIVE_INFINITY }),
    /\S.*/.exec(text)?.[0] ?? "",
  ].map(dropSpace) as [string, string, string];
  const index = blocks.findIndex(({ id, source }) =>
    block.id > 0 ? id === block.id : !known.has(id) && dropSpace(source).startsWith(opening),
  );
  let [source, stored] = ["", ""];
  for (let end = index; index >= 0 && end < blocks.length && stored.length < typed.length; end++) {
    const { source: part, gap } = blocks[end] as Block;
    stored += dropSpace(part);
    if (stored === typed || stored === typed + closer)
      return { index, mended: blocks.slice(index, end + 1), source: source + part };
    source += part + gap;
  }
  return undefined;
}

/**
 * Markdown does not keep a last space or an empty line. Against a parse of the source these are typing, which stays.
 * A node that differs in more, as two paragraphs in a cell do, is its own base, and so takes the stored shape.
 */
function findBase({ block, node }: SavedBlock, codec: Codec): Node {
  const parsed = codec.parse(block);
  const isBlank = (change: NodeChange): boolean =>
    !("content" in change) ||
    dropSpace(
      parsed.textBetween(change.from, change.to) + change.content.textBetween(0, change.content.size),
    ) === "";
  return diffNodes(parsed, node).every(isBlank) ? parsed : node;
}

/** The workspace's blocks as nodes. Those that have not changed, or that are as they were sent, keep the editor's. */
export function receiveBlocks(
  earlier: readonly SavedBlock[],
  blocks: readonly Block[],
  codecs: { before: Codec; after: Codec },
  cursorBlockId: number | undefined,
): Received {
  const byId = new Map(earlier.map((entry) => [entry.block.id, entry]));
  const unnumbered = Map.groupBy(
    earlier.filter(({ block }) => block.id < 0),
    ({ block }) => block.source,
  );
  const isUnsettled = (entry: SavedBlock): boolean =>
    entry.mended !== undefined || (entry.provisional === true && isSourceNode(entry.node));
  const atCursor = byId.get(cursorBlockId ?? 0);
  const typed = atCursor && isUnsettled(atCursor) ? findTyped(atCursor, blocks, byId) : undefined;
  const rewritten = new Set<SavedBlock>();

  const saved = blocks.flatMap((block, index): SavedBlock[] => {
    if (atCursor && typed && index >= typed.index && index < typed.index + typed.mended.length) {
      if (index > typed.index) return [];
      const { mended, source } = typed;
      const node = withIds(atCursor.node, block.id);
      const isWhole = block.type === node.type.name && withLineFeeds(block.source) === node.textContent;
      return [
        isWhole
          ? { block, node }
          : { block: { ...block, source, gap: mended.at(-1)?.gap ?? "" }, node, mended },
      ];
    }
    const entry = byId.get(block.id) ?? unnumbered.get(withLineFeeds(block.source))?.shift();
    const mayRelink = codecs.before !== codecs.after && block.source.includes("[");
    if (entry && !isUnsettled(entry)) {
      if (!haveSameSource(entry.block, block)) rewritten.add(entry);
      else if (!entry.provisional && !mayRelink && haveSameIds(entry.block, block))
        return [{ block, node: entry.node }];
      else if (!mayRelink) return [{ block, node: withIds(entry.node, block.id, block.inner) }];
    }
    return [{ block, node: codecs.after.parse(block) }];
  });
  const base = earlier.map((entry) =>
    rewritten.has(entry) ? { ...entry, node: findBase(entry, codecs.before) } : entry,
  );
  return { base, saved };
}
