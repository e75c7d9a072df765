// Not "zod": in one esbuild bundle with the lazily imported `ai`, only the entry that `ai` uses gets initialised.
import * as z from "zod/v4";
import type { Edit } from "../edit/types.ts";
import { AgentDocsError } from "../errors.ts";
import { defaultLimits } from "../limits.ts";

/** Returns the input as the schema reads it, or throws `invalid_input` naming the field at fault. */
export function parseInput<Output>(schema: z.ZodType<Output>, input: unknown, name: string): Output {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues
    .slice(0, 3)
    .map((issue) => `${[name, ...issue.path].join(".")}: ${issue.message}`);
  throw new AgentDocsError("invalid_input", `${faults.join("; ")}. Correct it and call again.`);
}

const isStorable = (value: string): boolean => !value.includes("\0") && value.isWellFormed();
const unstorable = "holds a NUL or a lone surrogate";

export const text = z.string().refine(isStorable, unstorable);
/** An id, tag, key or the like: short enough for any storage's index. */
export const identifier = text.min(1).max(256);
export const moment = z.union(
  [z.iso.datetime({ offset: true }), z.iso.date()],
  "expected an ISO date or time",
);
export const versionNumber = z.int().min(1);
export const versionOrZero = z.int().min(0);
export const documentType = z.enum(["document", "memory"]);
const title = text.refine((value) => value.trim() !== "", "is blank");
const tags = z.array(identifier).transform((list) => [...new Set(list)]);
const paging = { page: z.int().min(1).optional(), pageSize: z.int().min(1).optional() };

function isStorableJson(value: unknown, depth: number): boolean {
  if (typeof value === "string") return isStorable(value);
  if (typeof value !== "object") return typeof value === "boolean" || Number.isFinite(value);
  if (value === null) return true;
  const plain = Array.isArray(value) || Object.prototype.toString.call(value) === "[object Object]";
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return (
    plain && depth > 0 && entries.every(([key, item]) => isStorable(key) && isStorableJson(item, depth - 1))
  );
}

export const metadata = z
  .record(z.string(), z.unknown())
  .refine((value) => isStorableJson(value, 100), `is not plain JSON within 100 levels, or ${unstorable}`);

export const keyword = text.max(1000);
const nodeRef = z.union([text, z.int()]);
export const nodeRefs = z.array(nodeRef);

const edit: z.ZodType<Edit> = z.discriminatedUnion("op", [
  z.strictObject({
    op: z.enum(["update", "replace", "insertBefore", "insertAfter"]),
    ref: nodeRef,
    content: text,
  }),
  z.strictObject({ op: z.literal("delete"), ref: nodeRef }),
  z.strictObject({
    op: z.literal("move"),
    ref: nodeRef,
    before: nodeRef.optional(),
    after: nodeRef.optional(),
  }),
  z.strictObject({
    op: z.literal("replaceText"),
    find: text.min(1),
    content: text,
    all: z.boolean().optional(),
    ref: nodeRef.optional(),
  }),
]);

export const edits = z.array(edit);

export const createInput = z.strictObject({
  title,
  id: identifier.optional(),
  content: text.optional(),
  type: documentType.optional(),
  parentId: identifier.nullish(),
  summary: text.nullish(),
  tags: tags.optional(),
  metadata: metadata.optional(),
  sessionId: identifier.nullish(),
});

export const documentPatch = z.strictObject({
  title: title.optional(),
  content: text.optional(),
  /** Null goes back to the excerpt. */
  summary: text.nullish(),
  tags: tags.optional(),
  /** Merges shallowly; null removes a key. */
  metadata: metadata.optional(),
  /** These three are for memories only. */
  category: identifier.nullish(),
  pinned: z.boolean().optional(),
  expiresAt: moment.nullish(),
});

/** A patch, or a changed copy of what `get` or `list` gave. The fields that it adds cannot be written. */
export const updateInput = documentPatch.extend({
  id: identifier.optional(),
  type: documentType.optional(),
  parentId: identifier.nullish(),
  key: identifier.nullish(),
  sessionId: identifier.nullish(),
  version: versionNumber.optional(),
  createdAt: moment.optional(),
  updatedAt: moment.optional(),
  deletedAt: z.null().optional(),
});

/** Who is writing, for history. */
export const origin = z.strictObject({
  /** The write is an agent's: history says so, and a bare node id is only an anchor. */
  agent: z.boolean().optional(),
  sessionId: identifier.optional(),
});

export const writeOptions = origin.extend({ baseVersion: versionNumber.optional() });

export const listInput = z.strictObject({
  type: documentType.optional(),
  /** A substring of the title or content, in any letter case. */
  keyword: keyword.optional(),
  tag: identifier.optional(),
  /** Lists deleted documents instead of live ones. */
  deleted: z.boolean().optional(),
  ...paging,
});

export const readInput = z.strictObject({
  /** A heading's ref: reads up to the next heading of its level or above. */
  section: nodeRef.optional(),
  /** The block to start at, such as the `next` of the page before. */
  from: nodeRef.optional(),
  /** Stops before the block that would pass this many characters. The first block always comes whole. */
  maxLength: z.int().min(1).optional(),
});

export const findInput = z.strictObject({ exact: z.boolean().optional(), ...paging });

/** With `before` or `after`, the document joins that sibling's parent. With nothing, it goes last at the root. */
export const moveInput = z.strictObject({
  parentId: identifier.nullish(),
  before: identifier.optional(),
  after: identifier.optional(),
});

export const historyInput = z.strictObject(paging);

export const rememberInput = z.strictObject({
  content: title,
  title: title.optional(),
  key: identifier.optional(),
  category: identifier.optional(),
  pinned: z.boolean().optional(),
  expiresAt: moment.nullish(),
  sessionId: identifier.optional(),
  /** When it was learned; now by default. */
  at: moment.optional(),
});

export const searchInput = z.strictObject({
  type: documentType.optional(),
  limit: z.int().min(1).optional(),
});

/** Everything that can be proposed but edits, by the field that tells it apart. */
export const proposalRequests = {
  content: documentPatch.extend({ content: text, baseVersion: versionNumber }),
  delete: z.strictObject({ delete: z.literal(true) }),
  update: z.strictObject({ update: documentPatch.omit({ content: true }) }),
  move: z.strictObject({ move: moveInput }),
  create: z.strictObject({ create: createInput.omit({ id: true }) }),
  remember: z.strictObject({ remember: rememberInput }),
};

export const proposalOptions = origin.extend({
  toolCallId: identifier.optional(),
  /** Names the call in a chat, where call ids repeat. Requests under different keys are different proposals. */
  callKey: identifier.optional(),
  /** Proposals of one step all land, in the order in which they were made, whichever is accepted first. */
  step: identifier.optional(),
});

export const proposalStatus = z.enum(["pending", "applied", "partial", "rejected", "conflict"]);

export const proposalListInput = z.strictObject({
  status: proposalStatus.optional(),
  documentId: identifier.optional(),
  toolCallId: identifier.optional(),
  callKey: identifier.optional(),
  ...paging,
});

/** The chat's approval request that a decision answers. */
const approvalId = identifier.optional();

export const acceptInput = z.strictObject({
  approvalId,
  only: z.array(identifier).optional(),
  amend: z.record(identifier, text).optional(),
});

export const rejectInput = z.strictObject({ reason: text.max(10_000).optional(), approvalId });

/** An edit whose arguments are still streaming. */
export const previewInput = z.strictObject({
  toolCallId: identifier,
  documentId: identifier,
  edits,
  /** In place of edits: a whole new body, as far as it has come. */
  content: text.optional(),
  /** The call has finished or failed: stop showing its preview. */
  done: z.boolean(),
});

export const shareInput = z.strictObject({ expiresAt: moment.nullish() });

export const afterSeq = z.int().min(0).optional();

export const limitOverrides = z.partialRecord(z.enum(Object.keys(defaultLimits)), z.int().min(1).optional());

export type CreateInput = z.input<typeof createInput>;
export type DocumentPatch = z.input<typeof documentPatch>;
export type Origin = z.input<typeof origin>;
export type WriteOptions = z.input<typeof writeOptions>;
export type ListInput = z.input<typeof listInput>;
export type ReadInput = z.input<typeof readInput>;
export type FindInput = z.input<typeof findInput>;
export type MoveInput = z.input<typeof moveInput>;
export type HistoryInput = z.input<typeof historyInput>;
export type RememberInput = z.input<typeof rememberInput>;
export type SearchInput = z.input<typeof searchInput>;
export type ProposalRequest = Edit[] | z.input<(typeof proposalRequests)[keyof typeof proposalRequests]>;
export type ProposalOptions = z.input<typeof proposalOptions>;
export type ProposalStatus = z.output<typeof proposalStatus>;
export type ProposalListInput = z.input<typeof proposalListInput>;
export type AcceptInput = z.input<typeof acceptInput>;
export type RejectInput = z.input<typeof rejectInput>;
export type Preview = z.output<typeof previewInput>;
export type ShareInput = z.input<typeof shareInput>;
export type DocumentType = z.output<typeof documentType>;
