import type { DocumentNode, Edit, NodeRef } from "../edit/types.ts";
import type {
  AcceptInput,
  CreateInput,
  DocumentPatch,
  FindInput,
  HistoryInput,
  ListInput,
  MoveInput,
  Origin,
  Preview,
  ProposalListInput,
  ProposalOptions,
  ProposalRequest,
  ReadInput,
  RejectInput,
  SearchInput,
  ShareInput,
  WriteOptions,
} from "./inputs.ts";
import type { Memory } from "./memory/types.ts";
import type {
  BlocksSince,
  DocumentBlocks,
  DocumentInfo,
  DocumentWithContent,
  EditResult,
  Heading,
  NodePage,
  Page,
  Proposal,
  Share,
  TitleMatch,
  TreeNode,
  Version,
  VersionDiff,
  VersionInfo,
  WorkspaceEvent,
} from "./results.ts";
import type { SearchHit } from "./search/types.ts";
import type { WorkspaceExport } from "./transfer/format.ts";

/** A deleted document is `not_found` to all but `list({ deleted: true })`, `restore` and `purge`. */
export interface Documents {
  create(input: CreateInput, origin?: Origin): Promise<DocumentInfo>;
  get(id: string): Promise<DocumentWithContent>;
  /** `get` without the body. */
  info(id: string): Promise<DocumentInfo>;
  /** The summary, after asking the `summarize` option for one if the body has changed. */
  summary(id: string): Promise<string>;
  /** Last changed first. */
  list(input?: ListInput): Promise<Page<DocumentInfo>>;
  /**
   * With new `content`, unchanged blocks keep their refs. A stale `baseVersion` is a `conflict`.
   * The patch may be a changed copy of the document, whose `version` is then the default `baseVersion`.
   */
  update(id: string, patch: DocumentPatch, options?: WriteOptions): Promise<DocumentInfo>;
  nodes(id: string): Promise<DocumentNode[]>;
  /** A page of `nodes`, at a cost that follows the page. */
  read(id: string, input?: ReadInput): Promise<NodePage>;
  /** The node that each ref names today, outdated or not; null where there is none. */
  findNodes(id: string, refs: NodeRef[]): Promise<(DocumentNode | null)[]>;
  outline(id: string): Promise<Heading[]>;
  blocks(id: string): Promise<DocumentBlocks>;
  /** `blocks`, at a cost that follows what has changed since `version`. With 0, all of them. */
  blocksSince(id: string, version: number): Promise<BlocksSince>;
  /** Applies all the edits or none. */
  edit(id: string, edits: Edit[], options?: WriteOptions): Promise<EditResult>;
  /** No memories, and nothing deleted. */
  tree(): Promise<TreeNode[]>;
  /** Documents in the tree whose title holds `query`, in any letter case. */
  findByTitle(query: string, input?: FindInput): Promise<Page<TitleMatch>>;
  move(id: string, to?: MoveInput): Promise<DocumentInfo>;
  /** Soft, with the subtree. */
  delete(id: string): Promise<{ ids: string[] }>;
  /** Brings back what was deleted with it, too. */
  restore(id: string): Promise<DocumentInfo>;
  /** Erases the subtree for good, with its history, proposals, shares and index entries. */
  purge(id: string): Promise<{ ids: string[] }>;
}

export interface History {
  /** Newest first. */
  list(id: string, input?: HistoryInput): Promise<Page<VersionInfo>>;
  get(id: string, version: number): Promise<Version>;
  diff(id: string, from: number, to: number): Promise<VersionDiff>;
  /** Makes a new version that equals the old one. */
  revert(id: string, version: number, options?: WriteOptions): Promise<DocumentInfo>;
}

export interface Proposals {
  /** `id` is the document's; null for `{ create }` and `{ remember }`. The same request while one is pending returns that one. */
  create(id: string | null, what: ProposalRequest, options?: ProposalOptions): Promise<Proposal>;
  /** Newest first. */
  list(input?: ProposalListInput): Promise<Page<Proposal>>;
  get(id: string): Promise<Proposal>;
  accept(id: string, input?: AcceptInput): Promise<Proposal>;
  reject(id: string, input?: RejectInput): Promise<Proposal>;
  /** Tells this instance's subscribers of an edit that is still streaming. Stores nothing. */
  preview(preview: Preview): Promise<void>;
}

export interface Shares {
  create(id: string, input?: ShareInput): Promise<Share>;
  list(id: string): Promise<Share[]>;
  revoke(shareId: string): Promise<void>;
}

export interface SubscribeOptions {
  /** Replays the events after this sequence number first, or sends `reset` if they are gone. */
  after?: number;
  /** Called once, with the sequence number after which no event will be missed. */
  onReady?: (seq: number) => void;
}

/** One user's data. Every method but `subscribe` is async, and takes and returns plain JSON. */
export interface Workspace {
  documents: Documents;
  history: History;
  proposals: Proposals;
  memory: Memory;
  shares: Shares;
  search(query: string, input?: SearchInput): Promise<SearchHit[]>;
  export(): Promise<WorkspaceExport>;
  /** Adds an export to this workspace, all or none. An id that is already here is a `conflict`. */
  import(data: WorkspaceExport): Promise<{ documents: number }>;
  /** Events after commit, in order, from any process or tab. Returns the unsubscribe. */
  subscribe(listener: (event: WorkspaceEvent) => void, options?: SubscribeOptions): () => void;
}
