// A conversation is a list of messages under a session's id, in one scope. Messages come in two ways: the host appends
// them (write.ts), or it gives a chat's transcript, which is aligned with what is stored (record.ts). Their writes
// have a queue of their own, so they never wait for a document's. The search index reads them from their table.
import {
  type Conversations,
  conversationGetInput,
  conversationListInput,
  newMessages,
  recordInput,
} from "../api/conversations.ts";
import { identifier, parseInput } from "../api/values.ts";
import type { Handle } from "../kernel/handle.ts";
import { parsePaging } from "../kernel/paging.ts";
import type { Transaction } from "../kernel/transaction.ts";
import { deleteConversation, type EraseQuotes } from "./erase.ts";
import { getConversation, listConversations } from "./read.ts";
import { recordTranscript } from "./record.ts";
import { appendMessages } from "./write.ts";

export { eraseConversations } from "./erase.ts";
export { digestPurpose, messageKey } from "./rows.ts";
export { messageSource } from "./search-source.ts";

export function createConversations(handle: Handle, eraseQuotes: EraseQuotes): Conversations {
  const parseSession = (sessionId: unknown): string => parseInput(identifier, sessionId, "sessionId");
  const write = <Result>(
    sessionId: string,
    work: (transaction: Transaction) => Promise<Result>,
  ): Promise<Result> => handle.write(work, { queue: `messages ${parseSession(sessionId)}` });
  return {
    async append(sessionId, input) {
      const messages = parseInput(newMessages, input, "messages");
      return {
        ids: await write(sessionId, (transaction) =>
          appendMessages(handle, transaction, sessionId, messages),
        ),
      };
    },
    async record(sessionId, input) {
      const transcript = parseInput(recordInput, input, "input");
      return {
        ids: await write(sessionId, (transaction) =>
          recordTranscript(handle, transaction, sessionId, transcript),
        ),
      };
    },
    async list(input = {}) {
      const filter = parseInput(conversationListInput, input, "input");
      const paging = parsePaging(handle.limits, filter);
      return handle.read((snapshot) => listConversations(handle, snapshot, filter, paging));
    },
    async get(sessionId, input = {}) {
      const window = parseInput(conversationGetInput, input, "input");
      return handle.read((snapshot) =>
        getConversation(snapshot, handle.limits, parseSession(sessionId), window),
      );
    },
    delete: async (sessionId) =>
      write(sessionId, (transaction) => deleteConversation(transaction, sessionId, eraseQuotes)),
  };
}
