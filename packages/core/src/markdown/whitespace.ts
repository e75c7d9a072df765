export const lineBreak = /\r\n|\r|\n/;

export const isBreak = (character: string | undefined): boolean => character === "\n" || character === "\r";
const isSpace = (character: string | undefined): boolean =>
  character === " " || character === "\t" || isBreak(character);

/** Where the line that holds `offset` starts. */
export function lineStart(text: string, offset: number): number {
  let start = offset;
  while (start > 0 && !isBreak(text[start - 1])) start--;
  return start;
}

/** Where the line that holds `offset` ends, before its line ending. */
export function lineEnd(text: string, offset: number): number {
  let end = offset;
  while (end < text.length && !isBreak(text[end])) end++;
  return end;
}

/** Where the line after the one that holds `offset` starts. */
export function nextLineStart(text: string, offset: number): number {
  const end = lineEnd(text, offset);
  return Math.min(text.length, end + (text.startsWith("\r\n", end) ? 2 : 1));
}

/** Whether the text between two nodes holds two line endings, and so a blank line. */
export function hasBlankLine(gap: string): boolean {
  return gap === "\n\n" || /(?:\r\n|\r(?!\n)|\n)[^\r\n]*[\r\n]/.test(gap);
}

export function withEndings(text: string, eol: string): string {
  return eol === "\n" && !text.includes("\r") ? text : text.replace(/\r\n|\r|\n/g, eol);
}

/** Cuts text into the blank lines before it, the lines between, and the line ending and blank lines after it. */
export function splitBlankLines(text: string): { lead: string; lines: string; gap: string } {
  let first = 0;
  while (isSpace(text[first])) first++;
  if (first === text.length) return { lead: text, lines: "", gap: "" };
  let last = text.length;
  while (isSpace(text[last - 1])) last--;
  const start = lineStart(text, first);
  const end = lineEnd(text, last);
  return { lead: text.slice(0, start), lines: text.slice(start, end), gap: text.slice(end) };
}

/** A regular expression's source that matches just this text. */
export const literalPattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** A regular expression's source that matches the text with any line endings. `linePattern` gives that of one line. */
export const linesPattern = (text: string, linePattern: (line: string) => string): string =>
  text.split(lineBreak).map(linePattern).join(String.raw`(?:\r\n|\r(?!\n)|(?<!\r)\n)`);

export function countLines(text: string): number {
  const ending = text.includes("\n") ? "\n" : "\r";
  let count = 1;
  for (let at = text.indexOf(ending); at >= 0; at = text.indexOf(ending, at + 1)) count++;
  return count;
}
