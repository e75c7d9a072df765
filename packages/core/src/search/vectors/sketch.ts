// A vector is stored with a signed byte for each dimension. Its sketch keeps only signs, after a fixed random
// rotation that spreads any vector evenly, so that an eighth of the bytes tells which vectors are worth reading.

/** The vector's direction, in whole numbers up to 127. */
export function quantize(vector: readonly number[]): Uint8Array {
  const peak = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  const bytes = new Uint8Array(vector.length);
  for (let index = 0; index < vector.length; index++)
    bytes[index] = Math.round(((vector[index] as number) / peak) * 127);
  return bytes;
}

/** Gives a function for the cosine of `query` with a quantized vector. */
export function cosineWith(query: readonly number[]): (stored: Uint8Array) => number {
  const values = Float64Array.from(query);
  const queryNorm = values.reduce((sum, value) => sum + value * value, 0);
  return (stored) => {
    let product = 0;
    let norm = 0;
    for (let index = 0; index < values.length; index++) {
      const value = ((stored[index] as number) << 24) >> 24;
      product += value * (values[index] as number);
      norm += value * value;
    }
    return product / (Math.sqrt(norm * queryNorm) || 1);
  };
}

const fewestBits = 64;
const mostBits = 1024;

/** Two rounds of fixed sign changes and a Walsh-Hadamard transform, at a length of one. */
function rotate(vector: readonly number[]): Float64Array {
  const size = Math.max(fewestBits, 2 ** Math.ceil(Math.log2(vector.length)));
  const values = new Float64Array(size);
  values.set(vector);
  const scale = 1 / (size * (Math.sqrt(values.reduce((sum, value) => sum + value * value, 0)) || 1));
  let seed = 1;
  for (const factor of [scale, 1]) {
    for (let index = 0; index < size; index++) {
      seed = (Math.imul(seed, 1664525) + 1013904223) | 0;
      values[index] = (values[index] as number) * (seed < 0 ? -factor : factor);
    }
    for (let span = 1; span < size; span *= 2) {
      for (let index = 0; index < size; index++) {
        if (index & span) continue;
        const a = values[index] as number;
        const b = values[index + span] as number;
        values[index] = a + b;
        values[index + span] = a - b;
      }
    }
  }
  return values.subarray(0, mostBits);
}

/** A sketch is the slot, the hash of the passage's group, what scales an estimate to a cosine, and the signs: 20 to 140 bytes. */
const headSize = 12;

export function encodeSketch(slot: number, group: number, vector: readonly number[]): Uint8Array {
  const values = rotate(vector);
  const sketch = new Uint8Array(headSize + values.length / 8);
  let sum = 0;
  for (let index = 0; index < values.length; index++) {
    const at = headSize + (index >> 3);
    if ((values[index] as number) > 0) sketch[at] = (sketch[at] as number) | (1 << (index & 7));
    sum += Math.abs(values[index] as number);
  }
  const view = new DataView(sketch.buffer);
  view.setUint32(0, slot, true);
  view.setInt32(4, group, true);
  view.setFloat32(8, sum && 1 / sum, true);
  return sketch;
}

/** A scan counts in whole parts of this size, so that its table fits the processor's fastest cache. */
const wholeUnit = 8192;

export type VisitSketch = (slot: number, group: number, estimate: number) => void;

/** Gives a function that visits each sketch in some bytes, with an estimate of its cosine with `query`. */
export function sketchScanner(query: readonly number[]): (sketches: DataView, visit: VisitSketch) => void {
  const values = rotate(query).map((value) => Math.round(value * wholeUnit));
  const bytes = values.length / 8;
  /** For each byte of a sketch and each value that it may have, its product with the query. */
  const table = new Int16Array(bytes * 256);
  for (let byte = 0; byte < bytes; byte++) {
    const first = byte * 256;
    table[first] = -values.subarray(byte * 8, byte * 8 + 8).reduce((sum, value) => sum + value, 0);
    for (let bits = 1; bits < 256; bits++) {
      const highest = 31 - Math.clz32(bits);
      table[first + bits] =
        (table[first + (bits ^ (1 << highest))] as number) + 2 * (values[byte * 8 + highest] as number);
    }
  }
  return (view, visit) => {
    for (let at = 0; at < view.byteLength; at += headSize + bytes) {
      let product = 0;
      for (let byte = 0; byte < bytes; byte += 4) {
        const four = view.getInt32(at + headSize + byte, true);
        const first = byte << 8;
        product +=
          (table[first + (four & 255)] as number) +
          (table[first + 256 + ((four >> 8) & 255)] as number) +
          (table[first + 512 + ((four >> 16) & 255)] as number) +
          (table[first + 768 + (four >>> 24)] as number);
      }
      visit(
        view.getUint32(at, true),
        view.getInt32(at + 4, true),
        (product / wholeUnit) * view.getFloat32(at + 8, true),
      );
    }
  };
}
