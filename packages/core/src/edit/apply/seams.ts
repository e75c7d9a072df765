import type { Seam } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { Block } from "../../markdown/block.ts";
import { missingCloser } from "../../markdown/split.ts";
import { hasBlankLine, lineEnd, lineStart, withEndings } from "../../markdown/whitespace.ts";
import { concatenate } from "../nodes/concatenate.ts";
import { delimiterAt, findInnerNodeAt, isList, isSameKind, listOutermost } from "../nodes/inner-nodes.ts";
import { type ApplyContext, type ChangeResult, noteSeam, splitDraft } from "./draft.ts";
import { isLoose, startsWithMarker } from "./items.ts";
import { abridgeSource } from "./long-blocks.ts";

/** A block that stands on its own, in a row of blocks whose seams are still to be checked. */
export interface LaidBlock {
  block: Block;
  gap: string;
  /** The gap was asked for, so only mending may change it. */
  fixed: boolean;
  /** The block was inserted or moved here. */
  inserted: boolean;
  /** The nearest change at or above the block. The seams before the first change are known to hold. */
  cause: ChangeResult | undefined;
  /** The lists that follow and have joined this one. */
  joined?: LaidBlock[];
}

/** How many blocks above it a block may change, within lines that no blank one parts. */
export const reach = 2;

const separator = "<!-- -->";
const endsAtBlankLine = new Set([
  "paragraph",
  "heading",
  "horizontalRule",
  "table",
  "blockquote",
  "linkDefinition",
]);

/** The seams that need no parsing. Nearly all are such. */
function isPlainlyApart({ block, gap }: LaidBlock, below: Block): boolean {
  if (block.type === "frontMatter") return true;
  if (!hasBlankLine(gap)) return false;
  // A list takes in what is indented, and what starts with a marker, even if that is a table when it stands alone.
  return (
    endsAtBlankLine.has(block.type) ||
    (isList(block) && !/^[ \t]/.test(below.source) && !startsWithMarker(below.source))
  );
}

const lastJoined = (entry: LaidBlock): LaidBlock => entry.joined?.at(-1) ?? entry;

function unmendable(block: Block): AgentDocsError {
  return new AgentDocsError(
    "invalid_input",
    `This edit would change the meaning of node ${block.id}, next to it. Update both nodes together.`,
    { nodeId: block.id },
  );
}

/** Builds a row of blocks, one at a time, so that their joined text splits into just those blocks again. */
class Mender {
  readonly entries: LaidBlock[] = [];
  readonly #eol: string;
  readonly #context: ApplyContext;

  constructor(eol: string, context: ApplyContext) {
    this.#eol = eol;
    this.#context = context;
  }

  add(entry: LaidBlock): void {
    const group = this.entries.at(-1);
    if (group && entry.cause && this.#mend(group, entry, entry.cause) === "joined") {
      group.joined ??= [];
      group.joined.push(entry);
    } else this.entries.push(entry);
  }

  #mend(group: LaidBlock, entry: LaidBlock, cause: ChangeResult): "joined" | "apart" {
    const above = lastJoined(group);
    const blank = this.#eol + this.#eol;
    if (!/[\r\n]$/.test(above.gap))
      above.gap = hasBlankLine(above.gap) ? above.gap.replace(/[ \t]+$/, "") : blank;
    if (isPlainlyApart(above, entry.block)) return "apart";
    const [upper, lower] = [above.block.source, entry.block.source];
    const note = (kind: Seam["kind"], added: string): void =>
      noteSeam(cause, {
        kind,
        above: upper.slice(lineStart(upper, upper.length)),
        below: lower.slice(0, lineEnd(lower, 0)),
        added,
      });

    if (this.#join(group, entry)) {
      note("joined", "");
      return "joined";
    }
    if (this.#holds(entry.block)) return "apart";
    const closer = withEndings(missingCloser(upper, this.#context), this.#eol);
    if (closer !== "") {
      above.block = { ...above.block, source: upper + this.#eol + closer };
      note("closed", closer);
    }
    if (!hasBlankLine(above.gap)) above.gap = blank;
    if (this.#holds(entry.block)) return "apart";

    const comment: Block = { id: this.#context.nextId++, type: "htmlBlock", source: separator, gap: blank };
    if (!this.#holds(comment)) throw unmendable(entry.block);
    this.entries.push({ block: comment, gap: blank, fixed: true, inserted: true, cause });
    note("separated", separator);
    return "apart";
  }

  /** Whether the last blocks, with this one after them, still split as they are. */
  #holds(below: Block): boolean {
    const blocks = [{ type: below.type, source: abridgeSource(below) }];
    let text = blocks[0]?.source ?? "";

    for (let index = this.entries.length - 1; index >= 0 && blocks.length <= reach; index--) {
      const group = this.entries[index] as LaidBlock;
      const { block, gap } = lastJoined(group);
      if (block.type === "frontMatter" || (blocks.length > 1 && hasBlankLine(gap))) break;
      const source = abridgeSource(block);
      blocks.unshift({ type: block.type, source });
      text = source + gap + text;
      if (group.joined) break;
    }
    const split = splitDraft(text, this.#context).blocks;
    return blocks.every((block, index) => {
      const read = split[index];
      return read !== undefined && isSameKind(read, block) && read.source.length === block.source.length;
    });
  }

  /** Whether Markdown makes one list of the two, with every item at its old depth. New items take the list's spacing. */
  #join(group: LaidBlock, entry: LaidBlock): boolean {
    const above = lastJoined(group);
    const [upper, lower] = [above.block, entry.block];
    const delimiter = ({ source, inner }: Block): string => delimiterAt(source, inner?.[0]?.start ?? 0);
    if (!isList(upper) || !isList(lower) || delimiter(upper) !== delimiter(lower)) return false;
    let { gap } = above;
    if (!above.fixed && (above.inserted || entry.inserted)) {
      const model = group.inserted && !entry.inserted ? lower : group.block;
      const first = findInnerNodeAt(model, 0);
      gap = this.#eol.repeat(first && isLoose(model.source, first) ? 2 : 1);
    }
    const sources = [upper, lower].map(abridgeSource);
    const [apartAbove = 0, apartBelow = 0, together] = [...sources, sources.join(gap)].map((source) => {
      const [list, ...others] = splitDraft(source, this.#context).blocks;
      return list && others.length === 0 ? listOutermost(list).length : 0;
    });
    if (together !== apartAbove + apartBelow) return false;
    above.gap = gap;
    return true;
  }
}

/** One block for lists that have joined. It has the id of the first that was already there, and every item keeps its own. */
function joinedList(entries: readonly LaidBlock[]): Block {
  const kept = entries.find(({ inserted }) => !inserted) ?? (entries[0] as LaidBlock);
  for (const { block, cause } of entries) {
    if (!cause || block === kept.block) continue;
    cause.ids = cause.ids.flatMap((id) =>
      id === block.id ? listOutermost(block).map((item) => item.id) : id,
    );
  }
  return { ...concatenate(entries.map(({ block, gap }) => ({ ...block, gap }))), id: kept.block.id };
}

/** The entries as blocks whose joined text splits into just those blocks. An untouched block is returned as it came. */
export function mendSeams(entries: readonly LaidBlock[], eol: string, context: ApplyContext): Block[] {
  const mender = new Mender(eol, context);
  for (const entry of entries) mender.add(entry);
  return mender.entries.map((entry) => {
    const { block, gap, joined } = entry;
    if (joined) return joinedList([entry, ...joined]);
    return gap === block.gap ? block : { ...block, gap };
  });
}
