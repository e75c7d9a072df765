import type { DocumentEvent } from "../api/events.ts";
import { noScope } from "../kernel/access.ts";
import type { ActivityRow } from "../kernel/event-log.ts";
import type { Tally } from "../kernel/tally.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import type { Undo } from "./history/log.ts";

/** The documents of one scope and type, live or deleted, in the order of their last change. */
export interface Partition {
  table: "documents";
  index: "changes";
  prefix: [scope: string, type: string, deleted: number];
}

export function toPartition(...prefix: Partition["prefix"]): Partition {
  return { table: "documents", index: "changes", prefix };
}

export const liveDocuments: Partition = toPartition(noScope, "document", 0);

/** Some partitions, and what narrows them. A subtree does not narrow memories. */
export interface PartitionSelection {
  partitions: Partition[];
  keyword?: string;
  tag?: string;
  subtree?: ReadonlySet<string>;
}

export function hasTag(storedTags: string, tag: string): boolean {
  return (JSON.parse(storedTags) as string[]).includes(tag);
}

/** What each event adds to the live partition, and to the deleted one. */
const steps: Partial<Record<string, readonly [number, number]>> = {
  "document.created": [1, 0],
  "document.deleted": [-1, 1],
  "document.restored": [1, -1],
};

async function measureChange(
  snapshot: Snapshot,
  rows: readonly ActivityRow[],
  { partitions, tag, subtree }: PartitionSelection,
): Promise<number | undefined> {
  if (subtree && rows.some(({ action }) => action === "moved" || action === "restored")) return undefined;
  const events = rows.flatMap((row) => {
    const event = JSON.parse(row.event) as DocumentEvent;
    const partition = partitions.find(
      ({ prefix }) => prefix[0] === row.scope && prefix[1] === event.documentType,
    );
    if (!partition || (row.inTree && subtree && !subtree.has(event.documentId))) return [];
    const step = steps[event.type]?.[partition.prefix[2]] ?? 0;
    const isRetag = tag !== undefined && event.changed?.includes("tags") === true;
    return step !== 0 || isRetag
      ? { ...event, step, isRetag, isLivePartition: partition.prefix[2] === 0 }
      : [];
  });
  if (tag === undefined || events.length === 0) return events.reduce((sum, { step }) => sum + step, 0);

  // An event holds no text, so the tags come from the documents, and are taken back through history.
  const [documents, versions] = await snapshot.read([
    {
      table: "documents",
      keys: Array.from(new Set(events.map((event) => event.documentId)), (id) => [id]),
      columns: ["id", "tags"],
    },
    {
      table: "versions",
      keys: events.filter((event) => event.isRetag).map((e) => [e.documentId, e.version]),
    },
  ]);
  const tagged = new Map(documents.map(({ id, tags }) => [id, Number(hasTag(tags, tag))]));
  const undos = new Map(versions.map(({ documentId, version, undo }) => [`${version} ${documentId}`, undo]));
  let change = 0;
  for (const { documentId, version, step, isRetag, isLivePartition } of events.reverse()) {
    const after = tagged.get(documentId) ?? 0;
    change += step * after;
    if (!isRetag) continue;
    const { tags } = JSON.parse(undos.get(`${version} ${documentId}`) ?? "{}") as Undo;
    // That history has been pruned.
    if (tags === undefined) return undefined;
    const before = Number(hasTag(tags, tag));
    tagged.set(documentId, before);
    if (isLivePartition) change += after - before;
  }
  return change;
}

/** The tally of a selection that has no keyword. */
export function partitionTally(snapshot: Snapshot, selection: PartitionSelection): Tally {
  const { partitions, tag, subtree } = selection;
  return {
    name: [partitions.map(({ prefix }) => prefix), tag, subtree && snapshot.access.under],
    measureChange: (events) => measureChange(snapshot, events, selection),
  };
}
