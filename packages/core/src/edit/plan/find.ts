import type { ReplaceText } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import { checkLimit, defaultLimits } from "../../api/limits.ts";
import { alignPieces, type Extent, splitWords } from "../../diff/index.ts";
import { type Block, joinBlocks } from "../../markdown/block.ts";
import { checkTextLimit } from "../../markdown/limits.ts";
import type { Pausable } from "../../markdown/pausable.ts";
import {
  isBreak,
  lineBreak,
  lineStart,
  linesPattern,
  literalPattern,
  nextLineStart,
  withEndings,
} from "../../markdown/whitespace.ts";
import { findInnerNodeAround, isRow, lastAtOrBefore } from "../nodes/inner-nodes.ts";
import { type NodeLocation, requireNode, textAt } from "../nodes/locate.ts";
import { endingAt } from "../reader.ts";
import type { BlockReader, EditLimits } from "../types.ts";
import { fitText, LeafFinder } from "./fit-text.ts";
import { FoldedText, findLookAlikes, lettersPattern, mayMatchLoosely, toTextChanges } from "./look-alikes.ts";
import { ambiguous, noMatch } from "./match-errors.ts";
import {
  findEach,
  locateReplacement,
  type SourceReplacement,
  searchFor,
  spliceChanges,
  type TextChange,
} from "./planned-change.ts";
import { VisibleFinder } from "./visible.ts";
import { checkWork } from "./work-limits.ts";

function searchForLines(text: string, find: string): (from: number) => Extent | undefined {
  const pattern = new RegExp(linesPattern(find, literalPattern), "g");
  return (from) => {
    pattern.lastIndex = from;
    const match = pattern.exec(text);
    return match ? { start: match.index, end: pattern.lastIndex } : undefined;
  };
}

/** Each stretch of `text` that reads `find`, whatever line endings either has, as a change to `content`. */
export function* findExactly(text: string, edit: ReplaceText): Generator<TextChange> {
  const search = lineBreak.test(edit.find) ? searchForLines(text, edit.find) : searchFor(text, edit.find);
  for (const { start, end } of findEach(search, edit)) yield { start, end, text: edit.content };
}

/** Each stretch that differs from `find` only in look-alikes. It keeps its own bytes where `content` keeps the words. */
function* findLoosely({ text, folded }: Haystack, edit: ReplaceText): Generator<TextChange> {
  if (!folded) return;
  const [find = "", content = ""] = [edit.find, edit.content].map((each) => withEndings(each, "\n"));
  const words = toTextChanges(alignPieces(find, content, splitWords), content);
  for (const { start, end, changes } of findLookAlikes(folded, { ...edit, find }, words))
    yield { start, end, text: spliceChanges(text, changes, start, end) };
}

/** The item whose whole lines a change removes, so that it is deleted as an item. */
function findRemovedNode(block: Block, { start, end }: TextChange): Extent | undefined {
  const { source } = block;
  const first = start + Math.max(source.slice(start, end).search(/[^\s>]/), 0);
  const node = findInnerNodeAround(block, first, first);
  const isWhole =
    node?.next &&
    !isRow(node) &&
    lineStart(source, node.start) === start &&
    nextLineStart(source, node.end) === end;
  return isWhole ? { start: node.start, end: node.end } : undefined;
}

function checkMatchCount(count: number, { maxNodes }: EditLimits): void {
  if (maxNodes === undefined || count <= maxNodes) return;
  const advice =
    "A batch may replace only as many matches as a document may have nodes. Quote more of the text, or write the whole new body.";
  checkLimit({ ...defaultLimits, nodes: maxNodes }, "nodes", count, advice);
}

const sampledMatches = 1000;
/** So few searches are not counted, since measuring a document reads all its blocks. */
const uncountedSearches = 10;

/** Source to search in, and the blocks in it from the one at `index` on, each with the offset at which it starts. */
interface Haystack {
  text: string;
  index: number;
  blocks: { start: number }[];
  /** Made by the first search for look-alikes that may match, and kept for the others. */
  folded?: FoldedText;
}

/**
 * Finds the text of `replaceText` edits in one version of a document: exactly in the source, or else with look-alikes,
 * or else in the visible text.
 */
export class Finder {
  readonly #reader: BlockReader;
  readonly #limits: EditLimits;
  readonly #leaves = new LeafFinder();
  readonly #visible: VisibleFinder;
  /** By the id of the node that is searched. Undefined stands for the whole document. */
  readonly #haystacks = new Map<number | undefined, Haystack>();
  readonly #replacedNodes = new Set<number>();
  #searches = 0;
  #searched = 0;
  #matches = 0;
  #written = 0;

  constructor(reader: BlockReader, limits: EditLimits) {
    this.#reader = reader;
    this.#limits = limits;
    this.#visible = new VisibleFinder(reader, this.#leaves, limits);
  }

  /** Throws `no_match`, or `ambiguous_match` for several matches without `all`. */
  *find(edit: ReplaceText): Pausable<SourceReplacement[]> {
    const reader = this.#reader;
    if (edit.find === "")
      throw new AgentDocsError("invalid_input", "The text to find is empty. Quote the text to replace.");
    const scope = edit.ref === undefined ? undefined : requireNode(reader, edit.ref);
    if (++this.#searches > uncountedSearches) this.#searched += this.#haystack(scope).text.length;
    checkWork("searchedCharacters", this.#searched);
    const isInOneBlock = !scope && !lineBreak.test(edit.find);
    const haystacks = isInOneBlock
      ? reader
          .indexesContaining(edit.find)
          .map((index) => ({ text: reader.at(index).source, index, blocks: [{ start: 0 }] }))
      : [this.#haystack(scope)];
    let { found, count } = this.#search(haystacks, edit, ({ text }) => findExactly(text, edit));
    const triesLoosely = count === 0 && mayMatchLoosely(edit.find, edit.content);
    if (triesLoosely) {
      const haystack = this.#haystack(scope);
      yield;
      if (!haystack.folded && haystack.text.search(lettersPattern(edit.find)) >= 0)
        haystack.folded = yield* FoldedText.pausing(haystack.text);
      ({ found, count } = this.#search([haystack], edit, findLoosely));
    }
    if (triesLoosely && count === 0) {
      found = yield* this.#visible.find(edit, scope);
      for (const replacement of found) count += replacement.count;
    }
    if (count === 0) throw yield* noMatch(reader, edit.find, scope);
    if (count > 1 && !edit.all) throw ambiguous(reader, edit.find, found, count);
    return found;
  }

  #haystack(scope: NodeLocation | undefined): Haystack {
    const haystack = this.#haystacks.get(scope?.id) ?? this.#readHaystack(scope);
    this.#haystacks.set(scope?.id, haystack);
    return haystack;
  }

  #readHaystack(scope: NodeLocation | undefined): Haystack {
    if (scope)
      return { text: textAt(scope), index: scope.index, blocks: [{ start: -(scope.innerNode?.start ?? 0) }] };
    let end = 0;
    const all = this.#reader.all();
    const blocks = all.map(({ source, gap }) => {
      const start = end;
      end += source.length + gap.length;
      return { start };
    });
    return { text: joinBlocks(all), index: 0, blocks };
  }

  /** Without `all`, the first few matches are enough to say where the others are. */
  #search(
    haystacks: readonly Haystack[],
    edit: ReplaceText,
    search: typeof findLoosely,
  ): { found: SourceReplacement[]; count: number } {
    const found: SourceReplacement[] = [];
    let count = 0;
    for (const haystack of haystacks) {
      for (const match of search(haystack, edit)) {
        if (++count > 1 && !edit.all) {
          if (count <= sampledMatches) found.push(this.#place(haystack, { ...match, text: "" }));
          continue;
        }
        const replacement = this.#place(haystack, match);
        this.#written += replacement.text.length;
        checkTextLimit("documentBytes", this.#limits.maxBytes, this.#written);
        checkMatchCount(++this.#matches, this.#limits);
        checkWork(
          "replacedNodes",
          this.#replacedNodes.add(locateReplacement(this.#reader, replacement).id).size,
        );
        found.push(replacement);
      }
    }
    return { found, count };
  }

  #place({ text: whole, index: first, blocks }: Haystack, match: TextChange): SourceReplacement {
    const reader = this.#reader;
    const indexAt = (offset: number): number => first + lastAtOrBefore(blocks, offset);
    let { start, end, text } = match;
    if (lineBreak.test(text)) text = withEndings(text, endingAt(reader, indexAt(start)) ?? "\n");
    // Line breaks at an end of both texts only say where to look. Without them, the match lies in a smaller node.
    for (; start < end && isBreak(text[0]) && text[0] === whole[start]; start++) text = text.slice(1);
    for (; start < end && isBreak(text.at(-1)) && text.at(-1) === whole[end - 1]; end--)
      text = text.slice(0, -1);
    const index = indexAt(start);
    // A match that takes away the line break above a block brings that block into the change.
    const endsLine = /^[\r\n]?$/.test(text === "" ? whole.charAt(start - 1) : text.slice(-1));
    const last = Math.max(index, indexAt(endsLine ? end - 1 : end));
    const offset = blocks[index - first]?.start ?? 0;
    const block = reader.at(index);
    const change = { start: start - offset, end: end - offset, text };
    if (text === "" && isBreak(whole[end - 1])) Object.assign(change, findRemovedNode(block, change));
    else change.text = fitText(block, change, this.#leaves, this.#limits);
    return { index, last, start: change.start, end: change.end, text: change.text, count: 1 };
  }
}
