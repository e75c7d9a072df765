// Search. A feature describes its text as a source (source.ts), and nothing here imports a feature.
//
// Indexing: index/changes.ts pulls what a source has changed, as passages. text/ turns a passage into terms, and
// index/draft.ts turns those into postings on a shelf, which is the index of one type in one scope.
// index/catch-up.ts commits that after a search, after many writes (index/bulk.ts), or before a search that finds the
// shelf far behind.
//
// A search (ranking.ts) takes three round trips:
// 1. text/query.ts turns the query into clauses, and index/view.ts reads the buckets that hold their terms.
// 2. rank/ scores the postings. The best slots are located, while the changes that the index lacks are read and
//    scored too. With an embedder, vectors/ adds the nearest passages, in up to three more round trips.
// 3. The source loads the rows, and shows them as hits.

export { indexAfterBulkWrite } from "./index/bulk.ts";
export { removeFromIndex, removeScopeFromIndex } from "./index/remove.ts";
export { startRanking } from "./ranking.ts";
export { readInParts } from "./read-in-parts.ts";
export { createSearch } from "./search.ts";
export {
  everyPiece,
  type Facets,
  type Feed,
  type Found,
  type Location,
  type Notes,
  type Revision,
  reviseEach,
  type Source,
  type SourcePassage,
} from "./source.ts";
export { exactPattern } from "./text/exact-pattern.ts";
export { markCuts, snippetLength } from "./text/highlighter.ts";
export {
  findNode,
  listNodes,
  type NodePassage,
  passageFinder,
  showNode,
  splitIntoPassages,
  type TextNode,
  textCharacter,
} from "./text/nodes.ts";
export { encodeOutline, findPath, type Outline, type Path, parseOutline, passBlock } from "./text/outline.ts";
export { cutInto, passageLength, withoutFiles } from "./text/passages.ts";
export { contentWords } from "./text/tokenize.ts";
