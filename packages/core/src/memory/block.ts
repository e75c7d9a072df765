import type { Snapshot } from "../kernel/transaction.ts";
import {
  inOrder,
  isExpired,
  type Line,
  type MemoryRow,
  standingCategories,
  tagged,
  withHeadings,
} from "./lines.ts";
import { type Listing, listRows, liveMemories, notesOf, rowsOf } from "./notes.ts";
import { Packing, type Style } from "./packing.ts";

/** What a block holds, besides its lines. */
export interface Frame {
  omitted: number;
  /** The budget had no room for the instruction. */
  bare: boolean;
}

export interface MemoryBlock extends Frame {
  lines: Line[];
  /** The lines' share of the block's tokens. */
  lineTokens: number;
}

/** Which memories matter most when they do not all fit. */
export interface Priorities {
  /** The ids that match the user's message, best first. */
  relevant: readonly string[];
  /** Recent writes, which should show whether they match or not. */
  fresh?: Listing & { limit?: number };
}

/** A run of candidates, read a page at a time. */
type Source = (offset: number, limit: number) => Promise<MemoryRow[]>;

/** An id, a word and a line break. */
export const shortestLine = 5;
const usualLine = 45;
const longestPage = 500;
/** Room under this share of the budget is not worth another read. */
const slack = 0.01;
/** How many memories may fail to fit before the rest of their source is passed over. */
const patience = 3;

function framed({ wording }: Style, lines: readonly string[], { omitted, bare }: Frame): string {
  return tagged("memory", [
    bare ? "" : wording.instruction,
    ...lines,
    omitted > 0 ? wording.omitted(omitted) : "",
  ]);
}

/** The tokens around the lines. */
export function frameTokens(style: Style, frame: Frame): number {
  return style.countTokens(framed(style, [], frame));
}

export function renderBlock(style: Style, lines: readonly Line[], frame: Frame): string {
  return frame.bare && frameTokens(style, frame) > style.budget
    ? ""
    : framed(style, withHeadings(lines), frame);
}

function listed(snapshot: Snapshot, listing: Listing & { limit?: number }): Source {
  const { limit: most = Number.POSITIVE_INFINITY } = listing;
  return async (offset, limit) =>
    offset < most ? listRows(snapshot, listing, offset, Math.min(limit, most - offset)) : [];
}

/** For each listing its source, or none if it is empty, as most are. One read tells. */
async function stockedSources(snapshot: Snapshot, listings: readonly Listing[]): Promise<Source[][]> {
  const heads = await snapshot.read(
    listings.map((listing) => ({ ...listing, table: "documents", columns: ["id"], limit: 1 }) as const),
  );
  return listings.map((listing, index) => (heads[index]?.length ? [listed(snapshot, listing)] : []));
}

export function named(snapshot: Snapshot, ids: readonly string[]): Source {
  return async (offset, limit) =>
    (await rowsOf(snapshot, ids.slice(offset, offset + limit))).filter((row) => !row.deleted);
}

/** Adds from `source` until `limit` tokens are used. It reads little more than it adds. */
export async function fill(
  snapshot: Snapshot,
  packing: Packing,
  source: Source,
  limit: number = packing.room,
): Promise<void> {
  const leastRoom = Math.max(shortestLine, Math.min(packing.room * slack, usualLine));
  for (let offset = 0, misses = 0; limit - packing.used >= leastRoom; ) {
    const lineCost = packing.used / packing.lines.size || usualLine;
    const size = Math.min(Math.ceil((limit - packing.used) / lineCost + offset / 16) + 1, longestPage);
    const page = await source(offset, size);
    const rows = page.filter((row) => !packing.lines.has(row.id) && !isExpired(row, snapshot.now));
    for (const note of await notesOf(snapshot, rows)) {
      if (!packing.add(note, limit) && ++misses === patience) return;
    }
    if (page.length < size) return;
    offset += size;
  }
}

function blockOf(packing: Packing, total: number, bare: boolean): MemoryBlock {
  const lines = inOrder([...packing.lines.values()]);
  return { lines, omitted: total - lines.length, bare, lineTokens: packing.used };
}

/** The block of all `total` memories, if they fit whole. */
export async function wholeBlock(
  snapshot: Snapshot,
  style: Style,
  total: number,
): Promise<MemoryBlock | undefined> {
  if (total * shortestLine > style.budget) return undefined;
  const packing = new Packing(style, style.budget - frameTokens(style, { omitted: 0, bare: false }));
  const size = Math.min(Math.ceil((2 * style.budget) / usualLine), longestPage);
  for (let offset = 0; packing.lines.size < total; offset += size) {
    const page = await listRows(snapshot, liveMemories, offset, size);
    const notes = await notesOf(
      snapshot,
      page.filter((row) => !isExpired(row, snapshot.now)),
    );
    if (page.length === 0 || !notes.every((note) => packing.addWhole(note))) return undefined;
  }
  return packing.room < 0 ? undefined : blockOf(packing, total, false);
}

/**
 * Pinned memories first. Then fresh ones and the standing categories, each held to half of what is left, so that
 * relevance always has room. What relevance leaves goes to the rest of those, and last to the newest.
 */
export async function partialBlock(
  snapshot: Snapshot,
  style: Style,
  total: number,
  { relevant, fresh }: Priorities,
  bare = false,
): Promise<MemoryBlock> {
  const packing = new Packing(style, style.budget - frameTokens(style, { omitted: total, bare }));
  const take = (source: Source, limit?: number): Promise<void> => fill(snapshot, packing, source, limit);
  const halfway = (): number => (packing.used + packing.room) / 2;
  const [pinned = [], ...categories] = await stockedSources(snapshot, [
    { index: "pinned", prefix: [1, 0] },
    ...standingCategories.map((category) => ({ index: "category", prefix: [category, 0] })),
  ]);
  const standing = categories.flat();

  for (const source of pinned) await take(source);
  if (fresh) await take(listed(snapshot, fresh), halfway());
  if (relevant.length > 0) {
    const limit = halfway();
    for (const source of standing) await take(source, limit);
    await take(named(snapshot, relevant));
  }
  for (const source of [...standing, listed(snapshot, liveMemories)]) await take(source);

  if (packing.lines.size === 0 && !bare)
    return partialBlock(snapshot, style, total, { relevant, fresh }, true);
  return blockOf(packing, total, bare);
}
