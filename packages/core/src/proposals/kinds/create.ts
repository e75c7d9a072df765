import * as z from "zod/v4";
import { createInput } from "../../api/documents.ts";
import type { proposalRequests } from "../../api/proposals.ts";
import { createDocument, draftDocumentPaced, type NewDocument } from "../../documents/create.ts";
import { checkDepth } from "../../documents/places.ts";
import { infoRows } from "../../documents/rows.ts";
import { firstChangeId, type Kind, showField } from "./kind.ts";

const schema = z.object({ type: z.literal("create"), input: createInput });

const titleChangeId = "c2";

/** A new document. Its first change is its content, and each of its fields is another. */
export const createKind: Kind<
  z.output<typeof proposalRequests.create>,
  z.output<typeof schema>,
  NewDocument
> = {
  schema,
  whole: true,

  async compile({ handle, snapshot }, _id, { create }) {
    const { row } = await draftDocumentPaced(handle, create, snapshot.now);
    await checkDepth(handle, snapshot, row.parentId, { id: row.id, height: 1 });
    const input = row.parentId ? { ...create, parentId: row.parentId } : create;
    return { documentId: row.id, subject: row, action: { type: "create", input } };
  },

  places: ({ action }) => [action.input.parentId ?? ""],
  lookUp: ({ snapshot }, { action: { input } }) => infoRows(snapshot, input.parentId ? [input.parentId] : []),

  present({ action }, [parent]) {
    const { content = "", title, parentId, sessionId: _sessionId, ...others } = action.input;
    const place = parentId ? `under ${JSON.stringify(parent?.title ?? parentId)}` : undefined;
    const fields = Object.entries({ place, ...others }).filter(
      ([, value]) => value !== undefined && value !== null,
    );
    return [
      showField(0, "document", "", content, "any"),
      showField(1, "title", "", title, "filled"),
      ...fields.map(([field, value], index) =>
        showField(index + 2, field, "", typeof value === "string" ? value : JSON.stringify(value)),
      ),
    ];
  },

  async check({ handle, snapshot }, { documentId, action: { input } }, choice) {
    await checkDepth(handle, snapshot, input.parentId ?? "", { id: documentId, height: 1 });
    const content = choice.get(firstChangeId) ?? input.content;
    return { ground: { ...input, id: documentId, content, title: choice.get(titleChangeId) ?? input.title } };
  },

  async apply(handle, transaction, input, author) {
    return { version: (await createDocument(handle, transaction, input, author)).version };
  },
};
