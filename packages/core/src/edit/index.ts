export { applyChanges, applyEdits, renameTitle, replaceContent } from "./apply.ts";
export { compileContent, compileEdits } from "./compile.ts";
export { blockIndexOf, describeBlock, findNode, placeOf, placeOfId } from "./nodes.ts";
export { readerOf } from "./reader.ts";
export { parseRef, refOf } from "./ref.ts";
export { isInsertion } from "./slots.ts";
export type { BlockReader, EditOptions, Patch, Splice } from "./types.ts";
export { lineStart } from "./whitespace.ts";
