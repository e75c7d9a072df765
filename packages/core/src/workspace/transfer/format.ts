import * as z from "zod/v4";
import { createInput, moveInput } from "../../api/documents.ts";
import { rememberInput } from "../../api/memory.ts";
import {
  documentType,
  identifier,
  metadata,
  moment,
  proposalStatus,
  text,
  versionNumber,
} from "../../api/values.ts";
import { fieldNames } from "../../documents/fields.ts";
import { tokenPattern } from "../shares.ts";

export const exportFormat = 1;

const count = z.int().min(0);

/** Checks a value and leaves it as it is, since a pending proposal is known by its exact JSON. */
function shapedAs<Shape>(schema: z.ZodType<Shape>): z.ZodType<Shape> {
  return z.custom<Shape>((value) => schema.safeParse(value).success, "is damaged");
}

function jsonOf(schema: z.ZodType): z.ZodString {
  return text.refine((json) => {
    try {
      return schema.safeParse(JSON.parse(json)).success;
    } catch {
      return false;
    }
  }, "is damaged");
}

/** A field's old value as it is stored, and a delta for the content. A delta may cut a surrogate pair. */
const undo = z.strictObject({
  content: z
    .array(z.tuple([count, count, z.string().refine((value) => !value.includes("\0"), "holds a NUL")]))
    .optional(),
  title: text.optional(),
  summary: text.nullish(),
  tags: jsonOf(z.array(identifier)).optional(),
  metadata: jsonOf(metadata).optional(),
  category: identifier.nullish(),
  pinned: count.nullish(),
  expiresAt: z.int().nullish(),
});

const version = z.strictObject({
  at: moment,
  actor: identifier,
  byAgent: z.boolean(),
  sessionId: identifier.nullable(),
  proposalId: identifier.nullable(),
  undo,
});

const document = z.strictObject({
  id: identifier,
  type: documentType,
  title: createInput.shape.title,
  parentId: identifier.nullable(),
  /** Its place among its siblings. */
  order: count,
  /** Its place among all the documents, by creation. */
  arrival: count,
  summary: text.nullable(),
  tags: z.array(identifier),
  metadata,
  sessionId: identifier.nullable(),
  createdAt: moment,
  updatedAt: moment,
  deletedAt: moment.nullable(),
  key: identifier.nullable(),
  category: identifier.nullable(),
  pinned: z.boolean(),
  expiresAt: moment.nullable(),
  content: text,
  /** The ids of its blocks, list items and table rows, in document order. */
  nodeIds: z.array(versionNumber),
  nextId: versionNumber,
  /** From version 1 on. */
  history: z.array(version).min(1),
});

const storedValue = z.union([text, z.int(), z.null()]);
const change = z.object({
  id: identifier,
  kind: identifier,
  nodeId: count.nullable(),
  before: text,
  after: text,
});
const fieldChange = z.object({
  id: identifier,
  field: z.enum(fieldNames),
  before: storedValue,
  after: storedValue,
});

const action = z.discriminatedUnion("type", [
  z.object({
    type: z.enum(["edit", "content", "update"]),
    changes: z.array(change),
    fields: z.array(fieldChange),
  }),
  z.object({
    type: z.literal("delete"),
    subtree: z.array(z.object({ id: identifier, version: versionNumber })),
  }),
  z.object({ type: z.literal("move"), from: text, parentId: text, to: moveInput }),
  z.object({ type: z.literal("create"), input: createInput }),
  z.object({ type: z.literal("remember"), input: rememberInput }),
]);

const outcome = z.object({
  accepted: z.object({ only: z.array(identifier), amend: z.record(identifier, text) }).optional(),
  refs: z.record(identifier, z.array(text)).optional(),
});

const proposal = z.strictObject({
  id: identifier,
  documentId: identifier,
  status: proposalStatus,
  createdAt: moment,
  actor: identifier,
  byAgent: z.boolean(),
  sessionId: identifier.nullable(),
  toolCallId: identifier.nullable(),
  callKey: identifier.nullable(),
  step: identifier.nullable(),
  decidedAt: moment.nullable(),
  decidedBy: identifier.nullable(),
  action: shapedAs(action),
  outcome: shapedAs(outcome).nullable(),
});

const share = z.strictObject({
  id: identifier,
  documentId: identifier,
  token: z.string().regex(tokenPattern),
  createdAt: moment,
  expiresAt: moment.nullable(),
});

/** A host's own fields beside these, such as the date of a backup, are passed over. */
export const workspaceExport = z.object({
  format: z.literal(exportFormat),
  /** Least recently changed first. */
  documents: z.array(document),
  /** Oldest first. */
  proposals: z.array(proposal),
  shares: z.array(share),
});

/** All of a user's data. The search index and the middleware's session records are left out: they are made anew. */
export type WorkspaceExport = z.output<typeof workspaceExport>;
export type ExportedDocument = z.output<typeof document>;
export type ExportedProposal = z.output<typeof proposal>;
