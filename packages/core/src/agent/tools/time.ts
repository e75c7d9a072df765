import * as z from "zod/v4";
import { readTool } from "../definition.ts";

export interface CurrentTime {
  date: string;
  time: string;
  weekday: string;
  /** Milliseconds since 1970. */
  timestamp: number;
  timeZone: string;
}

export const getCurrentTime = readTool("time", {
  description: "Get the user's current date, time and weekday.",
  input: z.object({}),
  async read(_input, { options: { locale, timeZone } }): Promise<CurrentTime> {
    const now = new Date();
    // With the month in words, no locale's date can be misread as another's.
    const dates = new Intl.DateTimeFormat(locale, { dateStyle: "long", timeZone });
    return {
      date: dates.format(now),
      time: now.toLocaleTimeString(locale, { timeZone }),
      weekday: now.toLocaleDateString(locale, { weekday: "long", timeZone }),
      timestamp: now.getTime(),
      timeZone: dates.resolvedOptions().timeZone,
    };
  },
});
