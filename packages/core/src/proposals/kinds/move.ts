import * as z from "zod/v4";
import { type MoveInput, moveInput } from "../../api/documents.ts";
import type { proposalRequests } from "../../api/proposals.ts";
import { text } from "../../api/values.ts";
import { moveDocument, resolveMove } from "../../documents/places.ts";
import { type InfoRow, infoRows, liveDocument, parseId } from "../../documents/rows.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import { type Kind, overtaken, showField } from "./kind.ts";

const schema = z.object({
  type: z.literal("move"),
  from: text,
  /** Where it stood among its siblings. Format 1 does not say. */
  stood: z.object({ position: text, below: text.nullable() }).optional(),
  parentId: text,
  to: moveInput,
});

type Move = z.output<typeof schema>;

/** The id of the sibling above. */
async function readSiblingAbove(
  snapshot: Snapshot,
  { id, parentId, position }: InfoRow,
): Promise<string | null> {
  const [near] = await snapshot.read([
    {
      table: "documents",
      index: "children",
      prefix: [parentId],
      to: String(position),
      reverse: true,
      limit: 2,
      columns: ["id"],
    },
  ]);
  return near.find((sibling) => sibling.id !== id)?.id ?? null;
}

/** A position alone does not tell, since siblings are sometimes numbered afresh. */
async function hasMoved(snapshot: Snapshot, row: InfoRow, { from, stood }: Move): Promise<boolean> {
  if (row.parentId !== from) return true;
  return (
    stood !== undefined &&
    row.position !== stood.position &&
    (await readSiblingAbove(snapshot, row)) !== stood.below
  );
}

/** Moves a document that still stands where it stood. With no `to` in its ground, it is there already. */
export const moveKind: Kind<
  z.output<typeof proposalRequests.move>,
  Move,
  { row: InfoRow; to?: MoveInput }
> = {
  schema,
  whole: true,

  async compile({ handle, snapshot }, id, { move }) {
    const row = await liveDocument(snapshot, parseId(id));
    const [{ parentId }, below] = await Promise.all([
      resolveMove(handle, snapshot, row, move),
      readSiblingAbove(snapshot, row),
    ]);
    const stood = { position: String(row.position), below };
    return {
      documentId: row.id,
      subject: row,
      action: { type: "move", from: row.parentId, stood, parentId, to: move },
    };
  },

  places: ({ documentId, action }) => [documentId, action.from, action.parentId],

  lookUp: ({ snapshot }, { documentId, action: { from, parentId, to } }) =>
    infoRows(snapshot, [documentId, from, parentId, to.before ?? to.after ?? ""].filter(Boolean)),

  present({ documentId, action: { from, parentId, to } }, rows) {
    const name = (id: string): string => JSON.stringify(rows.find((row) => row.id === id)?.title ?? id);
    const place = (parent: string): string =>
      `${name(documentId)} ${parent ? `under ${name(parent)}` : "at the root"}`;
    const beside = to.before ? `before ${name(to.before)}` : to.after ? `after ${name(to.after)}` : "last";
    return [showField(0, "place", place(from), `${place(parentId)}, ${beside}`)];
  },

  async check({ handle, snapshot }, { documentId, action }) {
    const row = await liveDocument(snapshot, documentId);
    const {
      from,
      parentId,
      to: { before, after },
    } = action;
    if (await hasMoved(snapshot, row, action)) {
      if (row.parentId === parentId && from !== parentId && !before && !after) return { ground: { row } };
      overtaken("The document has been moved since this was proposed.");
    }
    const to = { before, after, parentId: parentId || null };
    await resolveMove(handle, snapshot, row, to);
    return { ground: { row, to } };
  },

  async apply(handle, transaction, { row, to }, author) {
    if (to) await moveDocument(handle, transaction, row, to, author);
    return { version: row.version };
  },
};
