import { OrderedMap } from "@js-sdsl/ordered-map";
import { compareByCodePoint } from "../common/code-point-order.ts";
import type { Key, StoredRow } from "./contract.ts";

/** A key, or a bound: null sorts after every value, and a prefix before all that start with it. */
type Bound = readonly (string | number | null)[];

function compareBounds(a: Bound, b: Bound): number {
  for (let index = 0; index < a.length && index < b.length; index++) {
    const left = a[index];
    const right = b[index];
    if (left === right) continue;
    if (left === null || right === null) return left === null ? 1 : -1;
    return typeof left === "string" ? compareByCodePoint(left, String(right)) : Number(left) - Number(right);
  }
  return a.length - b.length;
}

const countsRows = true;

/** Rows in the order of some of their columns. It leaves out a row with a null in one of them. */
export class OrderedRows {
  readonly #columns: readonly string[];
  readonly #rows = new OrderedMap<Bound, StoredRow>([], compareBounds, countsRows);

  constructor(columns: readonly string[]) {
    this.#columns = columns;
  }

  #pickKey(row: StoredRow): Bound {
    return this.#columns.map((column) => row[column] ?? null) as Bound;
  }

  /** The stored row with the same key as `row`. */
  findSameKey(row: StoredRow): StoredRow | undefined {
    return this.#rows.getElementByKey(this.#pickKey(row));
  }

  add(row: StoredRow): void {
    const key = this.#pickKey(row);
    if (!key.includes(null)) this.#rows.setElement(key, row);
  }

  remove(row: StoredRow): void {
    this.#rows.eraseElementByKey(this.#pickKey(row));
  }

  /** How many rows `between` gives, without visiting them. */
  count(low: Key, high: Key): number {
    const rowsBefore = (bound: Bound): number => {
      const cursor = this.#rows.lowerBound(bound);
      return cursor.isAccessible() ? cursor.index : this.#rows.size();
    };
    return Math.max(rowsBefore([...high, null]) - rowsBefore(low), 0);
  }

  /** The rows from those that start with `low` to those that start with `high`. */
  *between(low: Key, high: Key, reverse = false): Generator<StoredRow> {
    const top = [...high, null];
    const cursor = reverse ? this.#rows.reverseLowerBound(top) : this.#rows.lowerBound(low);
    while (cursor.isAccessible()) {
      const key = cursor.pointer[0];
      if (reverse ? compareBounds(key, low) < 0 : compareBounds(key, top) > 0) return;
      yield cursor.pointer[1];
      if (!reverse) cursor.next();
      else if (cursor.equals(this.#rows.begin())) return;
      else cursor.pre();
    }
  }
}
