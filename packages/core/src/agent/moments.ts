// Times as a model writes and reads them: in the user's zone, with no offset.
import { AgentDocsError } from "../api/errors.ts";
import { zoneOffset } from "../common/calendar.ts";
import type { ToolContext } from "./definition.ts";

const hourMs = 3_600_000;

export function findTimeZone({ options }: ToolContext): string {
  return options.timeZone ?? new Intl.DateTimeFormat().resolvedOptions().timeZone;
}

/** `2027-01-02 10:20`. */
export function formatMoment(moment: string | number, timeZone: string): string {
  const time = new Date(moment).getTime();
  return new Date(time + zoneOffset(time, timeZone)).toISOString().slice(0, 16).replace("T", " ");
}

/** Reads an ISO date or time, `today`, `yesterday`, or a span back from now such as `3d`. A day has two `edge`s. */
export function parseMoment(text: string, field: string, edge: "start" | "end", timeZone: string): string {
  const given = text.trim();
  const [, amount, unit] = /^(\d{1,4}) ?([hd])$/i.exec(given) ?? [];
  if (unit) return new Date(Date.now() - Number(amount) * hourMs * (/d/i.test(unit) ? 24 : 1)).toISOString();
  const daysAgo = ["today", "yesterday"].indexOf(given.toLowerCase());
  const iso = daysAgo < 0 ? given : formatMoment(Date.now() - daysAgo * 24 * hourMs, timeZone).slice(0, 10);
  const [, day, clock = edge === "start" ? "00:00" : "23:59:59.999", offset] =
    /^(\d{4}-\d\d-\d\d)(?:[T ]([\d:.]+)(Z|[+-]\d\d:\d\d)?)?$/.exec(iso) ?? [];
  const local = `${day}T${clock}`;
  const asUtc = Date.parse(`${local}Z`);
  if (day === undefined || Number.isNaN(Date.parse(local + (offset ?? "Z"))))
    throw new AgentDocsError(
      "invalid_input",
      `\`${field}\` must be a date such as 2027-03-01, with or without a time.`,
    );
  // The zone's offset depends on the moment itself, so the first guess is checked once.
  const inZone = asUtc - zoneOffset(asUtc - zoneOffset(asUtc, timeZone), timeZone);
  return new Date(offset ? Date.parse(local + offset) : inZone).toISOString();
}
