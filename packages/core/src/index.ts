export { type BoundTool, bindTools } from "./agent/bind-tools.ts";
export { type CatalogEntry, compactTools, type ToolName, toolCatalog } from "./agent/catalog.ts";
export { type SettleOptions, settleApprovals } from "./agent/consent/settle.ts";
export { type AgentTools, createTools, type ToolSelector } from "./agent/create-tools.ts";
export type { ToolGroup } from "./agent/definition.ts";
export { type MemoryMiddlewareOptions, memoryMiddleware } from "./agent/memory/middleware.ts";
export type {
  ApprovalPolicy,
  ApprovalRequest,
  ApproveHook,
  Decision,
  EditorBridge,
  EditorDocument,
  ToolOptions,
  WriteAction,
} from "./agent/options.ts";
export type { Applied, NotApplied, Refusal, ToolResult } from "./agent/results.ts";
export { changesDiff } from "./edit/diff.ts";
export { parseRef, refOf } from "./edit/ref.ts";
export type { AppliedChange, Change, DocumentNode, Edit, NodeRef, Span } from "./edit/types.ts";
export { AgentDocsError, type ErrorCode, errorCodes } from "./errors.ts";
export { defaultLimits, type Limits } from "./limits.ts";
export type { Block, InnerNode } from "./markdown/block.ts";
export type { Storage } from "./storage/contract.ts";
export { inMemoryStorage } from "./storage/in-memory.ts";
export { type AgentDocs, createAgentDocs } from "./workspace/agent-docs.ts";
export type {
  AcceptInput,
  CreateInput,
  DocumentPatch,
  DocumentType,
  FindInput,
  HistoryInput,
  ListInput,
  MoveInput,
  Origin,
  Preview,
  ProposalListInput,
  ProposalOptions,
  ProposalRequest,
  ProposalStatus,
  ReadInput,
  RejectInput,
  RememberInput,
  SearchInput,
  ShareInput,
  WriteOptions,
} from "./workspace/inputs.ts";
export type { BlockSettings, ContextInput, ReviewInput, TurnInput } from "./workspace/memory/inputs.ts";
export type {
  Memory,
  MemoryContext,
  MemoryReview,
  MemoryTurn,
  Remembered,
} from "./workspace/memory/types.ts";
export type { AgentDocsOptions } from "./workspace/options.ts";
export type {
  BlocksSince,
  DocumentBlocks,
  DocumentEvent,
  DocumentInfo,
  DocumentWithContent,
  EditResult,
  Heading,
  NodePage,
  Page,
  Proposal,
  ProposalChange,
  ProposalEvent,
  Share,
  SharedDocument,
  TitleMatch,
  TreeNode,
  Version,
  VersionDiff,
  VersionInfo,
  WorkspaceEvent,
} from "./workspace/results.ts";
export type { SearchHit } from "./workspace/search/types.ts";
export type { WorkspaceExport } from "./workspace/transfer/format.ts";
export type {
  Documents,
  History,
  Proposals,
  Shares,
  SubscribeOptions,
  Workspace,
} from "./workspace/workspace.ts";
