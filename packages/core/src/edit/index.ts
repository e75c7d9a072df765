export { parseRef, refOf } from "../markdown/ref.ts";
export { lineStart } from "../markdown/whitespace.ts";
export { applyChanges } from "./apply/patch.ts";
export { isInsertion } from "./change.ts";
export { describeBlock, findNode } from "./nodes/describe.ts";
export {
  locateId as placeOfId,
  locateId,
  locateRef as placeOf,
  locateRef,
  requireBlockIndex,
  requireBlockIndex as blockIndexOf,
} from "./nodes/locate.ts";
export { applyEdits, compileContent, compileEdits } from "./pipeline.ts";
export { replaceContent } from "./plan/new-body.ts";
export { createReader, createReader as readerOf, patchedBody } from "./reader.ts";
export { renameTitle } from "./title.ts";
export type { BlockReader, EditOptions, Patch, Splice } from "./types.ts";
