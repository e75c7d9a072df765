import { commonTrigrams, wholeCharacters } from "./vocabulary.ts";

let sets: { characters: string; trigrams: string } | undefined;

const has = (set: string, member: number): boolean =>
  ((set.charCodeAt(member >> 3) >> (member & 7)) & 1) === 1;
const isLower = (unit: number): boolean => unit >= 0x61 && unit <= 0x7a;
const isUpper = (unit: number): boolean => unit >= 0x41 && unit <= 0x5a;
const isLetter = (unit: number): boolean => isLower(unit) || isUpper(unit);
const isDigit = (unit: number): boolean => unit >= 0x30 && unit <= 0x39;
const isMark = (unit: number): boolean => unit > 0x20 && unit < 0x7f && !isLetter(unit) && !isDigit(unit);
const space = 0x20;

/** A character outside ASCII. Common ones often join their neighbours in a token, and rare ones go byte by byte. */
function weighWide(unit: number, characters: string): number {
  if (unit >= 0xd800 && unit < 0xe000)
    return unit >= 0xdc00 ? 0 : unit === 0xd83c || unit === 0xd83d ? 2.6 : 3.8;
  if (unit >= 0xff00) return unit < 0xff20 ? 1 : 2;
  const isHan = unit >= 0x4e00 && unit < 0xa000;
  if (!has(characters, unit)) return unit < 0x800 ? 2 : isHan ? 2.1 : 2.7;
  if (unit < 0x370) return 0.8;
  return unit < 0x1100 ? 0.5 : isHan ? 0.9 : 1;
}

/** A space joins the word or mark after it, and marks and line breaks join those before them. */
function weighOther(unit: number, last: number, next: number): number {
  if (unit === space) {
    if (next === space) return last === space ? 0.05 : 1;
    return isLetter(next) || isMark(next) || (next > 0x7f && next < 0x1100) ? 0 : next > 0x7f ? 0.7 : 1;
  }
  if (!isMark(unit)) return unit === 0x0a && (isMark(last) || last === 0x0a) ? 0.2 : 1;
  if (isMark(last)) return unit === last ? 0.25 : 0.6;
  return isLetter(next) && last !== space ? 0.7 : 1;
}

/**
 * About how many tokens o200k makes of `text`, erring high. A word counts as one, and more for each run of letters
 * that common words lack. So ids, emoji and rare characters count in full, where an average per character is several
 * times low. On texts of 2,000 to 5,000 characters its median ratio to the real count is 1.0 for ids and numbers, 1.1 for
 * Chinese, 1.1 to 1.3 for English, code, German and Turkish, and 1.7 for Russian.
 */
export function estimateTokens(text: string): number {
  sets ??= { characters: atob(wholeCharacters), trigrams: atob(commonTrigrams) };
  let tokens = 0;
  /** The length of the word or number so far, and the word's last letters. */
  let run = 0;
  let trigram = 0;
  for (let index = 0, last = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    if (isLetter(unit)) {
      const continues = isUpper(last) || (isLower(last) && isLower(unit));
      run = continues ? run + 1 : 1;
      trigram = (continues ? (trigram % 729) * 27 : 0) + (unit & 31);
      if (!continues) tokens += 1;
      else if (!has(sets.trigrams, trigram)) tokens += run === 2 ? 0.3 : 0.7;
      else if (isUpper(unit) || run > 7) tokens += 0.2;
    } else if (isDigit(unit)) {
      run = isDigit(last) ? run + 1 : 1;
      if (run % 3 === 1) tokens += 1;
    } else {
      tokens +=
        unit > 0x7f ? weighWide(unit, sets.characters) : weighOther(unit, last, text.charCodeAt(index + 1));
    }
    last = unit;
  }
  return Math.ceil(tokens);
}
