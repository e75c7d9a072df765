import { type InlineMap, type Wrapper, writeInline } from "../../markdown/inline-map.ts";
import { lastAtOrBefore } from "../nodes/inner-nodes.ts";
import type { TextChange } from "./planned-change.ts";

/** The source with changes to its visible text. New text takes the marks that all it replaces had, or all around it. */
export function rewriteInline(map: InlineMap, changes: readonly TextChange[]): string {
  const sources: string[] = [];
  let done = 0;
  const made = changes.map((change) => {
    for (; done < change.start; done++) sources.push(map.sources[done] as string);
    const newStart = sources.length;
    for (const character of change.text) sources.push(character);
    done = change.end;
    return { ...change, newStart, newEnd: sources.length };
  });
  for (; done < map.sources.length; done++) sources.push(map.sources[done] as string);

  const wrappers = map.wrappers.flatMap((wrapper): Wrapper[] => {
    const covers = ({ start, end }: TextChange): boolean =>
      wrapper.start <= start && start < end && end <= wrapper.end;
    const [above, within] = [
      made[lastAtOrBefore(made, wrapper.start)],
      made[lastAtOrBefore(made, wrapper.end - 1)],
    ];
    let { start, end } = wrapper;
    if (above) start = covers(above) ? above.newStart : above.newEnd + Math.max(start - above.end, 0);
    if (within) end = end > within.end || covers(within) ? within.newEnd + end - within.end : within.newStart;
    const isSpace = (at: number): boolean => wrapper.hugs && start < end && /^\\?\s/.test(sources[at] ?? "");
    while (isSpace(start)) start++;
    while (isSpace(end - 1)) end--;
    // One that was empty, as a link with no text is, stays.
    if (wrapper.start === wrapper.end) return [{ ...wrapper, start, end: start }];
    const isReworded = within !== undefined && within.end > wrapper.start;
    const closing = wrapper.label !== undefined && isReworded ? `][${wrapper.label}]` : wrapper.closing;
    return start < end ? [{ ...wrapper, start, end, closing }] : [];
  });
  // Two alike that a deletion has brought together become one, since their signs would run into each other.
  const seams = new Set(made.flatMap(({ text, newStart }) => (text === "" ? newStart : [])));
  const joined: Wrapper[] = [];
  for (const wrapper of wrappers) {
    const last = joined.at(-1);
    const isAlike = last?.opening === wrapper.opening && last.closing === wrapper.closing;
    if (isAlike && last.end === wrapper.start && seams.has(last.end)) last.end = wrapper.end;
    else joined.push(wrapper);
  }
  return writeInline({ sources, wrappers: joined });
}
