// Comparing and merging, for core, the editor and folder sync. It is pure, and imports no feature.
//
// A hunk is a stretch in which two sequences differ. `align` finds the hunks of any two sequences, and `alignText`
// those of two texts, by lines and then by words. Spans and unified text show hunks. A three-way merge takes the
// hunks of two sides against their common base, and says which side stands where, and where they conflict.

export { align, findCounterparts, type Hunk, longestRise, toOffsets } from "./align.ts";
export { type Extent, type MergeRegion, mergeSequences } from "./merge.ts";
export { mergeText, type TextConflict, type TextMerge } from "./merge-text.ts";
export { changesDiff, unifiedDiff } from "./unified.ts";
export { alignPieces, alignText, sharedEnds, splitLines, splitWords, wordSpans } from "./words.ts";
