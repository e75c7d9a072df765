export type {
  Applied,
  ApprovalPolicy,
  ApprovalRequest,
  ApproveHook,
  Decision,
  EditorBridge,
  EditorDocument,
  NotApplied,
  Refusal,
  ToolGroup,
  ToolOptions,
  ToolResult,
  WriteAction,
} from "./agent/index.ts";
export {
  type AgentTools,
  allTools,
  type BoundTool,
  bindTools,
  type CatalogEntry,
  compactTools,
  createTools,
  defaultTools,
  type Learned,
  type LearnMessage,
  type LearnOptions,
  learn,
  type MemoryMiddlewareOptions,
  memoryMiddleware,
  type SettleOptions,
  settleApprovals,
  type ToolName,
  type ToolSelector,
  toolCatalog,
} from "./agent/index.ts";
export type { Access, Hints, Permissions, Role, WorkspaceOptions } from "./api/access.ts";
export type { Activity, ActivityAction, ActivityEntry, ActivityInput } from "./api/activity.ts";
export type {
  ConversationEvent,
  ConversationGetInput,
  ConversationInfo,
  ConversationListInput,
  ConversationMessage,
  Conversations,
  ConversationWindow,
  MessageRole,
  NewMessage,
  RecordInput,
} from "./api/conversations.ts";
export type {
  BlocksSince,
  CreateInput,
  DocumentBlocks,
  DocumentInfo,
  DocumentPatch,
  Documents,
  DocumentWithContent,
  EditInput,
  EditResult,
  FindInput,
  Heading,
  ListInput,
  MoveInput,
  NodePage,
  ReadInput,
  TitleMatch,
  TreeInput,
  TreeNode,
} from "./api/documents.ts";
export type { AppliedChange, Change, DocumentNode, Edit, NodeRef, PlacedChange, Span } from "./api/edits.ts";
export { AgentDocsError, type ErrorCode, type ErrorDetails, errorCodes } from "./api/errors.ts";
export type { DocumentEvent, StoredEvent, SubscribeOptions, WorkspaceEvent } from "./api/events.ts";
export type { FileChange, FileEntry, FileListInput, FileRecord, Files } from "./api/files.ts";
export type { History, HistoryInput, PruneInput, Version, VersionDiff, VersionInfo } from "./api/history.ts";
export { defaultLimits, type Limits } from "./api/limits.ts";
export type { DocumentLinks, IncomingLink, LinkEdits, OutgoingLink, Relocation } from "./api/links.ts";
export type {
  BlockSettings,
  CompareInput,
  ContextInput,
  ConversationInput,
  InspectTarget,
  Memory,
  MemoryContext,
  MemoryInspection,
  MemoryListInput,
  MemoryReview,
  MemorySource,
  MemoryTurn,
  Remembered,
  RememberInput,
  ReviewInput,
  SaveLearnedInput,
  StoredMemory,
  TurnInput,
  Unlearned,
  UnlearnedInput,
} from "./api/memory.ts";
export { checkOptionNames } from "./api/option-names.ts";
export type { AgentDocsOptions } from "./api/options.ts";
export type {
  AcceptInput,
  AppliedRequest,
  DocumentRequest,
  PendingPage,
  PendingReadInput,
  PendingText,
  Preview,
  Proposal,
  ProposalChange,
  ProposalEvent,
  ProposalListInput,
  ProposalOptions,
  ProposalRequest,
  ProposalStatus,
  Proposals,
  RejectInput,
  RequestPart,
} from "./api/proposals.ts";
export type { SearchHit, SearchInput, SearchPage, SearchType } from "./api/search.ts";
export type { Share, SharedDocument, ShareInput, Shares } from "./api/shares.ts";
export type { ExportRecord, WorkspaceExport } from "./api/transfer.ts";
export type { DocumentType, Origin, Page, WriteOptions } from "./api/values.ts";
export type { Workspace } from "./api/workspace.ts";
export { Queue } from "./common/queue.ts";
export { changesDiff } from "./diff/index.ts";
export type { Block, InnerNode } from "./markdown/block.ts";
export { parseRef, refOf } from "./markdown/ref.ts";
export type { Storage } from "./storage/contract.ts";
export { inMemoryStorage } from "./storage/in-memory.ts";
export { type AgentDocs, createAgentDocs } from "./workspace/agent-docs.ts";
