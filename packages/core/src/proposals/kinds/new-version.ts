// What the kinds that make a new version of a document share: edit, content, update and revert.
import * as z from "zod/v4";
import type { Seam } from "../../api/edits.ts";
import { identifier, listOf, text } from "../../api/values.ts";
import { groupBy } from "../../common/group-by.ts";
import type { SegmentPatch } from "../../documents/body/segment-patch.ts";
import { changedFields, checkFields, type Fields, fieldNames, pickFields } from "../../documents/fields.ts";
import type { InfoRow, OpenDocument } from "../../documents/rows.ts";
import { editOptions, saveVersion } from "../../documents/write.ts";
import {
  applyChanges,
  type BlockReader,
  checkChange,
  nodeIdsIn,
  orderAmongSiblings,
  publicChange,
  renameTitle,
  type StoredChange,
} from "../../edit/index.ts";
import type { Handle } from "../../kernel/handle.ts";
import { toIso } from "../../kernel/time.ts";
import {
  type AppliedSiblings,
  type AppliedStoredChange,
  type Checked,
  type Choice,
  type Kind,
  type ShownChange,
  showField,
} from "./kind.ts";

/** A field's stored value, before and after. */
interface FieldChange {
  id: string;
  field: keyof Fields;
  before: Fields[keyof Fields];
  after: Fields[keyof Fields];
}

export interface VersionAction {
  type: "edit" | "content" | "update" | "revert";
  changes: StoredChange[];
  fields: FieldChange[];
  /** The change that renames the title node along with the title, or null. Format 1 has no such change. */
  heading?: string | null;
}

interface VersionGround {
  document: OpenDocument;
  /** Not called by a check that only asks what is stale. */
  makePatch(): Promise<SegmentPatch> | undefined;
  fields: Partial<Fields>;
}

const storedValue = z.union([text, z.int(), z.null()]);

const nodeId = z.int().min(0).nullable();
const anyLength = Number.POSITIVE_INFINITY;

/** What is shown of a change. The engine reads more of it. */
const storedChange = z.object({
  id: identifier,
  kind: z.enum(["update", "replace", "insertBefore", "insertAfter", "delete", "move"]),
  nodeId,
  before: text,
  after: text,
  why: text.optional(),
  target: z.object({ kind: z.enum(["insertBefore", "insertAfter"]), nodeId }).optional(),
  seams: listOf(
    z.custom<Seam>((seam) => z.record(identifier, text).safeParse(seam).success),
    anyLength,
  ).optional(),
});

const schema = z.object({
  type: z.enum(["edit", "content", "update", "revert"]),
  changes: listOf(storedChange, anyLength),
  fields: listOf(
    z.object({ id: identifier, field: z.enum(fieldNames), before: storedValue, after: storedValue }),
    anyLength,
  ),
});

/** The fields that would change, numbered after `earlier` changes. */
export function compileFields(
  handle: Handle,
  row: InfoRow,
  fields: Partial<Fields>,
  earlier: number,
): FieldChange[] {
  const changed = changedFields(row, fields);
  checkFields(handle.limits, { ...row, ...pickFields(fields as Fields, changed) });
  return changed.map((field, index) => ({
    id: `c${earlier + index + 1}`,
    field,
    before: row[field],
    after: fields[field] ?? null,
  }));
}

export function showValue(field: string, value: Fields[keyof Fields]): string {
  if (field === "pinned") return String(value === 1);
  return typeof value === "number" ? toIso(value) : (value ?? "");
}

function showFieldChange({ id, field, before, after }: FieldChange): ShownChange {
  const amendable = field === "title" ? "filled" : "no";
  return { ...showField(0, field, showValue(field, before), showValue(field, after), amendable), id };
}

function checkFieldChanges(
  row: InfoRow,
  action: VersionAction,
  choice: Choice,
  stale: Map<string, string>,
): Partial<Fields> {
  const fields: Partial<Fields> = {};
  for (const { id, field, before, after } of action.fields.filter((change) => choice.has(change.id))) {
    const wanted = choice.get(id) ?? after;
    if (row[field] === before) Object.assign(fields, { [field]: wanted });
    else if (row[field] !== wanted) stale.set(id, `The ${field} has changed since this was proposed.`);
  }
  return fields;
}

/** Whether the title node is to be renamed afresh: after an amended title, or for a rename from format 1. */
function followsTitle({ type, heading, fields }: VersionAction, choice: Choice): boolean {
  if (heading === undefined) return type === "update";
  const isAmended = fields.some(({ id, field }) => field === "title" && choice.get(id) !== undefined);
  return isAmended && heading !== null && choice.has(heading) && choice.get(heading) === undefined;
}

/** The changes in call order. Those of the same proposal that were applied first count as siblings, by their place. */
export function orderChanges(
  reader: BlockReader,
  changes: readonly StoredChange[],
  { earlier, later }: AppliedSiblings,
  applied: readonly AppliedStoredChange[],
): StoredChange[] {
  const place = ({ id }: { id: string }): number => Number(id.slice(1));
  const runs = groupBy(changes, (change) => applied.filter((other) => place(other) < place(change)).length);
  return [...runs].flatMap(([count, run]) =>
    orderAmongSiblings(reader, run, {
      earlier: [...earlier, ...applied.slice(0, count)],
      later: [...applied.slice(count), ...later],
    }),
  );
}

function checkChosen(
  handle: Handle,
  document: OpenDocument,
  reader: BlockReader,
  action: VersionAction,
  choice: Choice,
  order: (changes: StoredChange[]) => StoredChange[],
): Checked<VersionGround> {
  const { row, body } = document;
  const stale = new Map<string, string>();
  const fields = checkFieldChanges(row, action, choice, stale);
  const title = action.fields.find(({ field }) => field === "title");
  const staleTitle = title && stale.get(title.id);
  if (staleTitle && action.heading && choice.has(action.heading)) stale.set(action.heading, staleTitle);
  const newTitle = fields.title;
  if (newTitle !== undefined && followsTitle(action, choice)) {
    const makePatch = async (): Promise<SegmentPatch> => {
      const patch = await body.patch((reader) =>
        renameTitle(reader, row.title, newTitle, editOptions(handle)),
      );
      return { ...patch, changes: patch.changes.map((made) => ({ ...made, id: action.heading ?? made.id })) };
    };
    return { ground: { document, makePatch, fields }, stale };
  }
  const chosen = action.changes
    .filter(({ id }) => choice.has(id) && !stale.has(id))
    .map((change) => ({ ...change, after: choice.get(change.id) ?? change.after }));
  const sound = order(chosen).filter((change) => {
    const verdict = checkChange(reader, change);
    if (verdict.kind === "stale") stale.set(change.id, verdict.error.message);
    return verdict.kind !== "stale";
  });
  const makePatch = (): Promise<SegmentPatch> | undefined =>
    sound.length > 0
      ? body.patch((reader) => applyChanges(reader, sound, editOptions(handle)), nodeIdsIn(sound))
      : undefined;
  return { ground: { document, makePatch, fields }, stale };
}

export const newVersion: Omit<Kind<never, VersionAction, VersionGround>, "compile"> = {
  schema,
  whole: false,
  places: ({ documentId }) => [documentId],

  present({ action: { changes, fields, heading } }) {
    const body = changes.map(
      (change): ShownChange => ({
        ...publicChange(change),
        amendable: change.kind === "move" ? "no" : "any",
      }),
    );
    const shownFields = fields.map(showFieldChange);
    return heading ? [...shownFields, ...body] : [...body, ...shownFields];
  },

  async check({ handle, open, loads }, { documentId, action }, choice, { applied, readSiblings }) {
    const [document, siblings] = await Promise.all([open(documentId), readSiblings()]);
    const { body } = document;
    const needs = nodeIdsIn(action.changes.filter(({ id }) => choice.has(id)));
    const check = (reader: BlockReader): Checked<VersionGround> =>
      checkChosen(handle, document, reader, action, choice, (changes) =>
        orderChanges(reader, changes, siblings, applied),
      );
    return loads.run(() => body.runAbridged(check, needs), documentId);
  },

  async apply(handle, transaction, { document, makePatch, fields }, author) {
    const patch = await makePatch();
    const { version } = await saveVersion(handle, transaction, document, { patch, fields }, author);
    return { version, refs: Object.fromEntries((patch?.changes ?? []).map(({ id, refs }) => [id, refs])) };
  },
};

export type VersionKind<Request> = Kind<Request, VersionAction, VersionGround>;
