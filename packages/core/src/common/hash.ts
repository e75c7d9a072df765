/** A fast 53-bit hash. Refs and stored digests depend on its exact output. It is not for secrets. */
export function hashText(text: string): number {
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    low = Math.imul(low ^ unit, 0x85ebca6b);
    low ^= low >>> 13;
    high = Math.imul(high ^ low, 0xc2b2ae35);
    high ^= high >>> 16;
  }
  low = Math.imul(low ^ high, 0x27d4eb2f);
  return (high >>> 11) * 2 ** 32 + ((low ^ (low >>> 15)) >>> 0);
}

/** `hashText` as a short key. Equal digests make equal texts likely, not certain. */
export function digestText(text: string): string {
  return hashText(text).toString(36);
}
