import { hashText } from "../disk.ts";
import { isTracked, type TrackedEntry } from "../ledger.ts";
import { identify } from "../listing.ts";
import { baseName, childFolder, isFolder } from "../paths.ts";
import type { Pass } from "./pass.ts";

export interface Pairing {
  /** The documents whose notes are now at other paths. Those paths are no longer unclaimed. */
  moves: Map<TrackedEntry, string>;
  /** The documents whose notes or subfolders are nowhere. */
  missing: TrackedEntry[];
}

/** Finds the notes that were renamed or moved: by their text, or, if that changed too, by their file or their name. */
export async function pairNotes({ disk, ledger, entries, unclaimed, report }: Pass): Promise<Pairing> {
  const missing = new Set([...entries].filter(isTracked).filter(({ record }) => disk.isMissing(record.path)));
  const moves = new Map<TrackedEntry, string>();
  const pair = (entry: TrackedEntry, path: string): void => {
    moves.set(entry, path);
    missing.delete(entry);
    unclaimed.delete(path);
  };

  const hashes = new Map<string, string>();
  for (const path of missing.size > 0 ? unclaimed : []) {
    await report.pause();
    try {
      hashes.set(path, disk.read(path).hash);
    } catch {
      // Adding it as a new note will say why it cannot be read.
    }
  }
  const blank = hashText("");
  const clues: ((path: string, hash: string | undefined, stamp: string | undefined) => string | undefined)[] =
    [
      (_, hash, stamp) => identify(stamp) && `${identify(stamp)}/${hash}`,
      (path, hash) => `${baseName(path)}/${hash}`,
      // Blank notes are all alike, so their text says nothing of which they were.
      (_, hash) => (hash === blank ? undefined : hash),
      (_, __, stamp) => identify(stamp),
      (path) => baseName(path),
    ];
  for (const clue of clues) {
    const notes = [...missing].filter(({ record }) => !isFolder(record.path));
    const byClue = Map.groupBy(notes, ({ record }) => clue(record.path, record.hash, record.stamp));
    byClue.delete(undefined);
    for (const path of byClue.size > 0 ? unclaimed : []) {
      const entry = byClue.get(clue(path, hashes.get(path), disk.listing.notes.get(path)))?.pop();
      if (entry) pair(entry, path);
    }
  }

  // A note that appears beside a subfolder becomes the text of that subfolder's document.
  for (const path of unclaimed) {
    const holder = ledger.owner(childFolder(path));
    if (holder && !holder.deleted && !moves.has(holder)) pair(holder, path);
  }
  return { moves, missing: [...missing] };
}
