import type { Target } from "../../api/edits.ts";
import { type Hunk, longestRise } from "../../diff/index.ts";
import { type Block, type Body, joinBlocks } from "../../markdown/block.ts";
import { refOf } from "../../markdown/ref.ts";
import { withEndings } from "../../markdown/whitespace.ts";
import {
  blockHolder,
  createContext,
  inheritIds,
  innerHolders,
  numberNewNodes,
  splitDraft,
} from "../apply/draft.ts";
import { stretchesBetween } from "../apply/pair-by-text.ts";
import { isSameBlock } from "../apply/patch.ts";
import { publicChange, type StoredChange, sealChange } from "../change.ts";
import { endingAt, joinSources } from "../reader.ts";
import { type BlockReader, type EditOptions, maxChanges, type Patch, type Splice } from "../types.ts";
import { keepOddSpaces } from "./look-alikes.ts";

/** A new body, and which of its blocks is which of the old ones. */
interface Matched {
  old: readonly Block[];
  oldLead: string;
  body: Body;
  /** For each new block, the index of the old one, or -1. */
  sources: Int32Array;
  /** What lies between the blocks that stay in order. Each stretch but the last ends at such a block. */
  stretches: Hunk[];
}

/** A change, and the new blocks that hold its text. */
interface BodyChange {
  change: StoredChange;
  blocks: readonly Block[];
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

export function matchContent(reader: BlockReader, markdown: string, options: EditOptions): Matched {
  const old = reader.all();
  const body = splitDraft(options.agent ? inFileFormat(reader, markdown) : markdown, options, true);
  const sources = inheritIds(old.map(blockHolder), body.blocks.map(blockHolder));
  const stretches = stretchesBetween(longestRise(sources), sources, old.length);
  return { old, oldLead: reader.lead, body, sources, stretches };
}

/** The old blocks that are still there, but out of order, by id. */
function movedBlocks({ old, sources, stretches }: Matched): Map<number, Block> {
  const moved = new Map<number, Block>();
  for (const { newStart, newEnd } of stretches) {
    for (let index = newStart; index < newEnd; index++) {
      const block = old[sources[index] as number];
      if (block) moved.set(block.id, block);
    }
  }
  return moved;
}

/** Cuts blocks into runs, with each that is `alone` in a run of its own. */
function cutIntoRuns(blocks: readonly Block[], isAlone: (block: Block) => boolean): Block[][] {
  const runs: Block[][] = [];
  blocks.forEach((block, index) => {
    const previous = blocks[index - 1];
    if (previous && !isAlone(previous) && !isAlone(block)) runs.at(-1)?.push(block);
    else runs.push([block]);
  });
  return runs;
}

function makeChange(
  kind: StoredChange["kind"],
  old: readonly Block[],
  blocks: readonly Block[],
  fields: Partial<StoredChange> = {},
): BodyChange {
  const after = joinSources(blocks);
  const change: StoredChange = {
    id: "",
    kind,
    nodeId: old[0]?.id ?? null,
    before: joinSources(old),
    after,
    ...fields,
  };
  if (old.length > 1) change.lastId = old.at(-1)?.id;
  return { change: kind === "delete" ? change : sealChange(change), blocks };
}

/** The changes that turn the old blocks of a stretch into the new ones. Each sets the gaps on both sides of it. */
function planStretch(
  old: Block[],
  next: Block[],
  target: Target,
  above: string,
  moved: ReadonlyMap<number, Block>,
): BodyChange[] {
  const isMoved = (block: Block): boolean => moved.has(block.id);
  const removed = cutIntoRuns(old, isMoved).filter(([first]) => first && !isMoved(first));
  const added = cutIntoRuns(next, isMoved);
  const gapsAround = (index: number): StoredChange["gaps"] => ({
    above: added[index - 1]?.at(-1)?.gap ?? above,
    below: added[index]?.at(-1)?.gap,
  });
  if (old.length > 0 && next.length > 0 && !old.some(isMoved) && !next.some(isMoved)) {
    return [makeChange("replace", old, next, { gaps: gapsAround(0) })];
  }
  return [
    ...removed.map((run, index) =>
      makeChange("delete", run, [], next.length === 0 && index === 0 ? { gaps: { above } } : {}),
    ),
    ...added.map((run, index) =>
      run.some(isMoved)
        ? makeChange(
            "move",
            run.map((block) => moved.get(block.id) ?? block),
            run,
            { target, gaps: gapsAround(index) },
          )
        : makeChange(target.kind, [], run, { ...target, gaps: gapsAround(index) }),
    ),
  ];
}

/** The changes, in order and without ids, that give the new body exactly when all are applied. */
export function planNewBody(matched: Matched): BodyChange[] {
  const { old, oldLead, body, stretches } = matched;
  const moved = movedBlocks(matched);
  const revised = body.blocks.filter(
    (block, index) => (old[matched.sources[index] as number] ?? block).source !== block.source,
  );
  if (moved.size + revised.length > maxChanges)
    return [
      makeChange("update", old, body.blocks, { gaps: { above: body.lead, below: body.blocks.at(-1)?.gap } }),
    ];
  const changes: BodyChange[] = [];
  /** Blocks in a row that differ in their gaps at most, which make one change together. */
  let respaced: { old: Block[]; next: Block[]; above?: string } = { old: [], next: [] };
  const endRespacing = (): void => {
    const gaps = {
      ...(respaced.above !== undefined && { above: respaced.above }),
      below: respaced.next.at(-1)?.gap,
    };
    if (respaced.old.length > 0) changes.push(makeChange("update", respaced.old, respaced.next, { gaps }));
    respaced = { old: [], next: [] };
  };
  let newLead: string | undefined;
  for (const { oldStart, oldEnd, newStart, newEnd } of stretches) {
    const [was, is] = [old[oldStart - 1], body.blocks[newStart - 1]];
    const anchor = was ?? old[0];
    const target: Target = {
      kind: was || !anchor ? "insertAfter" : "insertBefore",
      nodeId: anchor?.id ?? null,
    };
    const above = is?.gap ?? body.lead;
    const own =
      oldStart === oldEnd && newStart === newEnd
        ? []
        : planStretch(old.slice(oldStart, oldEnd), body.blocks.slice(newStart, newEnd), target, above, moved);
    // Taking a block away may change the gap above it, so then that gap is stated even if it stays.
    const needsGap =
      own.length === 0 && (above !== (was?.gap ?? oldLead) || (was !== undefined && oldStart < oldEnd));
    if (!was || !is) newLead = needsGap ? above : undefined;
    else {
      const lead = newLead === undefined ? {} : { above: newLead };
      if (was.source !== is.source) {
        endRespacing();
        const gaps = { ...lead, ...(needsGap && { below: above }) };
        changes.push(makeChange("update", [was], [is], Object.keys(gaps).length > 0 ? { gaps } : {}));
      } else if (needsGap || newLead !== undefined) {
        Object.assign(respaced, lead).old.push(was);
        respaced.next.push(is);
      } else endRespacing();
      newLead = undefined;
    }
    if (oldStart < oldEnd || newStart < newEnd) endRespacing();
    for (const step of own) changes.push(step);
  }
  endRespacing();
  if (newLead !== undefined) changes.push(makeChange("insertAfter", [], [], { gaps: { above: newLead } }));
  return changes;
}

/** Gives the items and rows of the new body the ids of the old ones that they are. */
function inheritInnerIds({ old, body, sources }: Matched): void {
  const unchanged = new Set<Block>();
  const changed = body.blocks.filter((block, index) => {
    const source = old[sources[index] as number];
    if (source?.source !== block.source) return true;
    if (source.inner) block.inner = source.inner;
    unchanged.add(source);
    return false;
  });
  inheritIds(innerHolders(old.filter((block) => !unchanged.has(block))), innerHolders(changed));
}

/** Makes the document just `markdown`. Nodes that are still there keep their ids, and their refs if unchanged. */
export function replaceContent(reader: BlockReader, markdown: string, options: EditOptions): Patch {
  const matched = matchContent(reader, markdown, options);
  const { old, body } = matched;
  const context = createContext(options, reader.nextId);
  inheritInnerIds(matched);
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
  const changes = planNewBody(matched).map(({ change, blocks }, index) => ({
    ...publicChange(change),
    id: `c${index + 1}`,
    refs: blocks.map(({ id, source }) => refOf(id, source)),
  }));
  return { lead: body.lead, splices, nextId: context.nextId, changes };
}
