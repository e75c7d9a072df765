export type { Block, Body, InnerNode } from "../markdown/block.ts";
export type { LinkDefinitions } from "../markdown/dialect.ts";
export { type SplitOptions, splitMarkdown, withLineFeeds } from "../markdown/split.ts";
export { headingOf, plainText } from "../markdown/text.ts";
export { fromProseMirrorJSON, type ProseMirrorJSON, toProseMirrorJSON } from "./json.ts";
export { linkDefinitions, parseBlock } from "./parse.ts";
export { addedAttributes, addedNodes, schema } from "./schema.ts";
export { listMarkers, type SerializeOptions, serializeBlock } from "./serialize.ts";
