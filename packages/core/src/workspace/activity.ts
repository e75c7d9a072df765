import {
  type Activity,
  type ActivityAction,
  type ActivityEntry,
  type ActivityInput,
  activityInput,
} from "../api/activity.ts";
import { parseInput } from "../api/values.ts";
import { noScope, visibleScopes } from "../kernel/access.ts";
import { type ActivityRow, mayHear } from "../kernel/event-log.ts";
import type { Handle } from "../kernel/handle.ts";
import { type ListPart, readListPage } from "../kernel/lists.ts";
import { parsePaging, toPage } from "../kernel/paging.ts";
import type { Tally } from "../kernel/tally.ts";
import { fromIso, toIso } from "../kernel/time.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import type { Range } from "../storage/contract.ts";

function newestFirst(a: ActivityRow, b: ActivityRow): number {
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

/** The events of the subtree's documents, and of those that were created, proposed or purged right under one. */
async function readOfSubtree(snapshot: Snapshot, subtree: ReadonlySet<string>): Promise<ActivityRow[]> {
  const keys = Array.from(subtree, (id) => [id]);
  const [own, ofChildren] = await snapshot.read([
    { table: "activity", index: "document", keys },
    { table: "activity", index: "parent", keys },
  ]);
  return own.concat(ofChildren.filter((row) => !subtree.has(row.documentId ?? "")));
}

/** Whether the events may change which earlier ones are the subtree's: by a move, or by reusing a purged document's id. */
async function changesPast(
  snapshot: Snapshot,
  subtree: ReadonlySet<string>,
  events: readonly ActivityRow[],
): Promise<boolean> {
  if (events.some(({ mark }) => mark === "move")) return true;
  const keys = events.flatMap(({ mark, documentId }) =>
    mark === "creation" && documentId && subtree.has(documentId) ? [[documentId]] : [],
  );
  if (keys.length === 0) return false;
  const [rows] = await snapshot.read([{ table: "activity", index: "document", keys, columns: ["action"] }]);
  return rows.some(({ action }) => action === "purged");
}

/** The events of the tree, which a subtree narrows, and the others of each scope that the handle sees. */
async function chooseParts(snapshot: Snapshot, input: ActivityInput): Promise<ListPart<ActivityRow>[]> {
  const { actor, documentId } = input;
  const since = fromIso(input.since) ?? undefined;
  const toPart = (scopes: string[], inTree: number, subtree?: ReadonlySet<string>): ListPart<ActivityRow> => {
    const byActor: Range["where"] = actor === undefined ? undefined : { actor };
    const ranges = scopes.map(
      (scope): Range => ({
        table: "activity",
        from: since,
        ...(documentId === undefined
          ? { index: "time", prefix: [scope, inTree], where: byActor }
          : { index: "document", prefix: [documentId], where: { ...byActor, scope, inTree } }),
      }),
    );
    const keeps = (row: ActivityRow): boolean =>
      row.listedAt !== null &&
      row.listedAt >= (since ?? row.listedAt) &&
      row.actor === (actor ?? row.actor) &&
      row.documentId === (documentId ?? row.documentId) &&
      row.inTree === inTree &&
      scopes.includes(row.scope) &&
      mayHear(row, subtree);
    const tally: Tally = {
      name: ["activity", scopes, inTree, actor, subtree && snapshot.access.under],
      measureChange: async (events) =>
        subtree && (await changesPast(snapshot, subtree, events)) ? undefined : events.filter(keeps).length,
    };
    return {
      ranges,
      filter: subtree && {
        keeps,
        readAll: async () => (await readOfSubtree(snapshot, subtree)).filter(keeps),
      },
      tally: since === undefined && documentId === undefined ? tally : undefined,
    };
  };
  const subtree = await snapshot.subtree();
  // All the events of a document that is inside may be heard.
  const narrowing = documentId !== undefined && subtree?.has(documentId) ? undefined : subtree;
  return [toPart([noScope], 1, narrowing), toPart(visibleScopes(snapshot), 0)];
}

export function createActivity(handle: Handle): Activity {
  return {
    async list(input = {}) {
      const filter = parseInput(activityInput, input, "input");
      const paging = parsePaging(handle.limits, filter);
      const { rows, total } = await handle.read(async (snapshot) =>
        readListPage(handle, snapshot, { parts: await chooseParts(snapshot, filter), newestFirst }, paging),
      );
      return toPage(rows.map(toActivityEntry), total, paging);
    },
  };
}
