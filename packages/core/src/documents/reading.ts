import type { Heading, NodePage, ReadInput } from "../api/documents.ts";
import type { DocumentNode, NodeRef } from "../api/edits.ts";
import { AgentDocsError } from "../api/errors.ts";
import type { BlockReader } from "../edit/index.ts";
import { describeBlock, findNode, locateRef, requireBlockIndex } from "../edit/index.ts";
import type { Block } from "../markdown/block.ts";
import { headingOf } from "../markdown/text.ts";
import type { Needs } from "./body/stored-body.ts";
import { idsIn } from "./write.ts";

const mostNamedHeadings = 10;
const defaultAround = 4000;

/** The index of the heading that the block is, or stands under; -1 above the first. */
function findHeadingAbove(reader: BlockReader, index: number): number {
  let top = index;
  while (top >= 0 && !headingOf(reader.at(top))) top--;
  return top;
}

function foldHeading(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/^[#\s]+/, "")
    .replace(/\s+/g, " ")
    .trim();
}

/** The id of the one heading with this text, or else the one that holds it. `A > B` is the B under an A. */
function findHeadingId(reader: BlockReader, query: string): number {
  const above: Heading[] = [];
  const headings = listHeadings(reader.all()).map((heading) => {
    while ((above.at(-1)?.level ?? 0) >= heading.level) above.pop();
    above.push(heading);
    return { id: heading.id, path: above.map(({ text }) => text), text: foldHeading(heading.text) };
  });
  const wanted = foldHeading(query);
  const found = [
    headings.filter(({ text }) => text === wanted),
    headings.filter(({ path }) => ` > ${foldHeading(path.join(" > "))}`.endsWith(` > ${wanted}`)),
    headings.filter(({ text }) => text.includes(wanted)),
  ].find((matches) => matches.length > 0);
  if (found?.length === 1 && found[0]) return found[0].id;
  if (found) {
    const named = found.slice(0, mostNamedHeadings);
    const choices = named.map(({ id, path }) => `${id} (${path.join(" > ")})`).join(", ");
    throw new AgentDocsError(
      "ambiguous_match",
      `Several headings match ${JSON.stringify(query)}. Choose one by its id: ${choices}.`,
      { refs: named.map(({ id }) => String(id)) },
    );
  }
  // Chinese has no spaces, so each of its characters counts as a word.
  const words = wanted.match(/\p{Script=Han}|[^\p{Script=Han}\p{P}\p{S}\s]+/gu) ?? [];
  const nearest = headings
    .map((heading) => ({ ...heading, shared: words.filter((word) => heading.text.includes(word)).length }))
    .sort((a, b) => b.shared - a.shared)
    .slice(0, mostNamedHeadings)
    .map(({ id, path }) => `${id} (${path.at(-1)})`);
  const advice = nearest.length > 0 ? `The nearest are: ${nearest.join(", ")}.` : "The document has none.";
  throw new AgentDocsError("not_found", `No heading matches ${JSON.stringify(query)}. ${advice}`);
}

/** The first block of a page that has the one at `index` near its middle, and starts no higher than `top`. */
function startAbove(reader: BlockReader, index: number, top: number, maxLength: number): number {
  let room = (maxLength - reader.at(index).source.length) / 2;
  let start = index;
  for (; start > top; start--) {
    room -= reader.at(start - 1).source.length;
    if (room < 0) break;
  }
  return start;
}

/** What to load before `readPage`. */
export function chooseNeeds({ section, heading, from, around, maxLength }: ReadInput): Needs {
  const isWhole = heading !== undefined || [maxLength, section, around].every((value) => value === undefined);
  return isWhole ? "all" : idsIn([section, from, around]);
}

/** The blocks that a read asks for, and the id of the one that follows them. */
export function readPage(reader: BlockReader, input: ReadInput): Pick<NodePage, "nodes" | "gaps" | "next"> {
  const { from, around, maxLength = around === undefined ? Number.POSITIVE_INFINITY : defaultAround } = input;
  const section = input.heading === undefined ? input.section : findHeadingId(reader, input.heading);
  const top = section === undefined ? -1 : findHeadingAbove(reader, requireBlockIndex(reader, section));
  // What stands above the first heading is a section too, and any heading ends it.
  const level = section === undefined ? 0 : top < 0 ? 6 : (headingOf(reader.at(top))?.level ?? 0);
  let start = Math.max(top, 0);
  if (from !== undefined) start = requireBlockIndex(reader, from);
  else if (around !== undefined)
    start = startAbove(reader, requireBlockIndex(reader, around), start, maxLength);
  const blocks: Block[] = [];
  let length = 0;
  let next: number | null = null;
  for (let index = start; index < reader.length; index++) {
    const block = reader.at(index);
    if (level > 0 && index !== top && (headingOf(block)?.level ?? Number.POSITIVE_INFINITY) <= level) break;
    length += block.source.length;
    if (length > maxLength && blocks.length > 0) {
      next = block.id;
      break;
    }
    blocks.push(block);
  }
  return { nodes: blocks.map((block) => describeBlock(block)), gaps: blocks.map((block) => block.gap), next };
}

/** A node is described once, however many of the refs name it. */
export function findNodes(reader: BlockReader, refs: readonly NodeRef[]): (DocumentNode | null)[] {
  const described = new Map<number | undefined, DocumentNode | null>();
  return refs.map((ref) => {
    const id = locateRef(reader, ref)?.id;
    if (!described.has(id)) described.set(id, findNode(reader, ref));
    return described.get(id) ?? null;
  });
}

export function listHeadings(blocks: readonly Block[]): Heading[] {
  const headings: Heading[] = [];
  /** The headings whose sections the block is in. */
  const open: Heading[] = [];
  for (const block of blocks) {
    const found = headingOf(block);
    if (found) {
      while ((open.at(-1)?.level ?? 0) >= found.level) open.pop();
      const heading = { id: block.id, level: found.level, text: found.text, length: 0 };
      open.push(heading);
      headings.push(heading);
    }
    for (const heading of open) heading.length += block.source.length + block.gap.length;
  }
  return headings;
}
