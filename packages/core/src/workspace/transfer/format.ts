import { z } from "zod";
import {
  createInput,
  documentType,
  identifier,
  metadata,
  moment,
  proposalStatus,
  text,
  versionNumber,
} from "../inputs.ts";
import { tokenPattern } from "../shares.ts";

export const exportFormat = 1;

const count = z.int().min(0);

/** A field's old value as it is stored, and a delta for the content. A delta may cut a surrogate pair. */
const undo = z.strictObject({
  content: z.array(z.tuple([count, count, z.string()])).optional(),
  title: text.optional(),
  summary: text.nullish(),
  tags: text.optional(),
  metadata: text.optional(),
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
  action: z.looseObject({
    type: z.enum(["edit", "content", "update", "delete", "move", "create", "remember"]),
  }),
  outcome: z.looseObject({}).nullable(),
});

const share = z.strictObject({
  id: identifier,
  documentId: identifier,
  token: z.string().regex(tokenPattern),
  createdAt: moment,
  expiresAt: moment.nullable(),
});

export const workspaceExport = z.strictObject({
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
