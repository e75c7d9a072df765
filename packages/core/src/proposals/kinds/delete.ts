import * as z from "zod/v4";
import { requireBelowRoot } from "../../documents/places.ts";
import { deleteDocuments, liveSubtree } from "../../documents/removal.ts";
import { anyDocument, type InfoRow, liveDocument, parseId } from "../../documents/rows.ts";
import { muteSources } from "../../memory/index.ts";
import { type Kind, overtaken, showField } from "./kind.ts";
import { isSameSubtree, lookUpSubtree, shownSubtree, showSubtree, toSubtree } from "./subtree.ts";

const schema = z.object({ type: z.literal("delete"), subtree: shownSubtree });

/** Deletes just the documents that it lists, at the versions that they had. */
export const deleteKind: Kind<unknown, z.output<typeof schema>, { root: InfoRow; rows: InfoRow[] }> = {
  schema,
  whole: true,

  async compile({ snapshot }, id) {
    const root = await liveDocument(snapshot, parseId(id));
    requireBelowRoot(snapshot, root, "delete");
    const subtree = toSubtree(await liveSubtree(snapshot, root));
    return { documentId: root.id, subject: root, action: { type: "delete", subtree } };
  },

  places: ({ documentId }) => [documentId],
  lookUp: lookUpSubtree,
  present: ({ action }, rows) => [showField(0, "document", showSubtree(action.subtree, rows), "")],

  async check({ snapshot }, { documentId, action }) {
    const root = await anyDocument(snapshot, documentId);
    if (root.deleted) return { ground: { root, rows: [] } };
    const rows = await liveSubtree(snapshot, root);
    if (!isSameSubtree(action.subtree, rows))
      overtaken("The document, or what is under it, has changed since its deletion was proposed.");
    return { ground: { root, rows } };
  },

  async apply(_handle, transaction, { root, rows }, author) {
    deleteDocuments(transaction, rows, author);
    await muteSources(transaction, rows, author.sessionId);
    return { version: root.version };
  },
};
