import { withWeekday } from "../../common/calendar-day.ts";
import { inert } from "./inert.ts";
import { type Excerpt, type Headed, type Line, writeExcerpt } from "./lines.ts";
import type { Style } from "./style.ts";

/** What a block holds, besides its lines. */
export interface Frame {
  omitted: number;
  /** The budget had no room for the instruction, or for the date. */
  bare: boolean;
}

/** What is added to the prompt at one place. */
export interface Contents {
  lines: readonly Line[];
  excerpts: readonly Excerpt[];
  /** Today's date, if the model is to be told it. */
  today?: string;
}

function tagged(tag: string, lines: readonly (string | false | undefined)[]): string {
  return [`<${tag}>`, ...lines.filter(Boolean), `</${tag}>`].join("\n");
}

/** Sorted lines, each run under its heading. */
function withHeadings(lines: readonly Headed[]): string[] {
  return lines.flatMap(({ heading, text }, index) =>
    heading === lines[index - 1]?.heading ? text : [heading, text],
  );
}

function dateLine({ wording }: Style, today: string | undefined): string | undefined {
  return today && `${wording.today}: ${withWeekday(today)}`;
}

/** Empty if the budget is too small for even the tags. */
export function renderBlock(
  style: Style,
  { omitted, bare }: Frame,
  { lines, excerpts, today }: Contents,
): string {
  const { wording } = style;
  const text = tagged("memory", [
    !bare && wording.instruction,
    !bare && dateLine(style, today),
    ...withHeadings(lines),
    omitted > 0 && wording.omitted(omitted),
    excerpts.length > 0 && wording.recall,
    ...withHeadings(excerpts.map((excerpt) => writeExcerpt(style, excerpt))),
  ]);
  return bare && lines.length === 0 && style.measure(text) > style.budget ? "" : text;
}

/** What joins one of the user's messages. `explained` is the attachments before it, whose notes it need not repeat. */
export function renderAttachment(
  style: Style,
  { lines, excerpts, today }: Contents,
  outcomes: readonly string[],
  explained: string,
): string {
  const { update, recall } = style.wording;
  const section = (tag: string, note: string, items: readonly string[]): string[] =>
    items.length === 0 ? [] : [tagged(tag, [!explained.includes(`<${tag}>`) && note, ...items])];
  return [
    ...section("memory-update", update, [dateLine(style, today) ?? [], withHeadings(lines)].flat()),
    ...section(
      "memory-recall",
      recall,
      withHeadings(excerpts.map((excerpt) => writeExcerpt(style, excerpt))),
    ),
    ...section("proposal-outcomes", style.wording.outcomes, outcomes.map(inert)),
  ].join("\n");
}
