export { createSearch, rankMemories, removeFromIndex } from "./search.ts";
export { termsOf } from "./text/tokenize.ts";
