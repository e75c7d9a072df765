import { emptyHash, extendHash, inFilter, longestToken } from "./filter.ts";
import { vocabulary } from "./vocabulary.ts";

/** Each needless probe risks a false match, so a token longer than this must end a word or a character. */
const longestFragment = 4;
/** Outside ASCII, two Chinese characters are the longest token tried. */
const longestWide = 6;
const space = 0x20;
const apostrophe = 0x27;

const encoder = new TextEncoder();
const scratch = new Uint8Array(4096);
const hashes = new Int32Array(longestToken + 1);
let common: Uint8Array | undefined;

const isLowerCase = (byte: number): boolean => byte >= 0x61 && byte <= 0x7a;
const isContinuation = (byte: number): boolean => (byte & 0xc0) === 0x80;

function startsWord(last: number, byte: number): boolean {
  return byte === space ? last !== space : isLowerCase(last) && byte < 0x61 && byte !== apostrophe;
}

function mayEndToken(length: number, last: number, next: number): boolean {
  if (last > 0x7f) return length < longestFragment || !isContinuation(next);
  return length <= longestFragment || !(isLowerCase(last) && isLowerCase(next));
}

/** The length of the longest token at `start`. Every single byte is one. */
function tokenLength(filter: Uint8Array, bytes: Uint8Array, start: number, end: number): number {
  let room = Math.min(longestToken, end - start);
  let hash = emptyHash;
  let length = 0;
  for (let last = 0; length < room; ) {
    const byte = bytes[start + length] ?? 0;
    if (length > 0 && startsWord(last, byte)) break;
    if (byte > 0x7f) room = Math.min(room, longestWide);
    hash = extendHash(hash, byte);
    hashes[++length] = hash;
    last = byte;
  }
  for (; length > 1; length--) {
    const after = start + length;
    const possible = mayEndToken(length, bytes[after - 1] ?? 0, after < end ? (bytes[after] ?? 0) : 0);
    if (possible && inFilter(filter, hashes[length] ?? 0)) break;
  }
  return length;
}

/**
 * About how many tokens o200k makes of `text`, erring high. It cuts the text into the commonest part of that
 * vocabulary, so ids, emoji and rare characters count in full, where an average per character is several times low.
 */
export function estimateTokens(text: string): number {
  common ??= Uint8Array.from(atob(vocabulary), (character) => character.charCodeAt(0));
  const bytes = text.length * 3 <= scratch.length ? scratch : new Uint8Array(text.length * 3);
  const end = encoder.encodeInto(text, bytes).written;
  let tokens = 0;
  for (let start = 0; start < end; tokens++) start += tokenLength(common, bytes, start, end);
  return tokens;
}
