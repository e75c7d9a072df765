import { dayAt, dayMilliseconds, startOfDay, toDate, toDay } from "../../common/calendar.ts";
import { findMonth, findRelativePhrase, type Unit } from "./date-words.ts";

/** The time that a query names. */
export interface Period {
  /** 1 within the period, and falling to 0 with distance. */
  closeness(time: number): number;
  /** A month or less: enough to find things by, with no word in common. */
  isNarrow: boolean;
  /** The words that name it relative to now, such as "last week". They say nothing of the topic. */
  phrase: string;
}

/** From the first day to before the end. */
type Days = readonly [first: number, end: number];

/** People tell of a thing some days after it, and of a plan shortly before: the days for a match to fade. */
const fadeAfter = 8;
const fadeBefore = 3;
/** "Yesterday" means just that day. */
const fadeOfRelative = 0.25;
const fadesToNothing = 3;
/** How far back a date with no year recurs. */
const yearsBack = 10;

const day = "(?<day>[0-3]?\\d)(?<ordinal>st|nd|rd|th|\\.)?";
const year = "(?<year>(?:19|20)\\d\\d)(?!\\d)";
const monthNumber = "(?<month>1[0-2]|0?[1-9])";
const monthName = "(?<name>\\p{L}{3,})\\.?";
const preposition = "\\b(?<preposition>in|on|of|during|since|last|early|late|mid)[ -]";

/** The most exact first. */
const datePatterns = [
  `\\b${year}[-/]${monthNumber}(?:[-/](?<day>[0-3]?\\d))?(?!\\d)`,
  `(?:${year} ?[年년] ?)?(?<!\\d)${monthNumber} ?[月월](?: ?(?<day>[0-3]?\\d) ?[日号일])?`,
  `(?:${preposition})?\\b${day} (?:of |de )?${monthName}(?:,? ?(?:de )?${year})?`,
  `(?:${preposition})?(?<!\\p{L})${monthName} ${day}(?!\\d)(?:,? ?${year})?`,
  `(?<!\\p{L})${monthName},? (?:of |de )?${year}`,
  `${preposition}(?=${monthName})`,
  `(?<![\\w.])${year}`,
].map((pattern) => new RegExp(pattern, "giu"));

/** As a month, these need a capital, a year, an ordinal or a preposition. */
const verbs = /^(?:may|march|mar|mai|mars)$/;
const mayHaveDate = /\d|\b(?:in|on|of|during|since|last|early|late|mid)[ -](?:[jfmasond])/i;

function calendarDays(year: number, month: number | undefined, date: number | undefined): Days {
  const first = toDay(year, month ?? 0, date ?? 1);
  return [first, date === undefined ? toDay(year, (month ?? 11) + 1, 1) : first + 1];
}

/** A date with no year gives that of each recent year. */
function findDate(query: string, today: number): Days[] | undefined {
  if (!mayHaveDate.test(query)) return undefined;
  for (const pattern of datePatterns) {
    for (const { groups = {} } of query.matchAll(pattern)) {
      const { name, year, day, ordinal, preposition } = groups;
      // With no number there is only an English preposition, after which "Julio" is a person.
      const month = name
        ? findMonth(name, !(day || year))
        : groups.month
          ? Number(groups.month) - 1
          : undefined;
      if (name && (month === undefined || (verbs.test(name) && !(year || ordinal || preposition)))) continue;
      const thisYear = toDate(today).getUTCFullYear();
      const years = year ? [Number(year)] : Array.from({ length: yearsBack }, (_, back) => thisYear - back);
      return years.map((each) => calendarDays(each, month, day ? Number(day) : undefined));
    }
  }
  return undefined;
}

/** Weeks start on Monday, which is 0. */
const weekdayOf = (day: number): number => (toDate(day).getUTCDay() + 6) % 7;

function relativeDays(today: number, unit: Unit, count: number): Days {
  if (unit === "day") return [today + count, today + count + 1];
  const monday = today - weekdayOf(today) + 7 * count;
  if (unit === "week") return [monday, monday + 7];
  const [year, month] = [toDate(today).getUTCFullYear(), toDate(today).getUTCMonth()];
  return unit === "month"
    ? calendarDays(year, month + count, undefined)
    : calendarDays(year + count, undefined, undefined);
}

const weekdays = "mon tues wednes thurs fri satur sun".split(" ");
const chineseWeekdays = "一二三四五六日天";
/** Not a weekday to come or of every week, nor the start of a word such as 天气 or 一起. */
const weekdayPattern = new RegExp(
  `\\b(?:last|on|this past) (?:(${weekdays.join("|")})day|(weekend))\\b|(?:(上|这|本)个?|(?<![下每]个?))(?:周|星期|礼拜)(?!天气|日程|一[起直共些])([${chineseWeekdays}])`,
);

function findRelative(query: string, today: number): { days: Days; phrase: string } | undefined {
  const [phrase, english = "", weekend, week, chinese] = weekdayPattern.exec(query.toLowerCase()) ?? [];
  if (!phrase) {
    const found = findRelativePhrase(query);
    return found && { days: relativeDays(today, found.unit, found.count), phrase: found.phrase };
  }
  const weekday = weekend
    ? 6
    : chinese
      ? Math.min(chineseWeekdays.indexOf(chinese), 6)
      : weekdays.indexOf(english);
  const inThisWeek = today - weekdayOf(today) + weekday;
  const last = (week ? week === "上" : inThisWeek >= today) ? inThisWeek - 7 : inThisWeek;
  return { days: [weekend ? last - 1 : last, last + 1], phrase };
}

function toPeriod(spans: readonly Days[], timeZone: string, phrase: string): Period {
  const times = spans.map(
    ([first, end]) => [startOfDay(first, timeZone), startOfDay(end, timeZone)] as const,
  );
  const length = (spans[0]?.[1] ?? 0) - (spans[0]?.[0] ?? 0);
  const before = dayMilliseconds * (phrase ? fadeOfRelative * length : fadeBefore);
  const after = dayMilliseconds * (phrase ? fadeOfRelative * length : fadeAfter);
  const closeness = (time: number): number => {
    let distance = fadesToNothing;
    for (const [start, end] of times)
      distance = Math.min(distance, Math.max((start - time) / before, (time + 1 - end) / after, 0));
    if (distance === 0) return 1;
    // What is just outside still ranks clearly below what is inside.
    return distance < fadesToNothing ? 0.9 * Math.exp(-distance) : 0;
  };
  return { closeness, isNarrow: length <= 31, phrase };
}

export function findPeriod(text: string, now: number, timeZone: string): Period | undefined {
  const query = text.normalize("NFKC");
  const today = dayAt(now, timeZone);
  const date = findDate(query, today);
  if (date) return toPeriod(date, timeZone, "");
  const relative = findRelative(query, today);
  return relative && toPeriod([relative.days], timeZone, relative.phrase);
}
