import * as z from "zod/v4";
import { timeZone as zoneName } from "../../api/search.ts";
import { parseInput } from "../../api/values.ts";
import { readTool } from "../definition.ts";
import { fields, optional } from "../schema.ts";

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
  // Some providers refuse a schema with no properties.
  input: fields({ timeZone: optional(z.string()).describe("Another than the user's, such as Asia/Tokyo") }),
  async read(input, { options }): Promise<CurrentTime> {
    const { locale } = options;
    const timeZone = parseInput(zoneName.optional(), input.timeZone, "timeZone") ?? options.timeZone;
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
