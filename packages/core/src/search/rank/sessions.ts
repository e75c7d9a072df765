import { rewriteRecords, viewOf } from "../index/records.ts";

export const traits = {
  /** It holds a question, so the next memory may be the answer. */
  asks: 1,
  /** It is a line of dialogue, or points outside itself ("it", "that"), rather than a fact that stands alone. */
  leans: 2,
  /** It has few words. */
  brief: 4,
  /** It names a person, a place or a work. */
  names: 8,
  /** It says when something happened. */
  timed: 16,
} as const;

/** A memory as a member of its session. */
export interface Turn {
  slot: number;
  traits: number;
  createdAt: number;
  createdSeq: number;
}

const turnSize = 21;

function encodeTurn(turn: Turn): Uint8Array {
  const bytes = new Uint8Array(turnSize);
  const view = viewOf(bytes);
  view.setUint32(0, turn.slot, true);
  view.setUint8(4, turn.traits);
  view.setFloat64(5, turn.createdAt, true);
  view.setFloat64(13, turn.createdSeq, true);
  return bytes;
}

/** One page of a session, without the `removed` slots and with `added`. */
export function rewriteTurns(
  packed: Uint8Array | undefined,
  removed: ReadonlySet<number>,
  added: readonly Turn[],
): Uint8Array {
  return rewriteRecords(packed, turnSize, (slot) => !removed.has(slot), added.map(encodeTurn));
}

/** The turns of a session's pages, in the order in which they were learned. */
export function decodeTurns(pages: readonly Uint8Array[]): Turn[] {
  const turns: Turn[] = [];
  for (const packed of pages) {
    const view = viewOf(packed);
    for (let offset = 0; offset < packed.length; offset += turnSize) {
      turns.push({
        slot: view.getUint32(offset, true),
        traits: view.getUint8(offset + 4),
        createdAt: view.getFloat64(offset + 5, true),
        createdSeq: view.getFloat64(offset + 13, true),
      });
    }
  }
  return turns.sort((a, b) => a.createdAt - b.createdAt || a.createdSeq - b.createdSeq || a.slot - b.slot);
}
