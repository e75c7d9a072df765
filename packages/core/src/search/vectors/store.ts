import { splitIntoBatches } from "../../common/batches.ts";
import { groupBy } from "../../common/group-by.ts";
import { pace } from "../../common/pace.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Row } from "../../storage/tables.ts";
import { viewBytes } from "../index/pages.ts";
import { newStamp, type ShelfState } from "../index/shelf.ts";
import { encodeSketch, quantize } from "./sketch.ts";

/** A vector, and a hash of the model that made it. Only one model's vectors compare. */
export interface Embedding {
  model: number;
  vector: number[];
}

export interface EmbeddedPassage extends Embedding {
  slot: number;
  group: number;
}

const sketchesPerPage = 256;
const pagesPerRead = 32;

export const sketchPage = (slot: number): number => Math.floor(slot / sketchesPerPage);

function keepSketches(
  { sketches, sketchSize }: Row<"searchSketches">,
  removed: ReadonlySet<number>,
): Uint8Array[] {
  const view = viewBytes(sketches);
  const kept: Uint8Array[] = [];
  for (let at = 0; at < sketches.length; at += sketchSize)
    if (!removed.has(view.getUint32(at, true))) kept.push(sketches.subarray(at, at + sketchSize));
  return kept;
}

function joinSketches(
  shelf: string,
  page: number,
  model: number,
  list: readonly Uint8Array[],
): Row<"searchSketches"> {
  const sketchSize = list[0]?.length ?? 0;
  const sketches = new Uint8Array(sketchSize * list.length);
  for (const [index, sketch] of list.entries()) sketches.set(sketch, index * sketchSize);
  return { shelf, page, model, sketchSize, sketches };
}

/** A page that has never had a sketch has null. */
export const parseStamps = (state: ShelfState): (number | null)[] =>
  JSON.parse(state.sketchStamps) as number[];

/**
 * Drops the vectors of `slots`, whichever model made them, and stores `added`, which are among those slots.
 * Gives the state to save.
 */
export async function replaceVectors(
  transaction: Transaction,
  state: ShelfState,
  slots: ReadonlySet<number>,
  added: readonly EmbeddedPassage[] = [],
): Promise<ShelfState> {
  const { shelf } = state;
  const addedByPage = groupBy(added, ({ slot }) => sketchPage(slot));
  const pages = [...new Set(Array.from(slots, sketchPage))];
  for (const slice of splitIntoBatches(pages, pagesPerRead)) {
    const keys = slice.map((page) => [shelf, page]);
    const [stored] = await transaction.read([{ table: "searchSketches", keys }]);
    const rows = slice.flatMap((page) => {
      const byModel = new Map(
        stored.filter((row) => row.page === page).map((row) => [row.model, keepSketches(row, slots)]),
      );
      for (const { slot, group, model, vector } of addedByPage.get(page) ?? [])
        byModel.set(model, [...(byModel.get(model) ?? []), encodeSketch(slot, group, vector)]);
      return [...byModel].flatMap(([model, list]) =>
        list.length > 0 ? joinSketches(shelf, page, model, list) : [],
      );
    });
    transaction.delete("searchSketches", keys);
    transaction.put("searchSketches", rows);
    await pace();
  }
  transaction.delete(
    "searchVectors",
    Array.from(slots, (slot) => [shelf, slot]),
  );
  transaction.put(
    "searchVectors",
    added.map(({ slot, model, vector }) => ({ shelf, slot, model, vector: quantize(vector) })),
  );
  const stamps = parseStamps(state);
  for (const page of pages) stamps[page] = newStamp();
  return { ...state, sketchStamps: JSON.stringify(stamps) };
}
