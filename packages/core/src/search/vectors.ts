import { rewriteRecords, viewOf } from "./records.ts";
import type { Scored } from "./scores.ts";

export const vectorsPerPage = 32;

// A record is the slot, the scale that makes the vector a unit one, and a signed byte for each dimension.
const headSize = 8;

export function encodeVector(slot: number, vector: readonly number[]): Uint8Array {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  const values = Int8Array.from(vector, (value) => Math.round((value / largest) * 127));
  const record = new Uint8Array(headSize + vector.length);
  const view = viewOf(record);
  view.setUint32(0, slot, true);
  view.setFloat32(4, 1 / (Math.sqrt(values.reduce((sum, value) => sum + value * value, 0)) || 1), true);
  record.set(values, headSize);
  return record;
}

/** One page of vectors, without the `removed` slots and with the `added` records. */
export function rewriteVectors(
  packed: Uint8Array | undefined,
  dimensions: number,
  removed: ReadonlySet<number>,
  added: readonly Uint8Array[],
): Uint8Array {
  return rewriteRecords(packed, headSize + dimensions, (slot) => !removed.has(slot), added);
}

/** How far each vector of a page points the way of `query`: the cosine, times the query's length. */
export function similarities(packed: Uint8Array, query: Float32Array): Scored[] {
  const view = viewOf(packed);
  const values = new Int8Array(packed.buffer, packed.byteOffset, packed.byteLength);
  const scored: Scored[] = [];
  for (let offset = 0; offset < packed.length; offset += headSize + query.length) {
    let product = 0;
    for (let index = 0, at = offset + headSize; index < query.length; index++, at++) {
      product += (query[index] as number) * (values[at] as number);
    }
    scored.push({ slot: view.getUint32(offset, true), score: product * view.getFloat32(offset + 4, true) });
  }
  return scored;
}
