// Markdown as ProseMirror nodes. It is pure, and needs no DOM.
//
// `parseBlock` reads one block into the schema, and `serializeBlock` writes one in a style of its own. A `Codec` does
// both for an editor's schema. `diffNodes` gives the small changes between two nodes, and `mergeNodes` merges two that
// have a common base. `keepSource` carries a node's change over to its source, so that the author's bytes stay.

export { type Block, type Body, type InnerNode, innerTypes } from "../markdown/block.ts";
export type { LinkDefinitions } from "../markdown/dialect.ts";
export { linkDefinitions } from "../markdown/links.ts";
export { missingCloser, type SplitOptions, splitMarkdown, withLineFeeds } from "../markdown/split.ts";
export { headingOf, plainText } from "../markdown/text.ts";
export { Codec } from "./codec.ts";
export { readId, withId } from "./ids.ts";
export { fromProseMirrorJSON, type ProseMirrorJSON, toProseMirrorJSON } from "./json.ts";
export { keepSource } from "./keep-source.ts";
export { type MergeSide, mergeNodes, type NodeMerge } from "./merge-nodes.ts";
export { applyNodeChanges, diffNodes, isIdChange, type NodeChange } from "./node-changes.ts";
export { pairNodes } from "./pair-nodes.ts";
export { parseBlock } from "./parse.ts";
export { addedAttributes, addedNodes, schema } from "./schema.ts";
export { listMarkers, type SerializeOptions, serializeBlock } from "./serialize.ts";
export { type TransformOptions, transformFor } from "./transform.ts";
