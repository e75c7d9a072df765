// A page of a list that runs newest first, with its total, at a cost that follows the page.
import type { Range } from "../storage/contract.ts";
import type { Handle } from "./handle.ts";
import { type Paging, slicePage } from "./paging.ts";
import { countWithTally, type Tally } from "./tally.ts";
import type { Snapshot } from "./transaction.ts";

/** Some of a list's rows. No row is in two parts. */
export interface ListPart<Row> {
  /** Each runs oldest first. */
  ranges: Range[];
  /** Set if only some of the ranges' rows belong to the list. */
  filter?: {
    /** All that belong, in any order, found without reading the ranges through. */
    readAll(): Promise<Row[]>;
    /** Whether a row of the ranges belongs. With this and a tally, a long list needs no `readAll`. */
    keeps?(row: Row): boolean;
  };
  tally?: Tally;
}

/** At least the rows that a page needs, in any order. */
interface Found<Row> {
  rows: Row[];
  total: number;
}

/** `newestFirst` must be the ranges' own order backwards, ties included. Otherwise pages would repeat and miss rows. */
export async function readListPage<Row>(
  handle: Handle,
  snapshot: Snapshot,
  list: { parts: ListPart<Row>[]; newestFirst(a: Row, b: Row): number },
  paging: Paging,
): Promise<Found<Row>> {
  const { parts, newestFirst } = list;
  // Only where there is nothing to merge or filter can the storage skip the earlier pages.
  const skipped = parts.flatMap(({ ranges }) => ranges).length === 1 && !parts[0]?.filter ? paging.offset : 0;
  const needed = paging.offset - skipped + paging.limit;

  const readNewest = async (ranges: Range[], limit: number): Promise<Row[]> => {
    const heads = await snapshot.read(
      ranges.map((range) => ({ ...range, reverse: true, offset: skipped, limit })),
    );
    return (heads.flat() as Row[]).sort(newestFirst).slice(0, limit);
  };
  const count = (tally: Tally | undefined, recount: () => Promise<number>): Promise<number> =>
    tally ? countWithTally(handle, snapshot, tally, recount) : recount();

  async function readPlain({ ranges, tally }: ListPart<Row>): Promise<Found<Row>> {
    /** Set once the newest rows have come, if they are all that there are. */
    let known: number | undefined;
    const [rows, total] = await Promise.all([
      readNewest(ranges, needed).then((newest) => {
        if (skipped === 0 && newest.length < needed) known = newest.length;
        return newest;
      }),
      count(tally, async () => {
        if (known !== undefined) return known;
        const counts = await snapshot.read(ranges.map((range) => ({ ...range, count: true as const })));
        return counts.reduce((sum, [row]) => sum + row.count, 0);
      }),
    ]);
    return { rows, total };
  }

  async function readPart(part: ListPart<Row>): Promise<Found<Row>> {
    const { ranges, filter, tally } = part;
    if (!filter) return readPlain(part);
    let all: Row[] | undefined;
    const total = await count(tally, async () => {
      all = await filter.readAll();
      return all.length;
    });
    // The page is likely among the newest rows. Looking further than the list is long would cost more than all of it.
    for (let limit = 2 * needed; !all && filter.keeps && limit < total; limit *= 4) {
      const rows = (await readNewest(ranges, limit)).filter(filter.keeps);
      if (rows.length >= needed) return { rows, total };
    }
    return { rows: all ?? (await filter.readAll()), total };
  }

  const found = await Promise.all(parts.filter(({ ranges }) => ranges.length > 0).map(readPart));
  const rows = found.flatMap((part) => part.rows).sort(newestFirst);
  return {
    rows: slicePage(rows, { ...paging, offset: paging.offset - skipped }),
    total: found.reduce((sum, part) => sum + part.total, 0),
  };
}
