import type { StateBlock } from "markdown-it";
import { indentOf, interrupts, lineText, textStart } from "./lines.ts";

/** By code unit: whether a line that starts so may open or underline a block. A new block rule adds its character. */
const opensBlock = new Uint8Array(128);
for (const character of "#>-+*_=`~[<$:!?0123456789") opensBlock[character.charCodeAt(0)] = 1;

/** Whether the line may be a table's delimiter row, which would make the one above it a header. */
function mayBeDelimiterRow(state: StateBlock, line: number): boolean {
  const start = textStart(state, line);
  const first = state.src[start];
  return first === "|" || first === ":" || (first === "-" && state.src[start + 1] !== " ");
}

const isProse = (state: StateBlock, line: number, end: number): boolean =>
  opensBlock[state.src.charCodeAt(textStart(state, line))] !== 1 &&
  !(line + 1 < end && mayBeDelimiterRow(state, line + 1));

/**
 * A paragraph, while splitting. markdown-it tries every rule on each line of one, and reads it twice in case it is a
 * heading. Most lines can be told from their first character. Where this one is not sure, it leaves them to the others.
 */
export function quickParagraph(state: StateBlock, start: number, end: number): boolean {
  if (!state.env.extentsOnly || indentOf(state, start) >= 4 || !isProse(state, start, end)) return false;
  const { parentType } = state;
  state.parentType = "paragraph";
  let line = start + 1;
  let isHeading = false;
  for (; line < end && !state.isEmpty(line); line++) {
    if (isProse(state, line, end) || indentOf(state, line) >= 4 || (state.sCount[line] as number) < 0)
      continue;
    isHeading = indentOf(state, line) >= 0 && /^(?:-+|=+)[ \t]*$/.test(lineText(state, line));
    if (isHeading || interrupts(state, "paragraph", line, end)) break;
  }
  state.parentType = parentType;
  if (isHeading) return false;
  state.line = line;
  state.push("paragraph_open", "p", 1);
  state.push("paragraph_close", "p", -1);
  return true;
}

/** Whether the text is one line that can only be a paragraph. */
export function isLineOfProse(text: string): boolean {
  return opensBlock[text.charCodeAt(0)] !== 1 && /^\S[^\r\n]*$/.test(text);
}
