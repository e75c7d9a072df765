import { rewriteRecords, viewOf } from "../index/records.ts";

export const vectorsPerPage = 32;

// A record is the slot, the scale that makes the vector a unit one, and a signed byte for each dimension.
// Zeros pad the dimensions to a multiple of four, since a scan takes four at a time.
const headSize = 8;
const paddedLength = (dimensions: number): number => Math.ceil(dimensions / 4) * 4;

/** The vector's direction in whole numbers up to `largest`, and what to multiply them by for a length of one. */
function quantize(vector: readonly number[], largest: number): { values: Int32Array; scale: number } {
  const peak = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  const values = new Int32Array(paddedLength(vector.length));
  values.set(vector.map((value) => Math.round((value / peak) * largest)));
  return { values, scale: 1 / (Math.sqrt(values.reduce((sum, value) => sum + value * value, 0)) || 1) };
}

export function encodeVector(slot: number, vector: readonly number[]): Uint8Array {
  const { values, scale } = quantize(vector, 127);
  const record = new Uint8Array(headSize + values.length);
  const view = viewOf(record);
  view.setUint32(0, slot, true);
  view.setFloat32(4, scale, true);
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
  return rewriteRecords(packed, headSize + paddedLength(dimensions), (slot) => !removed.has(slot), added);
}

function dotProduct(query: Int32Array, view: DataView, offset: number): number {
  let sum = 0;
  for (let index = 0; index < query.length; index += 4) {
    const four = view.getInt32(offset + index, true);
    sum =
      (sum +
        Math.imul(query[index] as number, (four << 24) >> 24) +
        Math.imul(query[index + 1] as number, (four << 16) >> 24) +
        Math.imul(query[index + 2] as number, (four << 8) >> 24) +
        Math.imul(query[index + 3] as number, four >> 24)) |
      0;
  }
  return sum;
}

/** Gives a function that writes each vector's cosine with `query` into `cosines`, by slot, for a page. */
export function comparerTo(query: readonly number[], cosines: Float64Array): (packed: Uint8Array) => void {
  // Fine enough, and a sum over 16,000 dimensions still fits 32 bits.
  const { values, scale } = quantize(query, 1023);
  return (packed) => {
    const view = viewOf(packed);
    for (let offset = 0; offset < packed.length; offset += headSize + values.length) {
      const product = dotProduct(values, view, offset + headSize);
      cosines[view.getUint32(offset, true)] = product * scale * view.getFloat32(offset + 4, true);
    }
  };
}
