import { characterBoundary } from "../../common/character-boundary.ts";

/** Short enough for one topic, and for most embedding models. */
export const passageLength = 2000;

/** The last good place to cut `text` in the half before `end`: after a line, a sentence or a word. */
export function cutBefore(text: string, start: number, end: number): number {
  if (end >= text.length) return text.length;
  const middle = (start + end) >> 1;
  const stretch = text.slice(middle, end);
  for (const boundary of ["\n", "。", ". ", "，", " "]) {
    const index = stretch.lastIndexOf(boundary);
    if (index >= 0) return middle + index + boundary.length;
  }
  return characterBoundary(text, end);
}

/** The whole text, in pieces of at most `length` characters. */
export function cutInto(text: string, length: number): string[] {
  const pieces: string[] = [];
  for (let start = 0; start < text.length; start += pieces.at(-1)?.length ?? 0)
    pieces.push(text.slice(start, cutBefore(text, start, start + length)));
  return pieces;
}

/** Markdown without the bytes of the files embedded in it. */
export function withoutFiles(markdown: string): string {
  return markdown.replace(/;base64,[\w+/=]*/g, "…");
}

/** A full stop counts only after a few letters, so that an initial or a short abbreviation ends nothing. */
const sentenceEnd = /(?:[.!?](?<=[^\s.]{3}.) |[。！？।؟\n])(?=[^\n])/g;

export function splitSentences(text: string): string[] {
  const sentences: string[] = [];
  let start = 0;
  for (; sentenceEnd.test(text); start = sentenceEnd.lastIndex)
    sentences.push(text.slice(start, sentenceEnd.lastIndex));
  sentences.push(text.slice(start));
  return sentences;
}
