"use client";

export { AgentDocsProvider, type AgentDocsProviderProps, useWorkspace } from "./provider.ts";
export type { QueryDefinition } from "./query.ts";
export { useActivity, usePermissions } from "./use-access.ts";
export { type ConversationsResult, useConversation, useConversations } from "./use-conversations.ts";
export { type DocumentResult, useDocument, useDocumentInfo } from "./use-document.ts";
export { type DocumentsOptions, type DocumentsResult, useDocuments } from "./use-documents.ts";
export { type HistoryResult, useHistory } from "./use-history.ts";
export { useLinks } from "./use-links.ts";
export { type MemoriesResult, useMemories, useMemory, useMemoryList } from "./use-memories.ts";
export type { PagedResult, Paging } from "./use-paged-query.ts";
export { type ProposalsResult, useProposal, useProposals } from "./use-proposals.ts";
export { type QueryOptions, type QueryResult, useWorkspaceQuery } from "./use-query.ts";
export { type SearchOptions, type SearchResult, useSearch } from "./use-search.ts";
export { type SharesResult, useShares } from "./use-shares.ts";
export { type TreeResult, useTree } from "./use-tree.ts";
