import type { Block } from "@agent-docs/core";
import {
  type Codec,
  diffNodes,
  missingCloser,
  type NodeChange,
  withId,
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

/** Whether the workspace may have made something else of the source that was typed in the node. */
const isUnsettled = ({ mended, provisional, node }: SavedBlock): boolean =>
  mended !== undefined || (provisional === true && isSourceNode(node));

/** The blocks that the workspace has made of the source that was typed in a node: split, and closed if it was open. */
function findMended(
  { block, node }: SavedBlock,
  blocks: readonly Block[],
  known: ReadonlyMap<number, unknown>,
): Block[] {
  const text = node.textContent;
  const typed = dropSpace(text);
  const closed = typed + dropSpace(missingCloser(text, { maxDepth: Number.POSITIVE_INFINITY }));
  const opening = dropSpace(/\S.*/.exec(text)?.[0] ?? "");
  const start = blocks.findIndex(({ id, source }) =>
    block.id > 0 ? id === block.id : !known.has(id) && dropSpace(source).startsWith(opening),
  );
  let stored = "";
  for (let end = start; start >= 0 && end < blocks.length && stored.length < typed.length; end++) {
    stored += dropSpace(blocks[end]?.source ?? "");
    if (stored === typed || stored === closed) return blocks.slice(start, end + 1);
  }
  return [];
}

/** The typed node, as the entry for the blocks that were made of it. */
function keepTyped(typed: Node, mended: Block[], first: Block): SavedBlock {
  const node = withId(typed, first.id);
  if (first.type === node.type.name && withLineFeeds(first.source) === node.textContent)
    return { block: first, node };
  const source = mended
    .map((part, index) => part.source + (index < mended.length - 1 ? part.gap : ""))
    .join("");
  return { block: { ...first, source, gap: mended.at(-1)?.gap ?? "" }, node, mended };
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
  isBeingTyped: (entry: SavedBlock) => boolean,
): Received {
  const byId = new Map(earlier.map((entry) => [entry.block.id, entry]));
  const unnumbered = Map.groupBy(
    earlier.filter(({ block }) => block.id < 0),
    ({ block }) => block.source,
  );
  const typed = new Map<Block, SavedBlock[]>();
  for (const entry of earlier.filter((own) => isUnsettled(own) && isBeingTyped(own))) {
    const mended = findMended(entry, blocks, byId);
    for (const part of mended)
      typed.set(part, part === mended[0] ? [keepTyped(entry.node, mended, part)] : []);
  }
  const rewritten = new Set<SavedBlock>();
  const saved = blocks.flatMap((block): SavedBlock[] => {
    const asTyped = typed.get(block);
    if (asTyped) return asTyped;
    const entry = byId.get(block.id) ?? unnumbered.get(withLineFeeds(block.source))?.shift();
    const mayRelink = codecs.before !== codecs.after && block.source.includes("[");
    if (entry && !isUnsettled(entry)) {
      if (!haveSameSource(entry.block, block)) rewritten.add(entry);
      else if (!entry.provisional && !mayRelink && haveSameIds(entry.block, block))
        return [{ block, node: entry.node }];
      else if (!mayRelink)
        return [
          {
            block,
            node: withIds(
              entry.node,
              block.id,
              block.inner?.map(({ id }) => id),
            ),
          },
        ];
    }
    return [{ block, node: codecs.after.parse(block) }];
  });
  const base = earlier.map((entry) =>
    rewritten.has(entry) ? { ...entry, node: findBase(entry, codecs.before) } : entry,
  );
  return { base, saved };
}
