import type {
  ConversationGetInput,
  ConversationInfo,
  ConversationListInput,
  ConversationWindow,
} from "@agent-docs/core";
import { changesConversations } from "./events.ts";
import { useWorkspace } from "./provider.ts";
import { type PagedResult, usePagedQuery } from "./use-paged-query.ts";
import { type QueryResult, thenRefresh, useWorkspaceQuery } from "./use-query.ts";

export interface ConversationsResult extends PagedResult<ConversationInfo> {
  /** Erases the conversation for good. */
  remove(sessionId: string): Promise<void>;
}

/** Recorded conversations, the latest first. */
export function useConversations(input: ConversationListInput = {}): ConversationsResult {
  const { conversations } = useWorkspace();
  const query = usePagedQuery(input, {
    series: ["conversations"],
    load: (workspace, page) => workspace.conversations.list(page),
    concerns: (event) => changesConversations(event),
  });
  return { ...query, remove: (sessionId) => thenRefresh(conversations.delete(sessionId), query) };
}

/** One conversation's last messages, or those `around` one. With no id it reads nothing. */
export function useConversation(
  sessionId: string | null | undefined,
  input: ConversationGetInput = {},
): QueryResult<ConversationWindow> {
  return useWorkspaceQuery(
    sessionId == null
      ? null
      : {
          key: ["conversation", sessionId, input],
          load: (workspace) => workspace.conversations.get(sessionId, input),
          concerns: (event) => changesConversations(event, sessionId),
        },
  );
}
