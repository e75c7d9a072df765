import { isStopWord, stemOf, withoutClitic } from "./english.ts";

export interface Token {
  readonly term: string;
  /** `stop`: such as "the" or 的. `character`: one sign of a script without spaces. `pair`: two in a row. */
  readonly kind: "word" | "stop" | "character" | "pair";
}

const maxWordLength = 64;
const unspaced = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"]
  .map((script) => `\\p{sc=${script}}`)
  .join("")
  .concat("ー");
const letters = `(?:[a-z0-9]|(?![${unspaced}])[\\p{L}\\p{N}\\p{Mc}\\p{Mn}])`;

/** Words joined by punctuation, and a sign such as that of `c++`. Its runs are bounded, whatever the text. */
function compoundOf(letter: string): string {
  const word = `${letter}{1,${maxWordLength}}`;
  return `${word}(?:['._-]${word}){0,7}(?:\\+\\+(?![a-z])|[+#%](?![a-z0-9+]))?`;
}

const pieces = new RegExp(`([${unspaced}]{1,4096})|${compoundOf(letters)}|\\p{So}`, "gu");
const asciiPieces = new RegExp(compoundOf("[a-z0-9]"), "g");
const nonAscii = /[^\0-\x7f]/;

/** Accents, Hebrew and Arabic vowel points, and characters that do not show. */
const ignored = /[\u0300-\u036f]|[\u0591-\u05bd]|[\u064b-\u065f]|\u0640|(?!\u200b)\p{DI}/gu;
/** Letters whose accent or ligature Unicode does not take apart. */
const plainForms: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ð: "d",
  ħ: "h",
  ı: "i",
  ς: "σ",
  "’": "'",
  ʼ: "'",
};
const special = new RegExp(`[${Object.keys(plainForms).join("")}]`, "g");

/** Removes the differences that search ignores: letter case, accents, and full-width or other variant forms. */
export function fold(text: string): string {
  if (!nonAscii.test(text)) return text.toLowerCase();
  return text
    .replaceAll("™", " ")
    .normalize("NFKD")
    .toLowerCase()
    .replace(ignored, "")
    .replace(special, (letter) => plainForms[letter] ?? letter)
    .normalize("NFC");
}

/** Chinese and Japanese particles, pronouns and question words. */
const stopCharacters = new Set("的了是在和与吗呢吧啊我你他她它们这那哪什么谁个のはがをにでとも");

function wordToken(text: string): Token {
  return isStopWord(text) ? { term: text, kind: "stop" } : { term: stemOf(text), kind: "word" };
}

/** A compound such as `v2.1`, `c++` or `user_id` gives its parts and itself; `check-up` gives `checkup`. */
function analyze(piece: string): Token[] {
  const whole = withoutClitic(piece);
  if (isStopWord(whole)) return Array.from(new Set([whole, piece]), (term) => ({ term, kind: "stop" }));
  const parts = whole.split(/['._+#%-]/).filter(Boolean);
  const tokens = parts.map(wordToken);
  if (parts[0] === whole) return tokens;
  const term = /^[a-z-]+$/.test(whole) ? stemOf(parts.join("")) : whole;
  return [...tokens, { term: term.slice(0, maxWordLength), kind: "word" }];
}

/** Stemming is most of the cost of indexing, and words repeat. */
const analyzed = new Map<string, Token[]>();
const maxAnalyzed = 50_000;
/** A longer substring would keep the whole text that it was cut from in memory. */
const longestKept = 12;

function tokensOfPiece(piece: string): Token[] {
  let tokens = analyzed.get(piece);
  if (!tokens) {
    if (analyzed.size >= maxAnalyzed) analyzed.clear();
    tokens = analyze(piece);
    if (piece.length <= longestKept) analyzed.set(piece, tokens);
  }
  return tokens;
}

/** Every token of `text`, in order. Documents and queries go through this alike. */
export function tokenize(text: string): Token[] {
  const folded = fold(text);
  const tokens: Token[] = [];
  for (const [piece, run] of folded.matchAll(nonAscii.test(folded) ? pieces : asciiPieces)) {
    if (run === undefined) {
      tokens.push(...tokensOfPiece(piece));
      continue;
    }
    let previous = "";
    for (const character of run) {
      const isStop = stopCharacters.has(character);
      if (previous) {
        tokens.push({
          term: previous + character,
          kind: isStop && stopCharacters.has(previous) ? "stop" : "pair",
        });
      }
      tokens.push({ term: character, kind: isStop ? "stop" : "character" });
      previous = character;
    }
  }
  return tokens;
}

/** The terms of `text` that carry meaning, in order. */
export function termsOf(text: string): string[] {
  return tokenize(text)
    .filter((token) => token.kind !== "stop")
    .map((token) => token.term);
}
