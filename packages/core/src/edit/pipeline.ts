import type { Edit } from "../api/edits.ts";
import { AgentDocsError } from "../api/errors.ts";
import { type Pausable, runThrough } from "../markdown/pausable.ts";
import { writeChanges } from "./apply/patch.ts";
import { Slots } from "./apply/slots.ts";
import { describeVacancy } from "./call-order.ts";
import { isInsertion, publicChange, type StoredChange, sealChange } from "./change.ts";
import { locateId } from "./nodes/locate.ts";
import { planEdits } from "./plan/batch.ts";
import { matchContent } from "./plan/match-body.ts";
import { planNewBody } from "./plan/new-body.ts";
import type { BlockReader, EditOptions, Patch } from "./types.ts";
import { defaultEditLimits } from "./types.ts";

/** Those of the changes that change something, with their ids. */
function numberChanges<Stored extends StoredChange>(
  reader: BlockReader,
  patch: Patch,
  changes: readonly Stored[],
): Stored[] {
  if (patch.splices.length === 0 && patch.lead === reader.lead) return [];
  return changes
    .filter(({ before, after, target, gaps }) => before !== after || target || gaps)
    .map((change, index) => ({ ...change, id: `c${index + 1}` }));
}

/** Notes what a later apply cannot know: which nodes are older than the change, or where one stood that it takes away. */
function withSurroundings(reader: BlockReader, change: StoredChange): StoredChange {
  const { kind, nodeId, lastId, after, target } = change;
  if (kind === "update" && lastId === undefined && after !== "") return { ...change, nextId: reader.nextId };
  const place =
    nodeId !== null && !isInsertion(change) && (after === "" || target) && locateId(reader, nodeId);
  if (!place) return change;
  return {
    ...change,
    vacated: describeVacancy(reader, place, lastId === undefined ? place.index : reader.indexOf(lastId)),
  };
}

/** Applies all the edits, each read against the same version, or throws. */
export function applyEdits(reader: BlockReader, edits: readonly Edit[], options: EditOptions): Patch {
  return runThrough(applyEditsPausing(reader, edits, options));
}

export function* applyEditsPausing(
  reader: BlockReader,
  edits: readonly Edit[],
  options: EditOptions,
): Pausable<Patch> {
  const planned = yield* planEdits(reader, edits, { ...options, unreviewed: true });
  const patch = yield* writeChanges(reader, planned, options);
  return { ...patch, changes: numberChanges(reader, patch, patch.changes).map(publicChange) };
}

/**
 * The edits as independent changes, each with the text that it would write and the seams that it would mend.
 * Edits that change nothing give no change.
 */
export function compileEdits(
  reader: BlockReader,
  edits: readonly Edit[],
  options: EditOptions,
): { changes: StoredChange[] } {
  return runThrough(compileEditsPausing(reader, edits, options));
}

export function* compileEditsPausing(
  reader: BlockReader,
  edits: readonly Edit[],
  options: EditOptions,
): Pausable<{ changes: StoredChange[] }> {
  const planned = yield* planEdits(reader, edits, options);
  const patch = yield* writeChanges(reader, planned, options);
  const changes = patch.changes.map(({ refs: _refs, ...written }, index): StoredChange => {
    const change = withSurroundings(reader, written);
    if (change.after === "") return change;
    return sealChange(isInsertion(change) ? { ...change, sent: planned[index]?.after } : change);
  });
  return { changes: numberChanges(reader, patch, changes) };
}

/** A new body as changes to blocks. Applying them all gives just `markdown`. */
export function compileContent(
  reader: BlockReader,
  markdown: string,
  options: EditOptions,
): { changes: StoredChange[] } {
  const planned = planNewBody(runThrough(matchContent(reader, markdown, options)));
  return {
    changes: planned.map((change, index) => ({
      ...withSurroundings(reader, change),
      id: `c${index + 1}`,
    })),
  };
}

/**
 * Applies any of the changes from one compile, in their order, with any `after` amended. Each is merged with what has
 * been typed since. Throws `conflict` if one is stale.
 */
export function applyChanges(
  reader: BlockReader,
  changes: readonly StoredChange[],
  options: EditOptions,
): Patch {
  const patch = runThrough(writeChanges(reader, changes, options));
  return { ...patch, changes: patch.changes.map(publicChange) };
}

/** A change is done if the text is already so, and stale if its own words have changed or its anchor is gone. */
export type ChangeCheck = { kind: "applies" } | { kind: "done" } | { kind: "stale"; error: AgentDocsError };

/** How a change stands against the document as it is now. It reads the nodes that the change names, and writes nothing. */
export function checkChange(reader: BlockReader, change: StoredChange): ChangeCheck {
  const slots = new Slots(reader, defaultEditLimits);
  try {
    return { kind: slots.add(change).done ? "done" : "applies" };
  } catch (error) {
    if (!(error instanceof AgentDocsError)) throw error;
    // A host may have set higher limits. Applying the change checks it against those.
    return error.code === "conflict" ? { kind: "stale", error } : { kind: "applies" };
  }
}
