import * as z from "zod/v4";
import type { Block } from "../markdown/block.ts";
import type { AppliedChange, DocumentNode, Edit, NodeRef } from "./edits.ts";
import { nodeRef, placedChanges } from "./edits.ts";
import type { DocumentLinks, LinkEdits, Relocation } from "./links.ts";
import type { DocumentType, Origin, Page, WriteOptions } from "./values.ts";
import {
  documentType,
  identifier,
  keyword,
  metadata,
  moment,
  paging,
  tags,
  text,
  title,
  versionNumber,
  writeOptions,
} from "./values.ts";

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
  /** Also rewrites a leading H1 that equalled the old title, unless `content` is given too. */
  title: title.optional(),
  content: text.optional(),
  /** Null goes back to the excerpt. */
  summary: text.nullish(),
  tags: tags.optional(),
  /** Merges shallowly; null removes a key. In a changed copy of the document, a null that was stored stays. */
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
  scope: identifier.nullish(),
  sessionId: identifier.nullish(),
  version: versionNumber.optional(),
  createdAt: moment.optional(),
  updatedAt: moment.optional(),
  deletedAt: z.null().optional(),
});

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
  /** Reads the section that holds this node: from its heading up to the next of that level or above. */
  section: nodeRef.optional(),
  /** The same, by the heading's text, in any letter case. `Setup > Linux` tells equal ones apart. */
  heading: text.min(1).max(2000).optional(),
  /** Starts far enough above this node that it is near the middle of `maxLength`. */
  around: nodeRef.optional(),
  /** The block to start at, such as the `next` of the page before. */
  from: nodeRef.optional(),
  /** Stops before the block that would pass this many characters. The first block always comes whole. */
  maxLength: z.int().min(1).optional(),
});

export const editInput = writeOptions.extend({
  /** What earlier calls of one step applied, as they returned it. Insertions at one place then keep the calls' order. */
  earlier: placedChanges.optional(),
});

export const treeInput = z.strictObject({
  /** Gives this document's children in place of the roots. */
  parentId: identifier.optional(),
  /** How many levels to give; all by default. */
  depth: z.int().min(1).optional(),
});

export const findInput = z.strictObject({ exact: z.boolean().optional(), ...paging });

/** With `before` or `after`, the document joins that sibling's parent. With nothing, it goes last at the root. */
export const moveInput = z.strictObject({
  parentId: identifier.nullish(),
  before: identifier.optional(),
  after: identifier.optional(),
});

export type CreateInput = z.input<typeof createInput>;
export type DocumentPatch = z.input<typeof documentPatch>;
export type ListInput = z.input<typeof listInput>;
export type ReadInput = z.input<typeof readInput>;
export type FindInput = z.input<typeof findInput>;
export type EditInput = z.input<typeof editInput>;
export type TreeInput = z.input<typeof treeInput>;
export type MoveInput = z.input<typeof moveInput>;

export interface DocumentInfo {
  id: string;
  type: DocumentType;
  title: string;
  parentId: string | null;
  /** The host's own, else what `summarize` wrote, else an excerpt. */
  summary: string;
  tags: string[];
  metadata: Record<string, unknown>;
  sessionId: string | null;
  /** 1 at first, and one more with each change to the content or another field. A move leaves it. */
  version: number;
  createdAt: string;
  updatedAt: string;
  deletedAt: string | null;
  /** On a memory that has one. */
  scope?: string;
  /** These four are on memories only. */
  key?: string | null;
  category?: string | null;
  pinned?: boolean;
  expiresAt?: string | null;
}

export interface DocumentWithContent extends DocumentInfo {
  content: string;
}

export interface NodePage {
  document: DocumentInfo;
  nodes: DocumentNode[];
  /** The line endings and blank lines after each node. */
  gaps: string[];
  /** Top-level blocks in the whole document. */
  blockCount: number;
  /** The id of the block that follows, to pass as `from`; null at the end. */
  next: number | null;
}

export interface Heading {
  id: number;
  level: number;
  text: string;
  /** Characters in its section, with the sections under it. */
  length: number;
}

/** A document as an editor needs it. */
export interface DocumentBlocks {
  version: number;
  lead: string;
  blocks: Block[];
}

/** `DocumentBlocks`, for a reader that holds those of an earlier version. */
export interface BlocksSince extends Omit<DocumentBlocks, "blocks"> {
  /** Tells the document from a purged one that had its id. */
  createdAt: string;
  /** The blocks in order: as they are now, or as a run of the earlier version's that has not changed. */
  runs: (Block[] | { firstId: number; count: number })[];
}

export interface EditResult {
  version: number;
  changes: AppliedChange[];
}

export interface TreeNode {
  id: string;
  title: string;
  children: TreeNode[];
  /** It has children below the `depth` that was asked for. */
  more?: true;
}

export interface TitleMatch {
  id: string;
  title: string;
  /** The titles from the root down to the document's own. */
  path: string[];
}

/** A deleted document is `not_found` to all but `list({ deleted: true })`, `restore` and `purge`. */
export interface Documents {
  create(input: CreateInput, origin?: Origin): Promise<DocumentInfo>;
  /** Many in one commit, all or none. A `parentId` may be the `id` of an earlier one. */
  createAll(inputs: CreateInput[], origin?: Origin): Promise<DocumentInfo[]>;
  get(id: string): Promise<DocumentWithContent>;
  /** `get` without the body. */
  info(id: string): Promise<DocumentInfo>;
  /** The summary, after asking the `summarize` option for one if the body has changed. No other call asks it. */
  summary(id: string): Promise<string>;
  /** Last changed first. */
  list(input?: ListInput): Promise<Page<DocumentInfo>>;
  /**
   * With new `content`, unchanged blocks keep their refs. A stale `baseVersion` is a `conflict`.
   * The patch may be a changed copy of the document, whose `version` is then the default `baseVersion`.
   */
  update(id: string, patch: DocumentPatch, options?: WriteOptions): Promise<DocumentInfo>;
  /** Every block, with its list items or table rows as `children`. */
  nodes(id: string): Promise<DocumentNode[]>;
  /** A page of `nodes`, at a cost that follows the page. */
  read(id: string, input?: ReadInput): Promise<NodePage>;
  /** The node that each ref names today, outdated or not; null where there is none. */
  findNodes(id: string, refs: NodeRef[]): Promise<(DocumentNode | null)[]>;
  outline(id: string): Promise<Heading[]>;
  blocks(id: string): Promise<DocumentBlocks>;
  /** `blocks`, at a cost that follows what has changed since `version`. With 0, all of them. */
  blocksSince(id: string, version: number): Promise<BlocksSince>;
  /** Applies all the edits or none, at once. The result has the new refs. */
  edit(id: string, edits: Edit[], options?: EditInput): Promise<EditResult>;
  /** No memories, and nothing deleted. */
  tree(input?: TreeInput): Promise<TreeNode[]>;
  /**
   * The document's wikilinks, embeds and relative Markdown links, and those of others that lead to it; none in code.
   * Names match in any letter case, and of several documents with one name the nearest wins.
   */
  links(id: string): Promise<DocumentLinks>;
  /** The edits that keep links working through a rename or a move. It changes nothing: propose them with it. */
  linkEdits(id: string, change: Relocation): Promise<LinkEdits[]>;
  /** Documents in the tree whose title holds `query`, in any letter case. */
  findByTitle(query: string, input?: FindInput): Promise<Page<TitleMatch>>;
  /** A move into its own subtree is refused. */
  move(id: string, to?: MoveInput, origin?: Origin): Promise<DocumentInfo>;
  /** Soft, with the subtree. */
  delete(id: string, origin?: Origin): Promise<{ ids: string[] }>;
  /** Brings back what was deleted with it, too: to the root, if its parent is still deleted. */
  restore(id: string, origin?: Origin): Promise<DocumentInfo>;
  /** Erases the subtree for good, with its history, proposals, shares and index entries. */
  purge(id: string): Promise<{ ids: string[] }>;
}
