// The edit engine. It is pure: it reads blocks, and gives what to store.
//
//   edits --plan/--> changes --apply/--> patch
//
// A *node* is a top-level block, or an *inner node*: a list item or table row. nodes/ finds one by its ref.
// An *edit* is what a caller asks for. plan/ reads a batch of them against one version, finds the text of each
// `replaceText`, and joins those that overlap. It also compares a whole new body with the old one.
// A *change* is one independent result of that: a node's text before and after, or an insertion at an *anchor* node.
// A proposal stores changes, and a person may accept any of them later.
// apply/ checks each change against the text as it is by then, merges it with later typing, and sorts it into the
// *slot* of its node as a *piece* of new text. It fits pieces to their lists and tables, splits them into blocks that
// inherit the old ids, and mends each *seam*, where a block meets a neighbour that Markdown might read differently.
// A *patch* is the blocks to put in place of others.
//
// pipeline.ts joins the two halves: `applyEdits` runs both, `compileEdits` stops at changes, and `applyChanges` goes on.

export { stretchesBetween } from "./apply/pair-by-text.ts";
export { isSameBlock } from "./apply/patch.ts";
export { splitCells } from "./apply/rows.ts";
export { orderAmongSiblings } from "./call-order.ts";
export { isInsertion, nodeIdsIn, publicChange, type StoredChange, sealChange } from "./change.ts";
export { concatenate, isListOrTable, shiftBy, withInner } from "./nodes/concatenate.ts";
export { describeBlock, findNode } from "./nodes/describe.ts";
export { linePrefix } from "./nodes/inner-nodes.ts";
export { locateId, locateRef, requireBlockIndex } from "./nodes/locate.ts";
export {
  applyChanges,
  applyEdits,
  applyEditsPausing,
  checkChange,
  compileContent,
  compileEdits,
  compileEditsPausing,
} from "./pipeline.ts";
export { replaceContent } from "./plan/match-body.ts";
export { createReader, patchedBody } from "./reader.ts";
export { renameTitle } from "./title.ts";
export type { BlockReader, EditOptions, Patch, Splice } from "./types.ts";
export { defaultEditLimits } from "./types.ts";
