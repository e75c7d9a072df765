import { pace } from "@agent-docs/core/adapter";

/** Joining and encoding this many characters keeps the event loop for a few milliseconds. */
const shortLength = 1_000_000;

/** The pieces as one text, or as its UTF-8 bytes if it is long. Those are made a piece at a time. */
export async function joinAsBytesIfLong(pieces: readonly string[]): Promise<string | Uint8Array> {
  const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
  if (length <= shortLength) return pieces.join("");
  const encoder = new TextEncoder();
  // No UTF-16 unit takes more than three bytes, and memory that is never written to costs nothing.
  const bytes = new Uint8Array(length * 3);
  let end = 0;
  for (const piece of pieces) {
    end += encoder.encodeInto(piece, bytes.subarray(end)).written;
    await pace();
  }
  return bytes.subarray(0, end);
}
