import { perInstance } from "./instance.ts";
import { markedAfter } from "./marks.ts";
import type { Snapshot } from "./transaction.ts";

interface KnownSubtree {
  ids: ReadonlySet<string>;
  /** It holds until a later commit changes the tree. */
  seq: number;
}

const mostKnown = 200;
const mostCreations = 1000;
const knownSubtrees = perInstance(() => new Map<string, KnownSubtree>());

/** Adds the documents that have been created since. Gives undefined if the tree has changed in another way. */
async function catchUp(snapshot: Snapshot, known: KnownSubtree): Promise<KnownSubtree | undefined> {
  const columns = ["seq", "documentId", "parentId"] as const;
  const [creations, moves, erasures] = await snapshot.read([
    { ...markedAfter("creation", known.seq), limit: mostCreations + 1, columns },
    markedAfter("move", known.seq),
    markedAfter("erasure", known.seq),
  ]);
  if (creations.length > mostCreations || moves.length > 0 || erasures.length > 0) return undefined;
  const added = new Set<string>();
  for (const { documentId, parentId } of creations)
    if (documentId && parentId && (known.ids.has(parentId) || added.has(parentId))) added.add(documentId);
  // Others may still be using the old set.
  const ids = added.size === 0 ? known.ids : new Set([...known.ids, ...added]);
  return { ids, seq: creations.at(-1)?.seq ?? known.seq };
}

/** One round trip for each level. */
async function walkDown(snapshot: Snapshot, root: string): Promise<KnownSubtree> {
  const ids = new Set<string>();
  let seq: number | undefined;
  for (let level = [root]; level.length > 0; ) {
    for (const id of level) ids.add(id);
    const keys = level.map((id) => [id]);
    const [children] = await snapshot.read([
      { table: "documents", index: "children", keys, columns: ["id"] },
    ]);
    seq ??= snapshot.seq;
    level = children.map((row) => row.id).filter((id) => !ids.has(id));
  }
  return { ids, seq: seq ?? 0 };
}

/** The ids of `root` and all under it, deleted or not. Until something moves, this costs one small read. */
export async function readSubtreeIds(snapshot: Snapshot, root: string): Promise<ReadonlySet<string>> {
  const known = knownSubtrees(snapshot.instance);
  const key = JSON.stringify([snapshot.userId, root]);
  const kept = known.get(key);
  const current = (kept && (await catchUp(snapshot, kept))) ?? (await walkDown(snapshot, root));
  if (!kept && known.size >= mostKnown) known.clear();
  known.set(key, current);
  return current.ids;
}
