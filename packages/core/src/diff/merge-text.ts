import { type Extent, type MergeRules, mergeHunks, type SidedHunk } from "./merge.ts";
import { alignText } from "./words.ts";

/** Words that both sides changed, each in its own way. The extent is that of `ours` in the merged text. */
export interface TextConflict extends Extent {
  base: string;
  ours: string;
  theirs: string;
}

export interface TextMerge {
  /** The base with both sides' changes. Where they conflict it has ours. */
  text: string;
  conflicts: TextConflict[];
}

type Texts = Record<"base" | "ours" | "theirs", string>;

const lineBreaks = /\r\n|\r|\n/g;
/** What may follow a word without making it another, as the `.5` of `10.5` would. */
const wordEnd = /^(?:\p{P}*(?:\s|$)|[，。；！？、])/u;
const joint = /[\p{LC}\p{N}]['’_][\p{LC}\p{N}]/u;

function textRules(texts: Texts): MergeRules {
  const added = ({ side, newStart, newEnd }: SidedHunk): string => texts[side].slice(newStart, newEnd);
  const removesLine = (hunk: SidedHunk): boolean =>
    texts[hunk.side] === "" ||
    /\S[ \t]*[\r\n]|[\r\n][ \t]*\S/.test(texts.base.slice(hunk.oldStart, hunk.oldEnd));
  /** Words that are typed into a line need that line, unlike a new line beside it. */
  const losesLine = (typed: SidedHunk, other: SidedHunk): boolean => {
    const startsLine = (offset: number): boolean =>
      offset === 0 || /[\r\n]/.test(texts.base.charAt(offset - 1));
    if (typed.oldStart < typed.oldEnd || !removesLine(other)) return false;
    return typed.oldStart === other.oldStart
      ? startsLine(other.oldStart) && !/[\r\n]$/.test(added(typed))
      : !startsLine(other.oldEnd) && !/^[\r\n]/.test(added(typed));
  };
  /** Text that is joined to a word makes it another word, as in `can't` and `user_id`. */
  const extendsWord = (typed: SidedHunk, other: SidedHunk): boolean => {
    if (typed.oldStart < typed.oldEnd || other.oldStart === other.oldEnd) return false;
    const [text, { base }] = [added(typed), texts];
    return joint.test(
      typed.oldStart === other.oldEnd
        ? base.charAt(other.oldEnd - 1) + text.slice(0, 2)
        : text.slice(-2) + base.charAt(other.oldStart),
    );
  };
  const isInTheWay = (typed: SidedHunk, other: SidedHunk): boolean =>
    losesLine(typed, other) || extendsWord(typed, other);
  return {
    clash: (one, other) => isInTheWay(one, other) || isInTheWay(other, one),
    continues(shorter, longer) {
      const [start, whole] = [added(shorter), added(longer)];
      if (start === "" || whole.length <= start.length || !whole.startsWith(start)) return false;
      return /\s$/.test(start) || wordEnd.test(whole.slice(start.length));
    },
  };
}

/** If one side was saved with other line endings throughout, all three take them, so that this is no change of words. */
function withOneLineEnding(texts: Texts): Texts {
  const [base, ours, theirs] = [texts.base, texts.ours, texts.theirs].map((text) =>
    [...new Set(text.includes("\r") ? text.match(lineBreaks) : text.match(/\n/))].join("|"),
  );
  const changed = [ours, theirs].find((ending) => ending !== "" && ending !== base);
  if (!base || !changed || [base, ours, theirs].join().includes("|")) return texts;
  const convert = (text: string): string => text.replace(lineBreaks, changed);
  return { base: convert(texts.base), ours: convert(texts.ours), theirs: convert(texts.theirs) };
}

/**
 * Merges two texts that both come from `base`: by lines, and then by words. Each side's changes are those that
 * `wordSpans` shows. A change that the other side has made too is made once.
 */
export function mergeText(base: string, ours: string, theirs: string): TextMerge {
  if (ours === base || ours === theirs) return { text: theirs, conflicts: [] };
  if (theirs === base) return { text: ours, conflicts: [] };
  const texts = withOneLineEnding({ base, ours, theirs });
  const hunks = { ours: alignText(texts.base, texts.ours), theirs: alignText(texts.base, texts.theirs) };
  const conflicts: TextConflict[] = [];
  let text = "";
  let done = 0;
  for (const region of mergeHunks(texts, hunks, textRules(texts))) {
    const read = (name: keyof Texts): string => texts[name].slice(region[name].start, region[name].end);
    text += texts.base.slice(done, region.base.start);
    const start = text.length;
    text += read(region.kind === "theirs" ? "theirs" : "ours");
    if (region.kind === "conflict")
      conflicts.push({
        start,
        end: text.length,
        base: read("base"),
        ours: read("ours"),
        theirs: read("theirs"),
      });
    done = region.base.end;
  }
  return { text: text + texts.base.slice(done), conflicts };
}
