import type { Heading, NodePage, ReadInput } from "../api/documents.ts";
import type { DocumentNode, NodeRef } from "../api/edits.ts";
import { AgentDocsError } from "../api/errors.ts";
import type { BlockReader } from "../edit/index.ts";
import { blockIndexOf, describeBlock, findNode, placeOf } from "../edit/index.ts";
import type { Block } from "../markdown/block.ts";
import { headingOf } from "../markdown/text.ts";

/** The blocks that a read asks for, and the id of the one that follows them. */
export function readPage(reader: BlockReader, input: ReadInput): Pick<NodePage, "nodes" | "gaps" | "next"> {
  const { section, from, maxLength = Number.POSITIVE_INFINITY } = input;
  const top = section === undefined ? undefined : blockIndexOf(reader, section);
  const level = top === undefined ? 0 : headingOf(reader.at(top))?.level;
  if (level === undefined) {
    throw new AgentDocsError(
      "invalid_input",
      `${section} is not a heading. Give a heading's ref as the section, or read from it.`,
    );
  }
  const blocks: Block[] = [];
  let length = 0;
  let next: number | null = null;
  for (
    let index = from === undefined ? (top ?? 0) : blockIndexOf(reader, from);
    index < reader.length;
    index++
  ) {
    const block = reader.at(index);
    if (level > 0 && index !== top && (headingOf(block)?.level ?? Number.POSITIVE_INFINITY) <= level) break;
    length += block.source.length;
    if (length > maxLength && blocks.length > 0) {
      next = block.id;
      break;
    }
    blocks.push(block);
  }
  return { nodes: blocks.map((block) => describeBlock(block)), gaps: blocks.map((block) => block.gap), next };
}

/** A node is described once, however many of the refs name it. */
export function findNodes(reader: BlockReader, refs: readonly NodeRef[]): (DocumentNode | null)[] {
  const described = new Map<number | undefined, DocumentNode | null>();
  return refs.map((ref) => {
    const id = placeOf(reader, ref)?.id;
    if (!described.has(id)) described.set(id, findNode(reader, ref));
    return described.get(id) ?? null;
  });
}

export function outlineOf(blocks: readonly Block[]): Heading[] {
  return blocks.flatMap((block) => {
    const heading = headingOf(block);
    return heading ? [{ id: block.id, level: heading.level, text: heading.text }] : [];
  });
}
