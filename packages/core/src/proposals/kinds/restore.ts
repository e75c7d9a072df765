import * as z from "zod/v4";
import { text } from "../../api/values.ts";
import { requireBelowRoot } from "../../documents/places.ts";
import { deletedSubtree, hasDeletedParent, restoreDocument } from "../../documents/removal.ts";
import { anyDocument, type InfoRow, parseId } from "../../documents/rows.ts";
import { type Kind, overtaken, showField } from "./kind.ts";
import { isSameSubtree, lookUpSubtree, shownSubtree, showSubtree, toSubtree } from "./subtree.ts";

const schema = z.object({
  type: z.literal("restore"),
  subtree: shownSubtree,
  parentId: text,
  /** Its parent is deleted, so it goes to the root. */
  isOrphan: z.boolean(),
});

/** Brings back just the documents that it lists. One that is not deleted gives no change. */
export const restoreKind: Kind<unknown, z.output<typeof schema>, InfoRow> = {
  schema,
  whole: true,

  async compile({ snapshot }, id) {
    const root = await anyDocument(snapshot, parseId(id));
    if (root.deleted) requireBelowRoot(snapshot, root, "restore");
    const subtree = root.deleted ? toSubtree(await deletedSubtree(snapshot, root)) : [];
    const isOrphan = await hasDeletedParent(snapshot, root);
    return {
      documentId: root.id,
      subject: root,
      action: { type: "restore", subtree, parentId: root.parentId, isOrphan },
    };
  },

  places: ({ documentId, action: { parentId } }) => (parentId ? [documentId, parentId] : [documentId]),
  lookUp: lookUpSubtree,

  present({ action: { subtree, isOrphan } }, rows) {
    if (subtree.length === 0) return [];
    const documents = showField(0, "document", "", showSubtree(subtree, rows));
    return isOrphan
      ? [documents, showField(1, "place", "under a deleted document", "at the root")]
      : [documents];
  },

  async check({ snapshot }, { documentId, action }) {
    const root = await anyDocument(snapshot, documentId);
    if (!root.deleted) return { ground: root };
    const [rows, isOrphan] = await Promise.all([
      deletedSubtree(snapshot, root),
      hasDeletedParent(snapshot, root),
    ]);
    if (
      !isSameSubtree(action.subtree, rows) ||
      root.parentId !== action.parentId ||
      isOrphan !== action.isOrphan
    )
      overtaken("What would be restored, or its place, has changed since this was proposed.");
    return { ground: root };
  },

  async apply(_handle, transaction, root, author) {
    return { version: (await restoreDocument(transaction, root.id, author)).version };
  },
};
