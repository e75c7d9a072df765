export { parseRef, refOf } from "../markdown/ref.ts";
export { lineStart } from "../markdown/whitespace.ts";
export { splitCells } from "./apply/rows.ts";
export { orderAmongSiblings, type Siblings } from "./call-order.ts";
export { isInsertion, nodeIdsIn, publicChange, type StoredChange, sealChange } from "./change.ts";
export { describeBlock, findNode } from "./nodes/describe.ts";
export { linePrefix } from "./nodes/inner-nodes.ts";
export {
  locateId as placeOfId,
  locateId,
  locateRef as placeOf,
  locateRef,
  requireBlockIndex,
  requireBlockIndex as blockIndexOf,
} from "./nodes/locate.ts";
export {
  applyChanges,
  applyEdits,
  type ChangeCheck,
  checkChange,
  compileContent,
  compileEdits,
} from "./pipeline.ts";
export { replaceContent } from "./plan/new-body.ts";
export { createReader, createReader as readerOf, patchedBody } from "./reader.ts";
export { renameTitle } from "./title.ts";
export type { BlockReader, EditOptions, Patch, Splice } from "./types.ts";
