import { type Hunk, splitLines } from "../diff/index.ts";
import { alignWords, type LinePair, pairLines, readLead } from "./pair-lines.ts";

// A block's source and its serialisation differ in style: `_x_` and `*x*`, bullets, padding, reference links. A change
// shows as the difference between two serialisations, and is carried over to the matching place in the source.

/** Joins each pair that does not start an outermost item, or a block, to the one before. */
function joinItems(pairs: readonly Hunk[], before: string): Hunk[] {
  const items: Hunk[] = [];
  for (const pair of pairs) {
    const last = items.at(-1);
    if (last && (pair.oldStart === pair.oldEnd || /\s/.test(before.charAt(pair.oldStart))))
      Object.assign(last, { oldEnd: pair.oldEnd, newEnd: pair.newEnd });
    else items.push({ ...pair });
  }
  return items;
}

/** The text of `[label]` cannot change without its address, so a change there takes in the rest of the link. */
function withLinkTarget(change: Hunk, before: string): Hunk {
  const rest = /[^[\]]*\]\((?:[^\\)]|\\.)*\)/y;
  rest.lastIndex = change.oldEnd;
  const length = rest.exec(before)?.[0].length ?? 0;
  return { ...change, oldEnd: change.oldEnd + length, newEnd: change.newEnd + length };
}

interface Carrying {
  /** The parts of `before` that `after` replaces. */
  changes: Hunk[];
  /** Text goes after, and not before, what only the source has at its place, such as padding. */
  late?: boolean;
  /** The changes are whole lines. */
  lines?: boolean;
  /** New lines keep the serialiser's indentation and markers. */
  plainLeads?: boolean;
}

class Carrier {
  readonly #source: string;
  readonly #before: string;
  readonly #after: string;
  readonly #lines: LinePair[];

  constructor(source: string, before: string, after: string) {
    this.#source = source;
    this.#before = before;
    this.#after = after;
    this.#lines = pairLines(before, source);
  }

  carry({ changes, late = false, lines = false, plainLeads = false }: Carrying): string {
    let result = "";
    let copied = 0;
    for (const change of changes) {
      const isInsertion = change.oldStart === change.oldEnd;
      const start = this.#locate(change.oldStart, isInsertion ? late : !lines, lines);
      const end = isInsertion ? start : this.#locate(change.oldEnd, lines, lines);
      const replaced = this.#source.slice(start.from, end.to);
      // A list numbered 1, 1, 1 stays so.
      if (this.#isRenumbering(change) && replaced !== this.#before.slice(change.oldStart, change.oldEnd))
        continue;
      const text = plainLeads
        ? this.#after.slice(change.newStart, change.newEnd)
        : this.#withSourceLeads(change);
      result += this.#source.slice(copied, start.from) + start.head + text + end.tail;
      copied = Math.max(copied, end.to);
    }
    return result + this.#source.slice(copied);
  }

  #isRenumbering({ oldStart, oldEnd, newStart, newEnd }: Hunk): boolean {
    const lineStart = this.#before.lastIndexOf("\n", oldStart - 1) + 1;
    const isInLead = oldEnd < lineStart + readLead(this.#before, lineStart).length;
    return (
      isInLead &&
      /^\d+ \d+$/.test(`${this.#before.slice(oldStart, oldEnd)} ${this.#after.slice(newStart, newEnd)}`)
    );
  }

  /** The index of the last pair of lines that starts at or before `offset`. */
  #lineAt(offset: number): number {
    let [low, high] = [0, this.#lines.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((this.#lines[middle] as Hunk).oldStart <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /**
   * The place in the source of an offset in `before`. Within something that the source writes another way it has
   * none: all of that is then replaced, with `head` before the offset and `tail` after it.
   */
  #locate(
    offset: number,
    late: boolean,
    lines: boolean,
  ): { from: number; to: number; head: string; tail: string } {
    const line = this.#lines[this.#lineAt(offset)] as Hunk;
    let place = line.newStart + offset - line.oldStart;
    const atLineStart = lines && offset === line.oldStart;
    for (const { oldStart, oldEnd, newStart, newEnd } of atLineStart
      ? []
      : alignWords(this.#before, this.#source, line)) {
      if (oldStart < offset && offset < oldEnd) {
        return {
          from: newStart,
          to: newEnd,
          head: this.#before.slice(oldStart, offset),
          tail: this.#before.slice(offset, oldEnd),
        };
      }
      if (oldEnd < offset || (oldEnd === offset && (oldStart < oldEnd || late)))
        place = newEnd + offset - oldEnd;
    }
    return { from: place, to: place, head: "", tail: "" };
  }

  /** The new text of a change. Each new line starts as the nearest line at its depth does in the source. */
  #withSourceLeads({ oldStart, newStart, newEnd }: Hunk): string {
    const toShape = (lead: string): string => lead.replace(/\d+/, "0");
    const near = this.#lineAt(oldStart);
    const readNumber = (lead: string): string => /\d+/.exec(lead)?.[0] ?? "";
    const leads = new Map<string, { own: string; counts: boolean }>();
    for (let step = 0; step < 200; step++) {
      const line = this.#lines[step % 2 === 0 ? near + step / 2 : near - (step + 1) / 2];
      if (!line?.isOneLine || this.#before[line.oldStart] === "\n") continue;
      const [plain, own] = [readLead(this.#before, line.oldStart), readLead(this.#source, line.newStart)];
      // A list numbered 1, 1, 1 does not count, and a new item in it takes the same number.
      const counts = Number(readNumber(own)) === Number(readNumber(plain));
      if (!leads.has(toShape(plain))) leads.set(toShape(plain), { own, counts });
    }
    let at = newStart;
    return splitLines(this.#after.slice(newStart, newEnd)).reduce((text, line) => {
      const isEmptyItem = /^[ >]*\d+[.)]\n$/.test(line);
      const lead = isEmptyItem ? line.trimEnd() : readLead(this.#after, at);
      const startsLine = (at === 0 || this.#after[at - 1] === "\n") && line !== "\n" && line.startsWith(lead);
      // A change to the first word of a line leaves what the source has before it.
      const isNewLine = startsLine && (at > newStart || lead !== "" || line.endsWith("\n"));
      const model = isNewLine ? leads.get(toShape(lead) + (isEmptyItem ? " " : "")) : undefined;
      const own = model?.counts ? model.own.replace(/\d+/, readNumber(lead)) : model?.own;
      at += line.length;
      return (
        text + (own === undefined ? line : (isEmptyItem ? own.trimEnd() : own) + line.slice(lead.length))
      );
    }, "");
  }
}

/**
 * Markdown that means what `after` does, with as many of the bytes of `source` as can stay. `before` and `after`
 * are the serialised block before and after a change. `normalize` gives equal text for equal meaning.
 */
export function keepSource(
  source: string,
  before: string,
  after: string,
  normalize: (markdown: string) => string,
): string {
  if (before === after) return source;
  if (before === source) return after;
  const [ended, endedAfter] = [`${before}\n`, `${after}\n`];
  const carrier = new Carrier(`${source}\n`, ended, endedAfter);
  const pairs = pairLines(ended, endedAfter);
  const differs = ({ oldStart, oldEnd, newStart, newEnd }: Hunk): boolean =>
    ended.slice(oldStart, oldEnd) !== endedAfter.slice(newStart, newEnd);
  const lines = pairs.filter(differs);
  const words = lines.flatMap((pair) => alignWords(ended, endedAfter, pair));
  const attempts: Carrying[] = [
    { changes: words },
    { changes: words, late: true },
    { changes: words.map((change) => withLinkTarget(change, ended)) },
    { changes: lines, lines: true },
    { changes: joinItems(pairs, ended).filter(differs), lines: true, plainLeads: true },
  ];
  let meaning: string | undefined;
  for (const attempt of attempts) {
    const candidate = carrier.carry(attempt).replace(/\n+$/, "");
    const normalized = normalize(candidate);
    if (normalized === after) return candidate;
    meaning ??= normalize(after);
    if (normalized === meaning) return candidate;
  }
  return after;
}
