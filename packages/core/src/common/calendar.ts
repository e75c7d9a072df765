// A day is a number: the days from 1 January 1970 to a date, whatever the time zone.

export const dayMilliseconds = 86_400_000;

export function toDay(year: number, month: number, date: number): number {
  return Date.UTC(year, month, date) / dayMilliseconds;
}

/** Read its parts with the `getUTC…` methods. */
export function toDate(day: number): Date {
  return new Date(day * dayMilliseconds);
}

const formats = new Map<string, Intl.DateTimeFormat>();
const mostFormats = 100;

/** Milliseconds ahead of UTC. */
export function zoneOffset(time: number, timeZone: string): number {
  if (timeZone === "UTC") return 0;
  if (formats.size >= mostFormats) formats.clear();
  const format =
    formats.get(timeZone) ?? new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  formats.set(timeZone, format);
  const [, sign = "", hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(time)) ?? [];
  return (sign === "-" ? -60_000 : 60_000) * (Number(hours) * 60 + Number(minutes));
}

export function dayAt(time: number, timeZone: string): number {
  return Math.floor((time + zoneOffset(time, timeZone)) / dayMilliseconds);
}

/** When the day begins there. */
export function startOfDay(day: number, timeZone: string): number {
  const midnight = day * dayMilliseconds;
  return midnight - zoneOffset(midnight - zoneOffset(midnight, timeZone), timeZone);
}
