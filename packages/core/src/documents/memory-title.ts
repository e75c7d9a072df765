// A memory's title often restates its text. When a person corrects one of the two, the other must not keep the old fact.
import { titleFromContent } from "./excerpt.ts";
import { foldText } from "./memory-digests.ts";

const word = /\p{Script=Han}|[^\P{L}\p{Script=Han}]+|\p{N}+/gu;

function splitWords(text: string): Set<string> {
  return new Set(text.toLowerCase().match(word));
}

/** The title once the text has changed. One that names something which the change took out follows the new text. */
export function titleAfterEdit(title: string, before: string, after: string): string {
  if (title === titleFromContent(before)) return titleFromContent(after);
  const [old, kept] = [splitWords(before), splitWords(after)];
  const isOutdated = [...splitWords(title)].some((part) => old.has(part) && !kept.has(part));
  return isOutdated ? titleFromContent(after) : title;
}

/** Most of `before` stands in `after`, and a part is swapped: "Prefers tea" to "Prefers coffee", but not to "Drinks". */
function isCorrection(before: string, after: string): boolean {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return head + tail < shorter && 2 * (head + tail) >= before.length;
}

/** A memory's new text once only its title has changed, if the text spells out a title that was corrected. */
export function textAfterRename(
  { title, text }: { title: string; text: string | null },
  renamed = title,
): string | undefined {
  const [old = "", corrected = ""] = [title, renamed].map((words) => words.trim().replace(/[.。]$/, ""));
  if (text === null || !isCorrection(foldText(old), foldText(corrected))) return undefined;
  const spelt = new RegExp(`(?<![a-z\\d])${old.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?![a-z\\d])`, "i");
  return spelt.test(text) ? text.replace(spelt, () => corrected) : undefined;
}
