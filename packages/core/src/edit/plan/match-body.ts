// A whole new body: which of its nodes are which of the old ones, and the patch that stores it.

import { type Hunk, longestRise } from "../../diff/index.ts";
import { type Block, type Body, joinBlocks } from "../../markdown/block.ts";
import { mapPausing, type Pausable } from "../../markdown/pausable.ts";
import { splitPausing } from "../../markdown/split.ts";
import { withEndings } from "../../markdown/whitespace.ts";
import {
  blockHolder,
  createContext,
  draftOptions,
  inheritIds,
  innerHolders,
  numberNewNodes,
} from "../apply/draft.ts";
import { stretchesBetween } from "../apply/pair-by-text.ts";
import { isSameBlock } from "../apply/patch.ts";
import { endingAt } from "../reader.ts";
import type { BlockReader, EditOptions, Patch, Splice } from "../types.ts";
import { keepOddSpaces } from "./look-alikes.ts";

/** A new body, and which of its blocks is which of the old ones. */
export interface Matched {
  old: readonly Block[];
  oldLead: string;
  body: Body;
  /** For each new block, the index of the old one, or -1. */
  sources: Int32Array;
  /** What lies between the blocks that stay in order. Each stretch but the last ends at such a block. */
  stretches: Hunk[];
}

/** A model sees neither line endings, odd spaces nor a byte order mark, so its text takes the file's. */
function inFileFormat(reader: BlockReader, markdown: string): string {
  const eol = endingAt(reader, 0);
  const mark = reader.lead.startsWith("\uFEFF") && !markdown.startsWith("\uFEFF") ? "\uFEFF" : "";
  return keepOddSpaces(
    reader.lead + joinBlocks(reader.all()),
    mark + (eol === undefined ? markdown : withEndings(markdown, eol)),
  );
}

export function* matchContent(
  reader: BlockReader,
  markdown: string,
  options: EditOptions,
): Pausable<Matched> {
  const old = reader.all();
  const body = yield* splitPausing(
    options.agent ? inFileFormat(reader, markdown) : markdown,
    draftOptions(options, true),
  );
  const sources = yield* inheritIds(
    yield* mapPausing(old, blockHolder),
    yield* mapPausing(body.blocks, blockHolder),
  );
  const stretches = stretchesBetween(longestRise(sources), sources, old.length);
  return { old, oldLead: reader.lead, body, sources, stretches };
}

/** Gives the items and rows of the new body the ids of the old ones that they are. */
function* inheritInnerIds({ old, body, sources }: Matched): Pausable {
  const unchanged = new Set<Block>();
  const changed = body.blocks.filter((block, index) => {
    const source = old[sources[index] as number];
    if (source?.source !== block.source) return true;
    if (source.inner) block.inner = source.inner;
    unchanged.add(source);
    return false;
  });
  yield;
  yield* inheritIds(innerHolders(old.filter((block) => !unchanged.has(block))), innerHolders(changed));
}

/** Makes the document just `markdown`. Nodes that are still there keep their ids, and their refs if unchanged. It lists no changes. */
export function* replaceContent(
  reader: BlockReader,
  markdown: string,
  options: EditOptions,
): Pausable<Patch> {
  const matched = yield* matchContent(reader, markdown, options);
  const { old, body } = matched;
  const context = createContext(options, reader.nextId);
  yield* inheritInnerIds(matched);
  numberNewNodes(body.blocks, context);
  const splices: Splice[] = [];
  const add = (index: number, remove: number, blocks: readonly Block[]): void => {
    const last = splices.at(-1);
    if (last && last.index + last.remove === index) {
      last.remove += remove;
      for (const block of blocks) last.blocks.push(block);
    } else if (remove + blocks.length > 0) splices.push({ index, remove, blocks: [...blocks] });
  };
  for (const { oldStart, oldEnd, newStart, newEnd } of matched.stretches) {
    add(oldStart, oldEnd - oldStart, body.blocks.slice(newStart, newEnd));
    const block = body.blocks[newEnd];
    if (block && !isSameBlock(old[oldEnd], block)) add(oldEnd, 1, [block]);
  }
  return { lead: body.lead, splices, nextId: context.nextId, changes: [] };
}
