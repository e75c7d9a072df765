import * as z from "zod/v4";
import { deletedSubtree, restoreDocument } from "../../documents/removal.ts";
import { anyDocument, type InfoRow, parseId } from "../../documents/rows.ts";
import { type Kind, overtaken, showField } from "./kind.ts";
import { isSameSubtree, lookUpSubtree, shownSubtree, showSubtree, toSubtree } from "./subtree.ts";

const schema = z.object({ type: z.literal("restore"), subtree: shownSubtree });

/** Brings back just the documents that it lists. One that is not deleted gives no change. */
export const restoreKind: Kind<unknown, z.output<typeof schema>, InfoRow> = {
  schema,
  whole: true,

  async compile({ snapshot }, id) {
    const root = await anyDocument(snapshot, parseId(id));
    const subtree = root.deleted ? toSubtree(await deletedSubtree(snapshot, root)) : [];
    return { documentId: root.id, subject: root, action: { type: "restore", subtree } };
  },

  places: ({ documentId }) => [documentId],
  lookUp: lookUpSubtree,
  present: ({ action: { subtree } }, rows) =>
    subtree.length > 0 ? [showField(0, "document", "", showSubtree(subtree, rows))] : [],

  async check({ snapshot }, { documentId, action }) {
    const root = await anyDocument(snapshot, documentId);
    if (root.deleted && !isSameSubtree(action.subtree, await deletedSubtree(snapshot, root)))
      overtaken("What would be restored has changed since this was proposed.");
    return { ground: root };
  },

  async apply(_handle, transaction, root, author) {
    return { version: (await restoreDocument(transaction, root.id, author)).version };
  },
};
