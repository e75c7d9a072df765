import type { StateBlock } from "markdown-it";
import type { OpaqueBlockType } from "./block.ts";

/** Reads a block from line `start` on, if one starts there. A silent run only says whether one does. */
export type RuleBlock = (state: StateBlock, start: number, end: number, silent: boolean) => boolean;

/** A line without its indentation or the markers of the quotes and items around it. */
export function lineText(state: StateBlock, line: number): string {
  return state.src.slice(textStart(state, line), state.eMarks[line]);
}

export function textStart(state: StateBlock, line: number): number {
  return (state.bMarks[line] as number) + (state.tShift[line] as number);
}

/** Columns past the content of the enclosing item. Negative for a line that has left it. */
export function indentOf(state: StateBlock, line: number): number {
  return (state.sCount[line] as number) - state.blkIndent;
}

/** Whether the line starts with `character`, and is not indented enough to be code. */
export function opensWith(state: StateBlock, line: number, character: string): boolean {
  return state.src[textStart(state, line)] === character && indentOf(state, line) < 4;
}

/** Whether the line belongs to the item or quote that is being parsed, which ends at `end` at the latest. */
export function isInside(state: StateBlock, line: number, end: number): boolean {
  return line < end && (state.isEmpty(line) || indentOf(state, line) >= 0);
}

/** Whether the line starts a block that would end an open `chain`, such as a paragraph. */
export function interrupts(state: StateBlock, chain: string, line: number, end: number): boolean {
  return state.md.block.ruler.getRules(chain).some((rule) => rule(state, line, end, true));
}

/** The last line before `end` that is not blank, or else `start`. */
export function lastFilledLine(state: StateBlock, start: number, end: number): number {
  let line = end - 1;
  while (line > start && state.isEmpty(line)) line--;
  return Math.max(line, start);
}

/** Consumes the lines as one opaque token. `closer` is the text that the block lacks to be closed. */
export function pushOpaque(
  state: StateBlock,
  type: OpaqueBlockType,
  start: number,
  end: number,
  closer = "",
): true {
  const last = lastFilledLine(state, start, end);
  state.line = last + 1;
  const token = state.push(type, "", 0);
  token.map = [start, state.line];
  token.content = state.getLines(start, state.line, state.blkIndent, false);
  token.info = closer;
  return true;
}

/** Returns a function that is fed lines in order, and says of each whether it is part of fenced code. */
export function fenceTracker(): { (text: string): boolean; open: string } {
  const isCode = (text: string): boolean => {
    const [, run = "", rest = ""] = /^(`{3,}|~{3,})(.*)/.exec(text) ?? [];
    if (isCode.open === "") {
      if (!(run.startsWith("`") && rest.includes("`"))) isCode.open = run;
      return isCode.open !== "";
    }
    if (run.startsWith(isCode.open) && rest.trim() === "") isCode.open = "";
    return true;
  };
  isCode.open = "";
  return isCode;
}
