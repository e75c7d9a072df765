// A model cannot tell a no-break space from a space, and often types a straight quote for a curly one. Text is
// *folded* by writing all such look-alikes one way.

import type { ReplaceText } from "../../api/edits.ts";
import { alignText, type Hunk } from "../../diff/index.ts";
import type { Pausable } from "../../markdown/pausable.ts";
import { lastAtOrBefore } from "../nodes/inner-nodes.ts";
import { findEach, searchFor, spliceChanges, type TextChange } from "./planned-change.ts";

const oddSpaces = "\\u00a0\\u2000-\\u200a\\u202f\\u205f\\u3000";
const space = `[ \\t${oddSpaces}]`;
const invisible = "[\\u00ad\\u200b-\\u200f\\u202a-\\u202e\\u2060\\u2066-\\u2069\\ufeff]|\\ufe0f";
const signs = "[‘’‚ʼ′“”„″‐-―−…！-／：-＠［-｀｛-～。]";
const lookAlike = `${space}+(?=[\\r\\n])|${space}{2,}|[\\t${oddSpaces}]|\\r\\n?|${invisible}|${signs}`;
const composedForms = new RegExp(lookAlike, "gu");
const anyForms = new RegExp(`${lookAlike}|\\p{L}\\p{M}+|[\\u1100-\\u11ff]+`, "gu");

const plainForms: [RegExp, string][] = [
  [/^\r/, "\n"],
  [new RegExp(`^(?:${invisible})`, "u"), ""],
  [/^\s/, " "],
  [/[‘’‚ʼ′]/, "'"],
  [/[“”„″]/, '"'],
  [/[‐-―−]/, "-"],
  [/。/, "."],
];

const charactersPerPause = 250_000;

/** Folded text, and the way between its offsets and the original's. */
export class FoldedText {
  text = "";
  /** Where folding changed the length: `start` and `end` are in the folded text, `from` and `to` in the original. */
  readonly #shifts: { start: number; end: number; from: number; to: number }[] = [];

  constructor(original: string) {
    this.#append(original, 0);
  }

  /** Folds a long text in runs of whole lines, with a pause after each. */
  static *pausing(original: string): Pausable<FoldedText> {
    const folded = new FoldedText("");
    for (let start = 0, end = 0; start < original.length; start = end) {
      end = original.indexOf("\n", start + charactersPerPause) + 1 || original.length;
      folded.#append(original.slice(start, end), start);
      yield;
    }
    return folded;
  }

  /** Folds the lines that start at `offset` in the original. */
  #append(lines: string, offset: number): void {
    const known = new Map<string, string>();
    let shift = this.text.length - offset;
    this.text += lines.replace(lines.normalize() === lines ? composedForms : anyForms, (form, at: number) => {
      const [from, to] = [offset + at, offset + at + form.length];
      const own =
        known.get(form) ?? plainForms.find(([pattern]) => pattern.test(form))?.[1] ?? form.normalize("NFKC");
      known.set(form, own);
      const plain = own === " " && /[\r\n]/.test(lines.charAt(to - offset)) ? "" : own;
      if (plain.length !== form.length)
        this.#shifts.push({ start: from + shift, end: from + shift + plain.length, from, to });
      shift += plain.length - form.length;
      return plain;
    });
  }

  /** The original offset. What folding dropped just there lies before a `start`, and after an `end`. */
  unfold(offset: number, edge: "start" | "end"): number {
    const shift = this.#shifts[lastAtOrBefore(this.#shifts, edge === "start" ? offset : offset - 1)];
    if (!shift) return offset;
    if (offset >= shift.end) return shift.to + offset - shift.end;
    return edge === "start" ? shift.from : shift.to;
  }

  fold(offset: number): number {
    const shift = this.#shifts.findLast(({ from }) => from < offset);
    return shift ? shift.end + Math.max(offset - shift.to, 0) : offset;
  }
}

/** Whether a look-alike may stand for `find`. It may not where the edit is about the very forms that folding hides. */
export function mayMatchLoosely(find: string, content: string): boolean {
  return find.normalize().search(letter) >= 0 && new FoldedText(find).text !== new FoldedText(content).text;
}

/** Hunks between some text and `after`, as changes to that text. */
export function toTextChanges(hunks: readonly Hunk[], after: string): TextChange[] {
  return hunks.map(({ oldStart, oldEnd, newStart, newEnd }) => ({
    start: oldStart,
    end: oldEnd,
    text: after.slice(newStart, newEnd),
  }));
}

/** Each stretch of a text that folds as `find` does, with `changes`, which are to `find`, at their places in the original. */
export function* findLookAlikes(
  folded: FoldedText,
  edit: Pick<ReplaceText, "find" | "all">,
  changes: readonly TextChange[],
): Generator<{ start: number; end: number; changes: TextChange[] }> {
  const wanted = new FoldedText(edit.find);
  const relative = changes.map((change) => ({
    ...change,
    start: wanted.fold(change.start),
    end: wanted.fold(change.end),
  }));
  for (const { start: at, end: past } of findEach(searchFor(folded.text, wanted.text), edit)) {
    const [start, end] = [folded.unfold(at, "start"), folded.unfold(past, "end")];
    const placed = relative.map((change): TextChange => {
      const last = Math.max(folded.unfold(at + change.end, "end"), start);
      return {
        start: Math.min(folded.unfold(at + change.start, "start"), last),
        end: last,
        text: change.text,
      };
    });
    yield { start, end, changes: placed };
  }
}

/** Letters and digits, roughly. Unicode's own classes would take a tenth of a second to compile for each search. */
const letterRanges = "0-9A-Za-z\\u00c0-\\u02af\\u0370-\\u10ff\\u1200-\\u1fff\\u3041-\\u3098\\u30a1-\\ud7a3";
const letter = new RegExp(`[${letterRanges}]`, "g");
/** Source with letters that a reader does not see: a link's address or label, a tag or an entity. */
const hidden = String.raw`\]\((?:[^()]|\([^()]{0,200}\)){0,2000}\)|\]\[[^\]]{0,200}\]|</?[a-zA-Z][^<>]{0,200}>|&#?\w{1,32};`;
/** What may lie between two letters of visible text; and of code, which hides nothing. Each reads a text in one way only. */
const betweenLetters = [`(?:${hidden}|(?!${hidden})[^${letterRanges}]){0,100}`, `[^${letterRanges}]{0,100}`];

/** A quick test that most text fails: it matches wherever `find`'s first letters and digits follow one another. */
export function lettersPattern(find: string): RegExp {
  const letters = find.normalize().match(letter)?.slice(0, 20) ?? [];
  const forms = letters.map((each) =>
    each.normalize("NFD") === each ? each : `(?:${each}|${each.normalize("NFD")})`,
  );
  const [first = "", ...rest] = forms;
  return new RegExp(
    `${first}(?:${betweenLetters.map((between) => ["", ...rest].join(between)).join("|")})`,
    "g",
  );
}

const oddSpace = new RegExp(`[${oddSpaces}]`, "g");

/** A model's rewrite of a text, with the no-break and other odd spaces that it could not see wherever the words stay. */
export function keepOddSpaces(before: string, after: string): string {
  const plain = before.replace(oddSpace, " ");
  if (plain === before) return after;
  return spliceChanges(before, toTextChanges(alignText(plain, after), after));
}
