// A query that names a date prefers the memories learned then. Days are counted from 1970, in UTC.

const dayMilliseconds = 86_400_000;
/** People tell of a thing some days after it, and of a plan shortly before: the days for a match to fade. */
const fadeAfter = 8;
const fadeBefore = 3;
const reach = 3;

/** The days from `first` to `last`. */
type Days = readonly [first: number, last: number];

export interface Period {
  /** The terms of the months whose memories may be near. */
  terms: string[];
  /** 1 within the period, and falling to 0 with distance. */
  closeness(day: number): number;
  /** A month or less: enough to find memories by, with no word in common. */
  narrow: boolean;
}

export function dayOf(time: number): number {
  return Math.floor(time / dayMilliseconds);
}

/** The term under which a memory's day is indexed. No text gives such a term. */
export function monthTerm(day: number): string {
  return `month ${new Date(day * dayMilliseconds).getUTCMonth()}`;
}

const monthNames = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const month =
  "(?<month>january|february|march|april|may|june|july|august|september|october|november|december|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\\b";
const day = "(?<day>[0-3]?\\d)(?:st|nd|rd|th)?\\b";
const year = "(?<year>(?:19|20)\\d\\d)(?!\\d)";
const monthNumber = "(?<month>1[0-2]|0?[1-9])";

/** The most exact first. "May" and "march" are also verbs, so a month alone needs a preposition. */
const datePatterns = [
  `\\b${year}[-/]${monthNumber}(?:[-/](?<day>[0-3]?\\d))?(?!\\d)`,
  `(?:${year} ?年 ?)?(?<!\\d)${monthNumber} ?月(?: ?(?<day>[0-3]?\\d) ?[日号])?`,
  `\\b${day} (?:of )?${month}(?:,? ?${year})?`,
  `\\b${month}\\.? ${day}(?:,? ?${year})?`,
  `\\b${month},? (?:of )?${year}`,
  `\\b(?:in|of|during|since|last|early|late|mid)[ -]${month}`,
  `(?<![\\w.])${year}`,
].map((pattern) => new RegExp(pattern));

/** How many days ago each starts and ends. They are loose, since the user's time zone is not known. */
const relativePatterns: [RegExp, Days][] = [
  [/\byesterday\b|\blast night\b|昨[天晚日]|前天/, [2, 1]],
  [/\blast week(?:end)?\b|上个?(?:周|星期|礼拜)|先週/, [13, 2]],
  [/\blast month\b|上个?月|先月/, [60, 14]],
];

function calendarDays(year: number, month: number | undefined, day: number | undefined): Days {
  const first = dayOf(Date.UTC(year, month ?? 0, day ?? 1));
  return [first, day === undefined ? dayOf(Date.UTC(year, (month ?? 11) + 1, 0)) : first];
}

function closenessTo([first, last]: Days, day: number): number {
  const distance = day < first ? (first - day) / fadeBefore : Math.max(0, day - last) / fadeAfter;
  return distance > reach ? 0 : Math.exp(-distance);
}

/** `daysNear` gives the period as seen from a day: a date with no year recurs. */
function periodOf(daysNear: (day: number) => Days[], today: number): Period {
  const [first, last] = daysNear(today)[0] ?? [today, today];
  const terms = new Set<string>();
  for (let day = first - reach * fadeBefore; day <= last + reach * fadeAfter; day++)
    terms.add(monthTerm(day));
  const known = new Map<number, number>();
  const closeness = (day: number): number => {
    const value = known.get(day) ?? Math.max(...daysNear(day).map((days) => closenessTo(days, day)));
    known.set(day, value);
    return value;
  };
  return { terms: [...terms], closeness, narrow: last - first < 62 };
}

/** The time that a folded query names, in English, Chinese or digits. */
export function findPeriod(query: string, now: number): Period | undefined {
  const today = dayOf(now);
  for (const pattern of datePatterns) {
    const found = pattern.exec(query)?.groups;
    if (!found) continue;
    const month = found.month
      ? (Number(found.month) || monthNames.indexOf(found.month.slice(0, 3)) + 1) - 1
      : undefined;
    const day = found.day ? Number(found.day) : undefined;
    return periodOf((near) => {
      const nearYear = new Date(near * dayMilliseconds).getUTCFullYear();
      const years = found.year ? [Number(found.year)] : [nearYear, nearYear - 1];
      return years.map((year) => calendarDays(year, month, day));
    }, today);
  }
  const ago = relativePatterns.find(([pattern]) => pattern.test(query))?.[1];
  return ago && periodOf(() => [[today - ago[0], today - ago[1]]], today);
}
