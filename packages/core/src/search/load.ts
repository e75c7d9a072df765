import { groupBy } from "../common/group-by.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import type { Candidate } from "./candidates.ts";
import { notesReader } from "./index/shelf.ts";
import { everyPiece, type Found, type Location } from "./source.ts";

export interface Located<Row> extends Candidate<Row> {
  location: Location;
  /** Tells its node or message from all others. */
  key: string;
}

/** One round trip at most. Gives one candidate for each node or message, in order. */
export async function locateCandidates<Row>(
  snapshot: Snapshot,
  candidates: readonly Candidate<Row>[],
): Promise<Located<Row>[]> {
  const byView = groupBy(candidates, ({ view }) => view);
  await Promise.all(
    Array.from(byView, ([view, list]) =>
      view.locate(
        snapshot,
        list.map(({ slot }) => slot),
      ),
    ),
  );
  const distinct = new Map<string, Located<Row>>();
  const inBody = new Set<string>();
  for (const { view, slot, shift, score } of candidates) {
    const found = view.location(slot);
    if (!found) continue;
    const location =
      shift === 0 ? found : { ...found, part: String(Number(found.part) + shift), piece: everyPiece };
    const key = `${view.shelf.name}\0${location.owner}\0${location.part}\0${location.nodeId}`;
    if (!distinct.has(key)) distinct.set(key, { view, slot, shift, score, location, key });
    if (location.part !== "") inBody.add(location.owner);
  }
  // A document's title gives way to any of its passages.
  return [...distinct.values()].filter(({ location }) => location.part !== "" || !inBody.has(location.owner));
}

/** What one search has loaded, by key. Undefined for what was not there. */
export type Loaded<Row> = Map<string, Found<Row> | undefined>;

/** Adds what `loaded` lacks, in one round trip at most. */
export async function loadCandidates<Row>(
  snapshot: Snapshot,
  wanted: readonly Located<Row>[],
  loaded: Loaded<Row>,
  isShown: boolean,
): Promise<void> {
  const byView = groupBy(
    wanted.filter(({ key }) => !loaded.has(key)),
    ({ view }) => view,
  );
  const loads = Array.from(byView, async ([{ shelf, notes }, list]) => {
    const options = { scope: shelf.scope, isShown, readNotes: notesReader(snapshot, shelf.name, notes) };
    const found = await shelf.source.load(
      snapshot,
      list.map(({ location }) => location),
      options,
    );
    for (const [index, { key }] of list.entries()) loaded.set(key, found[index]);
  });
  await Promise.all(loads);
}
