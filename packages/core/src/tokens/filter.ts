/** A Bloom filter of byte strings. The stored vocabulary depends on every number here. */
export const filterBytes = 48 * 1024;
export const longestToken = 16;
export const emptyHash = 0x811c9dc5 | 0;
const probes = 8;

export function extendHash(hash: number, byte: number): number {
  return Math.imul(hash ^ byte, 0x01000193);
}

function bitOf(hash: number, probe: number): number {
  let mixed = Math.imul(hash + Math.imul(probe, 0x9e3779b9), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35);
  // The top 29 bits, scaled to the filter's 3 * 2 ** 17.
  return ((mixed >>> 3) * 3) >>> 12;
}

export function addToFilter(filter: Uint8Array, hash: number): void {
  for (let probe = 0; probe < probes; probe++) {
    const bit = bitOf(hash, probe);
    filter[bit >> 3] = (filter[bit >> 3] ?? 0) | (1 << (bit & 7));
  }
}

export function inFilter(filter: Uint8Array, hash: number): boolean {
  for (let probe = 0; probe < probes; probe++) {
    const bit = bitOf(hash, probe);
    if (!((filter[bit >> 3] ?? 0) & (1 << (bit & 7)))) return false;
  }
  return true;
}
