const formats = new Map<string, Intl.DateTimeFormat>();

/** The date at `time`, as 2024-04-02, in a time zone or else in UTC. */
export function calendarDay(time: number, timeZone?: string): string {
  if (timeZone === undefined) return new Date(time).toISOString().slice(0, -"T00:00:00.000Z".length);
  const name = timeZone.toLowerCase();
  const format =
    formats.get(name) ??
    new Intl.DateTimeFormat("en-US", { timeZone, year: "numeric", month: "2-digit", day: "2-digit" });
  formats.set(name, format);
  const [month, day, year] = format.format(time).split("/");
  return `${year}-${month}-${day}`;
}

/** Adds the weekday to a date, as 2024-04-02 Tue. Models work it out badly. */
export function withWeekday(day: string): string {
  return `${day} ${new Date(day).toUTCString().slice(0, 3)}`;
}

/** The first moment after a date, in a time zone or else in UTC. */
export function endOfDay(day: string, timeZone?: string): number {
  const quarterHour = 900_000;
  // Every zone's offset is a multiple of that, and none is ahead of UTC by more than 14 hours.
  let time = Date.parse(day) + 40 * quarterHour;
  for (let steps = 0; steps < 104 && calendarDay(time, timeZone) <= day; steps++) time += quarterHour;
  return time;
}
