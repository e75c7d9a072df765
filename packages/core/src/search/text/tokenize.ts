import { isStopWord, stem, withoutClitic } from "./english.ts";
import { fold, nonAscii } from "./fold.ts";

/** A term is the form in which a word is indexed and looked for. A token is one use of it in a text. */
export interface Token {
  readonly term: string;
  /**
   * `stop`: such as "the" or 的. `part`: of a name in code, such as "user" in `getUser`.
   * `character`: one sign of Chinese, Japanese or Korean. `pair`: two of those in a row.
   */
  readonly kind: "word" | "stop" | "part" | "character" | "pair";
}

const maxWordLength = 64;
const scripts = (names: string): string => names.replace(/(\w+) ?/g, "\\p{sc=$1}");
const signs = `${scripts("Han Hiragana Katakana Hangul")}ー`;
/** These have an alphabet but no spaces, so it takes a dictionary to find their words. */
const unspaced = scripts("Thai Lao Khmer Myanmar");
const letters = `(?:[a-z0-9]|(?![${signs}${unspaced}])[\\p{L}\\p{N}\\p{Mc}\\p{Mn}])`;

/** Put where a name in code changes case. No stored text has a NUL. */
const hump = "\0";
const humps = /(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})/g;
const hasHump = /[a-z][A-Z]|[A-Z]{3}[a-z]{2}/;

/** Words joined by punctuation, and a sign such as that of `c++`. Its runs are bounded, whatever the text. */
function compoundPattern(letter: string): string {
  const word = `${letter}{1,${maxWordLength}}`;
  return `${word}(?:['._${hump}-]${word}){0,7}(?:\\+\\+(?![a-z])|[+#%](?![a-z0-9+]))?`;
}

const pieces = new RegExp(
  `([${signs}]{1,4096})|([${unspaced}]{1,256})|${compoundPattern(letters)}|\\p{So}`,
  "gu",
);
const asciiPieces = new RegExp(compoundPattern("[a-z0-9]"), "g");

/** Chinese and Japanese particles, pronouns and question words. */
export const stopCharacters = new Set("的了是在和与吗呢吧啊我你他她它们这那哪什么谁个のはがをにでとも");
/** The Arabic article, alone or after a particle. */
const article = /^(?:[وفبك]?ال|لل)(?=..)/;

/** Starts the terms that are never compared by spelling, so that they are filed apart: stop words, and facets. */
export const apart = "~";

const stopToken = (word: string): Token => ({ term: apart + word, kind: "stop" });

function wordToken(word: string, kind: "word" | "part" = "word"): Token {
  return isStopWord(word) ? stopToken(word) : { term: stem(word.replace(article, "")), kind };
}

/** A compound such as `v2.1`, `c++` or `user_id` gives its parts and itself; `check-up` gives `checkup`. */
function splitCompound(piece: string): Token[] {
  const whole = withoutClitic(piece);
  if (isStopWord(whole)) return Array.from(new Set([whole, piece]), stopToken);
  const parts = whole.split(/['._+#%-]/).filter(Boolean);
  const tokens = parts.flatMap((part) => {
    const word = wordToken(part.replaceAll(hump, ""), whole.includes("_") ? "part" : "word");
    return part.includes(hump) ? [...part.split(hump).map((each) => wordToken(each, "part")), word] : [word];
  });
  if (parts[0] === whole) return tokens;
  const joined = whole.replaceAll(hump, "");
  const term = /^[a-z_-]+$/.test(joined) ? stem(joined.replace(/[_-]/g, "")) : joined;
  return [...tokens, { term: term.slice(0, maxWordLength).toWellFormed(), kind: "word" }];
}

/** Stemming is most of the cost of indexing, and words repeat. */
const knownPieces = new Map<string, Token[]>();
const mostKnownPieces = 50_000;
/** A longer substring would keep the whole text that it was cut from in memory. */
const longestKnownPiece = 12;

function addPiece(tokens: Token[], piece: string): void {
  let found = knownPieces.get(piece);
  if (!found) {
    if (knownPieces.size >= mostKnownPieces) knownPieces.clear();
    found = splitCompound(piece);
    if (piece.length <= longestKnownPiece) knownPieces.set(piece, found);
  }
  for (const token of found) tokens.push(token);
}

function addSigns(tokens: Token[], run: string): void {
  let previous = "";
  for (const character of run) {
    const isStop = stopCharacters.has(character);
    if (previous) {
      const pair = previous + character;
      tokens.push(isStop && stopCharacters.has(previous) ? stopToken(pair) : { term: pair, kind: "pair" });
    }
    tokens.push(isStop ? stopToken(character) : { term: character, kind: "character" });
    previous = character;
  }
}

let segmenter: Intl.Segmenter | undefined;

function addSegments(tokens: Token[], run: string): void {
  segmenter ??= new Intl.Segmenter("th", { granularity: "word" });
  for (const { segment, isWordLike } of segmenter.segment(run))
    if (isWordLike) tokens.push({ term: segment, kind: "word" });
}

/** Every token of `text`, in order. Stored texts and queries go through this alike. */
export function tokenize(text: string): Token[] {
  const folded = fold(hasHump.test(text) ? text.replace(humps, hump) : text);
  const tokens: Token[] = [];
  if (!nonAscii.test(folded)) for (const piece of folded.match(asciiPieces) ?? []) addPiece(tokens, piece);
  else {
    for (const [piece, signRun, unspacedRun] of folded.matchAll(pieces)) {
      if (signRun) addSigns(tokens, signRun);
      else if (unspacedRun) addSegments(tokens, unspacedRun);
      else addPiece(tokens, piece);
    }
  }
  return tokens;
}

/** The character is in no token and joins none, so the texts on its two sides can be tokenized apart. */
export function separatesWords(character: string): boolean {
  return /^[^\p{L}\p{N}\p{M}\p{So}\p{Cs}'._+#%\0-]+$/u.test(fold(character));
}

/** The terms of `text` that carry meaning, in order. */
export function contentWords(text: string): string[] {
  return tokenize(text)
    .filter((token) => token.kind !== "stop")
    .map((token) => token.term);
}
