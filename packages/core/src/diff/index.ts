export { align, type Hunk, longestRise } from "./align.ts";
export { changesDiff, unifiedDiff, wordSpans, wordsOf } from "./diff.ts";
