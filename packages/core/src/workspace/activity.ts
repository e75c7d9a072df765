import {
  type Activity,
  type ActivityAction,
  type ActivityEntry,
  type ActivityInput,
  activityInput,
} from "../api/activity.ts";
import { parseInput } from "../api/values.ts";
import { visibleScopes } from "../kernel/access.ts";
import { type ActivityRow, isInSubtree } from "../kernel/event-log.ts";
import type { Handle } from "../kernel/handle.ts";
import { type Paging, parsePaging, slicePage, toPage } from "../kernel/paging.ts";
import { fromIso, toIso } from "../kernel/time.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import type { Range } from "../storage/contract.ts";

type Ordered = Pick<ActivityRow, "at" | "seq" | "ordinal">;

function newestFirst(a: Ordered, b: Ordered): number {
  return b.at - a.at || b.seq - a.seq || b.ordinal - a.ordinal;
}

export function toActivityEntry(row: ActivityRow): ActivityEntry {
  const { documentType, version, changed, proposalId, status } = JSON.parse(
    row.event,
  ) as Partial<ActivityEntry>;
  return {
    at: toIso(row.at),
    actor: row.actor,
    byAgent: row.byAgent === 1,
    action: row.action as ActivityAction,
    documentId: row.documentId,
    ...(documentType && { documentType, version }),
    ...(changed && { changed }),
    ...(proposalId && { proposalId, status }),
  };
}

/** One range for each scope that the handle sees. */
function matchingRanges(
  snapshot: Snapshot,
  { actor, documentId, since }: ActivityInput,
): (Range & { table: "activity" })[] {
  const byActor: Record<string, string> = actor === undefined ? {} : { actor };
  return visibleScopes(snapshot).map((scope) => ({
    table: "activity",
    from: fromIso(since) ?? undefined,
    ...(documentId === undefined
      ? { index: "time", prefix: [scope], where: byActor }
      : { index: "document", prefix: [documentId], where: { ...byActor, scope } }),
  }));
}

async function readPage(
  snapshot: Snapshot,
  input: ActivityInput,
  paging: Paging,
): Promise<{ rows: ActivityRow[]; total: number }> {
  const ranges = matchingRanges(snapshot, input);
  const subtree = await snapshot.subtree();
  if (subtree) {
    const all = (await snapshot.read(ranges)).flat().filter((row) => isInSubtree(row, subtree));
    return { rows: slicePage(all.sort(newestFirst), paging), total: all.length };
  }
  const [heads, counts] = await Promise.all([
    snapshot.read(ranges.map((range) => ({ ...range, reverse: true, limit: paging.offset + paging.limit }))),
    snapshot.read(ranges.map((range) => ({ ...range, count: true as const }))),
  ]);
  return {
    rows: slicePage(heads.flat().sort(newestFirst), paging),
    total: counts.reduce((sum, [{ count }]) => sum + count, 0),
  };
}

export function createActivity(handle: Handle): Activity {
  return {
    async list(input = {}) {
      const filter = parseInput(activityInput, input, "input");
      const paging = parsePaging(handle.limits, filter);
      const { rows, total } = await handle.read((snapshot) => readPage(snapshot, filter, paging));
      return toPage(rows.map(toActivityEntry), total, paging);
    },
  };
}
