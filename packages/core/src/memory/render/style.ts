import { type ContextInput, defaultBudget } from "../../api/memory.ts";
import { calendarDay } from "../../common/calendar-day.ts";
import { writeScope } from "../../kernel/access.ts";
import type { Handle } from "../../kernel/handle.ts";
import { estimateTokens } from "../../tokens/estimate.ts";
import { type Wording, wordingFor } from "./wording.ts";

/** How a block is worded and measured. */
export interface Style {
  budget: number;
  wording: Wording;
  /** Memories of any other scope are marked as shared. */
  ownScope: string;
  /** The day of a time, in the user's zone. */
  day(time: number): string;
  /** What a text takes of the budget. */
  measure(text: string): number;
}

export function makeStyle(handle: Handle, settings: ContextInput): Style {
  const { budget = defaultBudget, locale, instruction, timeZone, maxLength } = settings;
  const { countTokens = estimateTokens } = handle.options;
  const wording = wordingFor(locale);
  const ownScope = writeScope(handle);
  const opening = [instruction ?? wording.instruction, ownScope && wording.sharing];
  return {
    budget,
    wording: { ...wording, instruction: opening.filter(Boolean).join(" ") },
    ownScope,
    day: (time) => calendarDay(time, timeZone),
    measure: maxLength
      ? (text) => Math.max(countTokens(text), (text.length * budget) / maxLength)
      : countTokens,
  };
}
