import { perInstance } from "./instance.ts";
import { markedAfter, treeMarks } from "./marks.ts";
import type { Snapshot } from "./transaction.ts";

interface KnownSubtree {
  ids: ReadonlySet<string>;
  /** It holds until a later commit changes the tree. */
  seq: number;
}

const mostKnown = 200;
const knownSubtrees = perInstance(() => new Map<string, KnownSubtree>());

async function hasTreeChanged(snapshot: Snapshot, seq: number): Promise<boolean> {
  const marked = await snapshot.read(treeMarks.map((mark) => markedAfter(mark, seq)));
  return marked.some((rows) => rows.length > 0);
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

/** The ids of `root` and all under it, deleted or not. While the tree keeps its shape, this costs one small read. */
export async function readSubtreeIds(snapshot: Snapshot, root: string): Promise<ReadonlySet<string>> {
  const known = knownSubtrees(snapshot.instance);
  const key = JSON.stringify([snapshot.userId, root]);
  const kept = known.get(key);
  if (kept && !(await hasTreeChanged(snapshot, kept.seq))) return kept.ids;
  const walked = await walkDown(snapshot, root);
  if (known.size >= mostKnown) known.clear();
  known.set(key, walked);
  return walked.ids;
}
