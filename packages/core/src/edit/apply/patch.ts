import { type Block, joinBlocks } from "../../markdown/block.ts";
import { mapPausing, type Pausable } from "../../markdown/pausable.ts";
import { refOf } from "../../markdown/ref.ts";
import { lineBreak } from "../../markdown/whitespace.ts";
import type { StoredChange, WrittenChange } from "../change.ts";
import { blocksBetween, endingAt, patchedBody } from "../reader.ts";
import type { BlockReader, EditOptions, Patch, Splice } from "../types.ts";
import { type ApplyContext, type ChangeResult, createContext, splitDraft } from "./draft.ts";
import { findRegions, rewriteRegion } from "./regions.ts";
import { Slots } from "./slots.ts";

export function isSameBlock(one: Block | undefined, other: Block): boolean {
  if (one === other) return true;
  if (one?.id !== other.id || one.gap !== other.gap || one.source !== other.source) return false;
  return (one.inner ?? []).every(({ id }, index) => other.inner?.[index]?.id === id);
}

/** The splice without the blocks at its ends that stay as they are. */
function trimSplice(reader: BlockReader, { index, remove, blocks }: Splice): Splice {
  const most = Math.min(remove, blocks.length);
  let [head, tail] = [0, 0];
  while (head < most && isSameBlock(blocks[head], reader.at(index + head))) head++;
  while (head + tail < most && isSameBlock(blocks.at(-1 - tail), reader.at(index + remove - 1 - tail)))
    tail++;
  return {
    index: index + head,
    remove: remove - head - tail,
    blocks: blocks.slice(head, blocks.length - tail),
  };
}

function fillRefs(reader: BlockReader, results: readonly ChangeResult[], written: readonly Splice[]): void {
  const refs = new Map<number, string>();
  for (const { ids } of results) for (const id of ids) refs.set(id, "");
  for (const { index, remove, blocks } of written) {
    // The ref of a list or table takes all its text.
    if (blocks.some(({ id, inner }) => inner && refs.has(id))) blocksBetween(reader, index, index + remove);
    for (const { id, source, inner = [] } of blocks) {
      if (refs.has(id)) refs.set(id, refOf(id, source));
      for (const node of inner) {
        if (refs.has(node.id)) refs.set(node.id, refOf(node.id, source.slice(node.start, node.end)));
      }
    }
  }
  for (const { change, ids } of results) change.refs = ids.flatMap((id) => refs.get(id) || []);
}

/** Whether the first block would be read as something else for being first: as front matter, or as a byte order mark. */
function misreadsStart(reader: BlockReader, patch: Patch, context: ApplyContext): boolean {
  const [splice] = patch.splices;
  if (!splice || lineBreak.test(patch.lead)) return false;
  const closesFrontMatter = ({ source }: Block): boolean => /^(?:---|\+\+\+|\.\.\.)[ \t]*$/m.test(source);
  if (splice.index > 1 && !patch.splices.some(({ blocks }) => blocks.some(closesFrontMatter))) return false;
  const after = splice.index === 0 ? splice.remove : 0;
  const first =
    (splice.index === 0 ? splice.blocks[0] : undefined) ??
    (after < reader.length ? reader.at(after) : undefined);
  if (!first || first.type === "frontMatter" || !/^(?:---|\+\+\+|\uFEFF)/.test(first.source)) return false;
  const [read] = splitDraft(patch.lead + joinBlocks(patchedBody(reader, patch).blocks), context, true).blocks;
  return read?.source !== first.source;
}

/** Makes the changes, in their order. Splitting the patched text gives the patched blocks. */
export function* writeChanges(
  reader: BlockReader,
  changes: readonly StoredChange[],
  options: EditOptions,
): Pausable<Patch<WrittenChange>> {
  const slots = new Slots(reader, options);
  const results = yield* mapPausing(changes, (change) => slots.add(change));
  const context = createContext(options, reader.nextId);
  const written: (Splice & { lead: string })[] = [];
  for (const region of findRegions(reader, slots.settle()))
    written.push(yield* rewriteRegion(reader, region, context));
  fillRefs(reader, results, written);
  const patch: Patch<WrittenChange> = {
    lead: written[0]?.lead ?? reader.lead,
    splices: written
      .map((splice) => trimSplice(reader, splice))
      .filter(({ remove, blocks }) => remove + blocks.length > 0),
    nextId: context.nextId,
    changes: results.map(({ change }) => change),
  };
  if (misreadsStart(reader, patch, context)) patch.lead += endingAt(reader, 0) ?? "\n";
  return patch;
}
