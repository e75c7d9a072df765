import type { NodeRef } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { Block } from "../../markdown/block.ts";
import { parseRef, refOf, sectionRef } from "../../markdown/ref.ts";
import { headingLevel } from "../../markdown/text.ts";
import { blocksBetween, joinSources } from "../reader.ts";
import type { BlockReader } from "../types.ts";
import { conflictWith, type NodeLocation, type Proof, requireNode, requireSeenNode } from "./locate.ts";

/** The index of the last block before the next heading of this level or a higher one, looking from `index` on. */
export function findSectionEnd(reader: BlockReader, index: number, level: number): number {
  let last = index;
  while (last + 1 < reader.length && (headingLevel(reader.at(last + 1)) ?? level + 1) > level) last++;
  return last;
}

/**
 * A heading and all under it, up to the block at `last`. The heading's ref says nothing of the text below it, so where
 * no person will see what goes, the ref must be the section's own.
 */
export function requireSeenSection(
  reader: BlockReader,
  ref: NodeRef,
  proof: Proof,
): { place: NodeLocation; last: number; blocks: Block[] } {
  const place = requireNode(reader, ref);
  const level = place.innerNode ? undefined : headingLevel(place.block);
  if (level === undefined) {
    throw new AgentDocsError(
      "invalid_input",
      `Node ${place.id} is not a heading, so it starts no section. Use the ref of the section's heading, or leave out \`section\`.`,
      { nodeId: place.id },
    );
  }
  const last = findSectionEnd(reader, place.index, level);
  const blocks = blocksBetween(reader, place.index, last + 1);
  const own = sectionRef(blocks.map(({ id, source }) => refOf(id, source)));
  const parsed = parseRef(ref);
  if ("id" in parsed && own === `${parsed.id}${parsed.letters}`) return { place, last, blocks };
  if (proof !== "allText") return { place: requireSeenNode(reader, ref, proof), last, blocks };
  throw conflictWith(
    { nodeId: place.id, ref: own, markdown: joinSources(blocks) },
    `The section under heading ${place.id} has not been read as it is now`,
  );
}
