// Dates as a model reads and writes them, such as 2024-04-02.
import { dayAt, dayMilliseconds, startOfDay, toDate } from "./calendar.ts";

export function calendarDay(time: number, timeZone = "UTC"): string {
  return toDate(dayAt(time, timeZone)).toISOString().slice(0, -"T00:00:00.000Z".length);
}

/** Adds the weekday, as in 2024-04-02 Tue. Models work it out badly. */
export function withWeekday(day: string): string {
  return `${day} ${new Date(day).toUTCString().slice(0, 3)}`;
}

/** The first moment after a date. */
export function endOfDay(day: string, timeZone = "UTC"): number {
  return startOfDay(Date.parse(day) / dayMilliseconds + 1, timeZone);
}
