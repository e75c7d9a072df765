// The words for dates. Most come from the runtime's Unicode locale data.
import { nonAscii } from "./fold.ts";

export type Unit = "day" | "week" | "month" | "year";

/** So many units from now: "yesterday" is -1 day. */
export interface RelativePhrase {
  phrase: string;
  unit: Unit;
  count: number;
}

/** Locales, and what a text holds if it may have one of their phrases. Their data takes milliseconds to load. */
type Language = readonly [hint: RegExp, ...locales: string[]];

const latinLanguages: Language[] = [
  [/day|week|month|year|night|this [mae]/, "en"],
  [/heute|gestern|\b(?:tag|woche|monat|jahr)/, "de"],
  [/hoy|ayer|hace|semana|\b(?:mes|año)\b/, "es"],
  [/'hui|hier|il y a|semaine|mois|année/, "fr"],
  [/oggi|ieri| fa\b|settimana|\b(?:mese|anno)\b/, "it"],
  [/hoje|ontem|há|semana|\b(?:mês|ano)\b/, "pt"],
  [/[dg]ün|hafta|\bay\b|yıl/, "tr"],
  [/hôm|ngày|tuần|tháng|năm/, "vi"],
];
const otherLanguages: Language[] = [
  [/\p{sc=Han}|\p{sc=Hiragana}/u, "zh", "zh-Hant", "ja"],
  [/\p{sc=Hangul}/u, "ko"],
  [/\p{sc=Cyrillic}/u, "ru", "uk"],
  [/\p{sc=Arabic}/u, "ar-u-nu-latn"],
  [/\p{sc=Hebrew}/u, "he"],
  [/\p{sc=Greek}/u, "el"],
  [/\p{sc=Devanagari}/u, "hi"],
  [/\p{sc=Thai}/u, "th"],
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

const numberWords = new Map<string, number>([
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

function parseCount(text: string): number {
  const [tens = "", ones] = text.split("十");
  if (ones === undefined) return numberWords.get(text) ?? Number(text);
  return 10 * (numberWords.get(tens) ?? 1) + (numberWords.get(ones) ?? 0);
}

const normalize = (text: string): string => text.normalize("NFKC").toLowerCase().replaceAll("’", "'");

/** Gives a function that makes a language's value when it is first asked for. */
function perLanguage<Value>(make: (locales: string[]) => Value): (language: Language) => Value {
  const values = new Map<Language, Value>();
  return (language) => {
    const [, ...locales] = language;
    if (!values.has(language)) values.set(language, make(locales));
    return values.get(language) as Value;
  };
}

/** Each phrase, with `#` for a number that it holds, and a pattern that finds one. Its groups hold the number. */
const loadPhrases = perLanguage((locales) => {
  const phrases = new Map<string, { unit: Unit; count: number }>();
  for (const locale of locales) {
    const relative = new Intl.RelativeTimeFormat(locale, { numeric: "auto" });
    const numeric = new Intl.RelativeTimeFormat(locale);
    for (const unit of ["day", "week", "month", "year"] as const) {
      // These counts reach each plural form.
      for (const count of [0, -1, -2, -3, -5, -11]) {
        for (const format of count < 0 ? [relative, numeric] : [relative])
          phrases.set(normalize(format.format(count, unit)).replace(/\d+ ?/, "#"), { unit, count });
      }
    }
  }
  for (const [list, unit, count] of spokenPhrases)
    for (const phrase of list.split(",")) phrases.set(phrase, { unit, count });
  phrases.delete(ambiguous);
  const longestFirst = [...phrases.keys()].sort((a, b) => b.length - a.length);
  const choices = longestFirst
    .map((phrase) => phrase.replace(/[().]/g, "\\$&").replace("#", `${number} ?`))
    .join("|");
  return { phrases, pattern: new RegExp(`(?<!${letter}|\\d)(?:${choices})(?!${letter})`) };
});

export function findRelativePhrase(text: string): RelativePhrase | undefined {
  const query = normalize(text);
  for (const language of nonAscii.test(query) ? [...latinLanguages, ...otherLanguages] : latinLanguages) {
    if (!language[0].test(query)) continue;
    const { phrases, pattern } = loadPhrases(language);
    const [phrase = "", ...groups] = pattern.exec(query) ?? [];
    const number = groups.find(Boolean);
    const found = phrases.get(number ? phrase.replace(new RegExp(`${number} ?`), "#") : phrase);
    if (found) return { phrase, unit: found.unit, count: number ? -parseCount(number) : found.count };
  }
  return undefined;
}

const englishMonths =
  "january february march april may june july august september october november december".split(" ");

/** Twelve names for each locale. */
const loadMonths = perLanguage((locales) =>
  locales.flatMap((locale) => {
    const format = new Intl.DateTimeFormat(locale, { month: "long", day: "numeric", timeZone: "UTC" });
    return englishMonths.map((_, month) =>
      normalize(
        format.formatToParts(Date.UTC(2000, month)).find(({ type }) => type === "month")?.value ?? "",
      ),
    );
  }),
);

/** The month of that name, from 0. */
export function findMonth(word: string, isEnglish: boolean): number | undefined {
  const name = normalize(word);
  const english = englishMonths.findIndex((month) => name === month || name === month.slice(0, 3));
  if (english >= 0 || isEnglish) return english < 0 ? undefined : english;
  const other = otherLanguages.find(([script]) => script.test(name));
  const index = (other ? [other] : latinLanguages).flatMap(loadMonths).indexOf(name);
  return index < 0 ? undefined : index % 12;
}
