export type { Block, Body, InnerNode } from "./block.ts";
export type { LinkDefinitions } from "./dialect.ts";
export { fromProseMirrorJSON, type ProseMirrorJSON, toProseMirrorJSON } from "./json.ts";
export { linkDefinitions, parseBlock } from "./parse.ts";
export { addedAttributes, addedNodes, schema } from "./schema.ts";
export { listMarkers, type SerializeOptions, serializeBlock } from "./serialize.ts";
export { type SplitOptions, splitMarkdown, withLineFeeds } from "./split.ts";
export { headingOf, plainText } from "./text.ts";
