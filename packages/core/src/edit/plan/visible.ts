import type { ReplaceText } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import { alignText, sharedEnds } from "../../diff/index.ts";
import type { Block } from "../../markdown/block.ts";
import type { LinkDefinitions } from "../../markdown/dialect.ts";
import { type InlineMap, mapInline } from "../../markdown/inline-map.ts";
import { checkTextLimit } from "../../markdown/limits.ts";
import { linkDefinitions } from "../../markdown/links.ts";
import { mapPausing, type Pausable } from "../../markdown/pausable.ts";
import { countLines, lineBreak, withEndings } from "../../markdown/whitespace.ts";
import type { NodeLocation } from "../nodes/locate.ts";
import { endingAt } from "../reader.ts";
import type { BlockReader, EditLimits } from "../types.ts";
import { fitToCell, fitToLines, type LeafFinder, type PlacedLeaf } from "./fit-text.ts";
import { FoldedText, findLookAlikes, lettersPattern, toTextChanges } from "./look-alikes.ts";
import { type SourceReplacement, spliceChanges, type TextChange } from "./planned-change.ts";
import { rewriteInline } from "./rewrite-inline.ts";

/** Of a paragraph, only this much is parsed on each side of a likely match. */
const margin = 2000;
/** How many characters one batch may parse as inline Markdown, which is far slower than searching source. */
const parseBudget = 300_000;

const paragraphBreak = /(?:\r?\n[ \t]*){2}/;

/** A part of a block's source that is parsed as inline Markdown. */
interface InlineSpan {
  leaf: PlacedLeaf;
  start: number;
  end: number;
}

/** Only the words that differ change, so that the rest keep their marks and are not read as Markdown. */
function diffVisible(find: string, content: string): TextChange[] {
  const hunks = alignText(find, content);
  const [first, last] = [hunks[0], hunks.at(-1)];
  const addsSyntax = hunks.some(({ newStart, newEnd }) =>
    /[\\*_`~[\]<&$]/.test(content.slice(newStart, newEnd)),
  );
  // New syntax comes in pairs, which must not be parted by the old.
  const joined =
    first && last && addsSyntax ? [{ ...first, oldEnd: last.oldEnd, newEnd: last.newEnd }] : hunks;
  return toTextChanges(joined, content);
}

function cannotReplace({ id }: Block): AgentDocsError {
  return new AgentDocsError(
    "invalid_input",
    `The text is in node ${id}, but formatting runs through it that this replacement cannot keep. Quote its Markdown source instead, or update the node.`,
    { nodeId: id },
  );
}

/** The paragraph, heading or cell around an offset; of a long one, the whole words within the margin. */
function findInlineSpan(source: string, leaf: PlacedLeaf, from: number, to: number): InlineSpan {
  const isEdge = (at: number, far: boolean): boolean =>
    (leaf.kind === "row" && source[at] === "|" && source[at - 1] !== "\\") ||
    (far && /[ ，。]/.test(source.charAt(at)));
  let [start, end] = [from, from];
  while (start > Math.max(leaf.start, from - 2 * margin) && !isEdge(start - 1, from - start > margin))
    start--;
  while (end < Math.min(leaf.end, to + 2 * margin) && !isEdge(end, end - to > margin)) end++;
  return { leaf, start, end };
}

/** Finds text as a reader sees it, across marks and wrapped lines, and replaces it in as little of the source as it can. */
export class VisibleFinder {
  readonly #reader: BlockReader;
  readonly #leaves: LeafFinder;
  readonly #limits: EditLimits;
  #definitions: LinkDefinitions | undefined;
  #parsed = 0;
  #written = 0;

  constructor(reader: BlockReader, leaves: LeafFinder, limits: EditLimits) {
    this.#reader = reader;
    this.#leaves = leaves;
    this.#limits = limits;
  }

  *find(edit: ReplaceText, scope: NodeLocation | undefined): Pausable<SourceReplacement[]> {
    const find = edit.find.split(lineBreak).join(" ");
    // Line breaks that both texts have are those of wrapped lines, which stay as the source has them.
    const wraps = countLines(edit.content) <= countLines(edit.find) && !paragraphBreak.test(edit.content);
    const changes = diffVisible(find, wraps ? edit.content.split(lineBreak).join(" ") : edit.content);
    const pattern = lettersPattern(find);
    const found = yield* mapPausing(scope ? [scope.index] : [...this.#reader.all().keys()], (index) => {
      const block = this.#reader.at(index);
      if (block.source.search(pattern) < 0) return [];
      const spans = this.#findInlineSpans(block, scope?.innerNode, pattern, find.length);
      return spans.flatMap((span) => this.#replace(index, span, { ...edit, find }, changes));
    });
    return found.flat();
  }

  #findInlineSpans(
    block: Block,
    within: { start: number; end: number } | undefined,
    pattern: RegExp,
    length: number,
  ): InlineSpan[] {
    const spans: InlineSpan[] = [];
    const text = block.source.slice(0, within?.end);
    pattern.lastIndex = within?.start ?? 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const leaf = this.#leaves.at(block, match.index);
      // The letters may have run on into the next cell or item, past the start of a real match.
      pattern.lastIndex = match.index + 1;
      if (leaf?.kind !== "text" && leaf?.kind !== "row") continue;
      const span = findInlineSpan(text, leaf, match.index, match.index + 2 * length);
      const last = spans.at(-1);
      const isJoined = last !== undefined && last.leaf.start === leaf.start && span.start < last.end;
      this.#spend(span.end - (isJoined ? last.end : span.start));
      if (isJoined) last.end = span.end;
      else spans.push(span);
      const isCutShort = span.end < leaf.end && text[span.end] !== "|";
      pattern.lastIndex = Math.max(
        pattern.lastIndex,
        isCutShort ? span.end - 2 * length - margin / 2 : span.end,
      );
    }
    return spans;
  }

  #spend(characters: number): void {
    this.#parsed += characters;
    if (this.#parsed <= parseBudget) return;
    throw new AgentDocsError(
      "ambiguous_match",
      "The text is not in the Markdown source as it is quoted, and formatted text like it is in too many places to look through. Quote its source, with the formatting, or name one node with `ref`.",
      { refs: [], count: 0 },
    );
  }

  #map(source: string): InlineMap | undefined {
    if (source.includes("[")) this.#definitions ??= linkDefinitions(this.#reader.all());
    return mapInline(source, this.#definitions ?? {});
  }

  #replace(
    index: number,
    { leaf, start, end }: InlineSpan,
    edit: ReplaceText,
    wanted: readonly TextChange[],
  ): SourceReplacement[] {
    const block = this.#reader.at(index);
    const source = block.source.slice(start, end);
    const map = this.#map(source);
    const matches = map ? [...findLookAlikes(new FoldedText(map.text), edit, wanted)] : [];
    if (!map || matches.length === 0) return [];
    if (matches.length > 1 && !edit.all)
      return [{ index, last: index, start, end, text: source, count: matches.length }];
    if (wanted.some(({ text }) => paragraphBreak.test(text))) throw cannotReplace(block);
    for (const { text } of wanted) this.#written += matches.length * text.length;
    checkTextLimit("documentBytes", this.#limits.maxBytes, this.#written);
    const eol = endingAt(this.#reader, index) ?? "\n";
    const fit = (text: string): string =>
      leaf.kind === "row" ? fitToCell(text) : fitToLines(withEndings(text, eol), leaf, false, this.#limits);
    const changes = matches
      .flatMap((match) => match.changes)
      .map((change) => ({ ...change, text: fit(change.text) }));
    const written = rewriteInline(map, changes);

    // It must now read as it did but for the changes, whose own Markdown is read, unless they lie in code.
    const predict = (read: (text: string) => string): string =>
      spliceChanges(
        map.text,
        changes.map((change) => ({ ...change, text: read(change.text) })),
      );
    const squeeze = (text: string | undefined): string | undefined => text?.replace(/\s/g, "");
    const shown = squeeze(this.#map(written)?.text);
    if (
      shown !== squeeze(predict((text) => this.#map(text)?.text ?? text)) &&
      shown !== squeeze(predict((text) => text))
    )
      throw cannotReplace(block);
    const { head, tail } = sharedEnds(source, written);
    return [
      {
        index,
        last: index,
        start: start + head,
        end: end - tail,
        text: written.slice(head, written.length - tail),
        count: matches.length,
      },
    ];
  }
}
