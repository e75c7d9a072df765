// The words for dates. Beyond English and Chinese, they come from the runtime's Unicode locale data.

export type Unit = "day" | "week" | "month" | "year";

/** So many units from now: "yesterday" is -1 day. Where `count` is null, the phrase holds it. */
export interface RelativePhrase {
  unit: Unit;
  count: number | null;
}

export interface DateWords {
  /** By the phrase in lower case, with `#` for its number. */
  phrases: Map<string, RelativePhrase>;
  /** Finds one of them. Its groups hold the number. */
  phrasePattern: RegExp;
  /** From 0, by the name in lower case. */
  months: Map<string, number>;
}

/** A locale's data takes a millisecond to load, so only those in the query's script are asked. */
const localesByScript: [RegExp, string[]][] = [
  [/\p{sc=Han}|\p{sc=Hiragana}/u, ["zh", "zh-Hant", "ja"]],
  [/\p{sc=Hangul}/u, ["ko"]],
  [/\p{sc=Cyrillic}/u, ["ru", "uk"]],
  [/\p{sc=Arabic}/u, ["ar-u-nu-latn"]],
  [/\p{sc=Hebrew}/u, ["he"]],
  [/\p{sc=Greek}/u, ["el"]],
  [/\p{sc=Devanagari}/u, ["hi"]],
  [/\p{sc=Thai}/u, ["th"]],
  [/(?:)/, ["de", "es", "fr", "it", "pt", "tr", "vi"]],
];

/** Everyday phrases that the locale data lacks. */
const spokenPhrases: [phrases: string, unit: Unit, count: number][] = [
  ["tonight,this morning,this afternoon,this evening,今晚,今早", "day", 0],
  ["last night,昨晚", "day", -1],
  ["day before yesterday", "day", -2],
  ["这周,这个星期,这星期", "week", 0],
  ["上个星期,上星期,上个礼拜,上礼拜", "week", -1],
  ["这个月", "month", 0],
  ["上月", "month", -1],
];
/** French for "yesterday", but German for "here". */
const ambiguous = "hier";

export const numberWords = new Map<string, number>([
  ..."one two three four five six seven eight nine ten eleven twelve"
    .split(" ")
    .map((word, index) => [word, index + 1] as const),
  ...Array.from("一二三四五六七八九十", (word, index) => [word, index + 1] as const),
  ["a", 1],
  ["两", 2],
]);

/** Scripts with spaces need a word's edge around a phrase. */
const letter = "[a-zà-ɏͰ-ۿऀ-ॿḀ-ỿ]";
const number = `(\\d{1,4}|[一二三四五六七八九]?十[一二三四五六七八九]?|${[...numberWords.keys()].join("|")})`;

function gatherWords(locales: readonly string[]): DateWords {
  const phrases = new Map<string, RelativePhrase>();
  const months = new Map<string, number>();
  for (const locale of ["en", ...locales]) {
    const relative = new Intl.RelativeTimeFormat(locale, { numeric: "auto" });
    const numeric = new Intl.RelativeTimeFormat(locale);
    for (const unit of ["day", "week", "month", "year"] as const) {
      // These counts reach each plural form.
      for (const count of [0, -1, -2, -3, -5, -11]) {
        for (const format of count < -2 ? [numeric] : count < 0 ? [relative, numeric] : [relative]) {
          const phrase = format.format(count, unit).toLowerCase().replace(/\d+ ?/, "#");
          phrases.set(phrase, { unit, count: phrase.includes("#") ? null : count });
        }
      }
    }
    const names = new Intl.DateTimeFormat(locale, { month: "long", day: "numeric", timeZone: "UTC" });
    for (let month = 0; month < 12; month++) {
      const name =
        names.formatToParts(Date.UTC(2000, month)).find(({ type }) => type === "month")?.value ?? "";
      if (!/\d/.test(name)) months.set(name.toLowerCase(), month);
      if (locale === "en") months.set(name.slice(0, 3).toLowerCase(), month);
    }
  }
  for (const [list, unit, count] of spokenPhrases)
    for (const phrase of list.split(",")) phrases.set(phrase, { unit, count });
  phrases.delete(ambiguous);
  const longestFirst = [...phrases.keys()].sort((a, b) => b.length - a.length);
  const choices = longestFirst.map((phrase) => phrase.replace("#", `${number} ?`)).join("|");
  return { phrases, months, phrasePattern: new RegExp(`(?<!${letter}|\\d)(?:${choices})(?!${letter})`) };
}

const gathered = new Map<readonly string[], DateWords>();

/** Those of English, and of the languages that the query may be in. */
export function findDateWords(query: string): DateWords {
  const locales = localesByScript.find(([script]) => script.test(query))?.[1] ?? [];
  const words = gathered.get(locales) ?? gatherWords(locales);
  gathered.set(locales, words);
  return words;
}
