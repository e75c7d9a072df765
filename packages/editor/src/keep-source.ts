import { counterparts, differences, offsetsOf, type Range, wordsOf } from "./align.ts";

// A block's source and its serialisation differ in style: `_x_` and `*x*`, bullets, padding, reference links. A change
// shows as the difference between two serialisations, and is carried over to the matching place in the source.

const linesOf = (text: string): string[] => text.split(/(?<=\n)/);
/** What puts a line in its quote and list: indentation, `>` and a marker. */
const leadOf = (text: string, at: number): string => {
  const lead = /[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?/y;
  lead.lastIndex = at;
  return lead.exec(text)?.[0] ?? "";
};

/** The lines that have letters or digits, by those alone. Blank lines and rules are too alike to tell a place by. */
function wordedLines(lines: readonly string[]): { line: number; words: string }[] {
  return lines
    .map((text, line) => ({
      line,
      words: text.slice(leadOf(text, 0).length).replace(/[^\p{L}\p{N}]+/gu, ""),
    }))
    .filter(({ words }) => words !== "");
}

interface LinePair extends Range {
  isOneLine: boolean;
}

/** Both texts, cut into lines or groups of lines that stand for each other. */
function pairLines(a: string, b: string): LinePair[] {
  const [linesA, linesB] = [linesOf(a), linesOf(b)];
  const atA = offsetsOf(linesA.map((line) => line.length));
  const atB = offsetsOf(linesB.map((line) => line.length));
  const pairs: LinePair[] = [];
  let [lineA, lineB] = [0, 0];
  const pair = (countA: number, countB: number): void => {
    const isOneLine = countA === 1 && countB === 1;
    pairs.push({
      fromA: atA(lineA),
      toA: atA(lineA + countA),
      fromB: atB(lineB),
      toB: atB(lineB + countB),
      isOneLine,
    });
    lineA += countA;
    lineB += countB;
  };
  const pairUpTo = (endA: number, endB: number): void => {
    if (endA - lineA !== endB - lineB) pair(endA - lineA, endB - lineB);
    while (lineA < endA) pair(1, 1);
  };
  const [wordedA, wordedB] = [wordedLines(linesA), wordedLines(linesB)];
  counterparts(
    wordedA,
    wordedB,
    (x, y) => x.words === y.words,
    () => false,
  ).forEach((indexA, indexB) => {
    const [matchA, matchB] = [wordedA[indexA ?? -1], wordedB[indexB]];
    if (!matchA || !matchB) return;
    pairUpTo(matchA.line, matchB.line);
    pair(1, 1);
  });
  pairUpTo(linesA.length, linesB.length);
  return pairs;
}

function wordDifferences(a: string, b: string, { fromA, toA, fromB, toB }: Range): Range[] {
  const [wordsA, wordsB] = [wordsOf(a.slice(fromA, toA)), wordsOf(b.slice(fromB, toB))];
  const atA = offsetsOf(
    wordsA.map((word) => word.length),
    fromA,
  );
  const atB = offsetsOf(
    wordsB.map((word) => word.length),
    fromB,
  );
  return differences(wordsA, wordsB).map((range) => ({
    fromA: atA(range.fromA),
    toA: atA(range.toA),
    fromB: atB(range.fromB),
    toB: atB(range.toB),
  }));
}

/** Joins each pair that does not start an outermost item, or a block, to the one before. */
function byItem(pairs: readonly Range[], before: string): Range[] {
  const items: Range[] = [];
  for (const pair of pairs) {
    const last = items.at(-1);
    if (last && (pair.fromA === pair.toA || /\s/.test(before.charAt(pair.fromA))))
      Object.assign(last, { toA: pair.toA, toB: pair.toB });
    else items.push({ ...pair });
  }
  return items;
}

/** The text of `[label]` cannot change without its address, so a change there takes in the rest of the link. */
function withLinkTarget(change: Range, before: string): Range {
  const rest = /[^[\]]*\]\((?:[^\\)]|\\.)*\)/y;
  rest.lastIndex = change.toA;
  const length = rest.exec(before)?.[0].length ?? 0;
  return { ...change, toA: change.toA + length, toB: change.toB + length };
}

interface Carrying {
  /** The parts of `before` that `after` replaces. */
  changes: Range[];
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
      const isInsertion = change.fromA === change.toA;
      const start = this.#locate(change.fromA, isInsertion ? late : !lines, lines);
      const end = isInsertion ? start : this.#locate(change.toA, lines, lines);
      const replaced = this.#source.slice(start.from, end.to);
      // A list numbered 1, 1, 1 stays so.
      if (this.#isRenumbering(change) && replaced !== this.#before.slice(change.fromA, change.toA)) continue;
      const text = plainLeads ? this.#after.slice(change.fromB, change.toB) : this.#withSourceLeads(change);
      result += this.#source.slice(copied, start.from) + start.head + text + end.tail;
      copied = Math.max(copied, end.to);
    }
    return result + this.#source.slice(copied);
  }

  #isRenumbering({ fromA, toA, fromB, toB }: Range): boolean {
    const lineStart = this.#before.lastIndexOf("\n", fromA - 1) + 1;
    const isInLead = toA < lineStart + leadOf(this.#before, lineStart).length;
    return isInLead && /^\d+ \d+$/.test(`${this.#before.slice(fromA, toA)} ${this.#after.slice(fromB, toB)}`);
  }

  /** The index of the last pair of lines that starts at or before `offset`. */
  #lineAt(offset: number): number {
    let [low, high] = [0, this.#lines.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((this.#lines[middle] as Range).fromA <= offset) low = middle;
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
    const line = this.#lines[this.#lineAt(offset)] as Range;
    let place = line.fromB + offset - line.fromA;
    const atLineStart = lines && offset === line.fromA;
    for (const { fromA, toA, fromB, toB } of atLineStart
      ? []
      : wordDifferences(this.#before, this.#source, line)) {
      if (fromA < offset && offset < toA) {
        return {
          from: fromB,
          to: toB,
          head: this.#before.slice(fromA, offset),
          tail: this.#before.slice(offset, toA),
        };
      }
      if (toA < offset || (toA === offset && (fromA < toA || late))) place = toB + offset - toA;
    }
    return { from: place, to: place, head: "", tail: "" };
  }

  /** The new text of a change. Each new line starts as the nearest line at its depth does in the source. */
  #withSourceLeads({ fromA, fromB, toB }: Range): string {
    const shapeOf = (lead: string): string => lead.replace(/\d+/, "0");
    const near = this.#lineAt(fromA);
    const leads = new Map<string, string>();
    for (let step = 0; step < 200; step++) {
      const line = this.#lines[step % 2 === 0 ? near + step / 2 : near - (step + 1) / 2];
      if (!line?.isOneLine || this.#before[line.fromA] === "\n") continue;
      const shape = shapeOf(leadOf(this.#before, line.fromA));
      if (!leads.has(shape)) leads.set(shape, leadOf(this.#source, line.fromB));
    }
    let at = fromB;
    return linesOf(this.#after.slice(fromB, toB)).reduce((text, line) => {
      const lead = leadOf(this.#after, at);
      const startsLine = (at === 0 || this.#after[at - 1] === "\n") && line !== "\n" && line.startsWith(lead);
      // A change to the first word of a line leaves what the source has before it.
      const isNewLine = startsLine && (at > fromB || lead !== "" || line.endsWith("\n"));
      const own = isNewLine
        ? leads.get(shapeOf(lead))?.replace(/\d+/, /\d+/.exec(lead)?.[0] ?? "")
        : undefined;
      at += line.length;
      return text + (own === undefined ? line : own + line.slice(lead.length));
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
  const differs = ({ fromA, toA, fromB, toB }: Range): boolean =>
    ended.slice(fromA, toA) !== endedAfter.slice(fromB, toB);
  const lines = pairs.filter(differs);
  const words = lines.flatMap((pair) => wordDifferences(ended, endedAfter, pair));
  const attempts: Carrying[] = [
    { changes: words },
    { changes: words, late: true },
    { changes: words.map((change) => withLinkTarget(change, ended)) },
    { changes: lines, lines: true },
    { changes: byItem(pairs, ended).filter(differs), lines: true, plainLeads: true },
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
