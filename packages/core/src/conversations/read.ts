import type {
  ConversationGetInput,
  ConversationInfo,
  ConversationListInput,
  ConversationWindow,
} from "../api/conversations.ts";
import { AgentDocsError } from "../api/errors.ts";
import { checkLimit, type Limits } from "../api/limits.ts";
import type { Page } from "../api/values.ts";
import { byteLength } from "../common/byte-length.ts";
import { dayMilliseconds } from "../common/calendar.ts";
import { compareByCodePoint } from "../common/code-point-order.ts";
import { visibleScopes } from "../kernel/access.ts";
import type { Handle } from "../kernel/handle.ts";
import { readListPage } from "../kernel/lists.ts";
import { type Paging, toPage } from "../kernel/paging.ts";
import { fromIso } from "../kernel/time.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { type ConversationRow, type MessageRow, toConversationInfo, toMessage } from "./rows.ts";

/** Of two conversations with one id, that of the earlier scope. */
export async function findConversation(
  snapshot: Snapshot,
  sessionId: string,
): Promise<ConversationRow | undefined> {
  const found = await snapshot.read(
    visibleScopes(snapshot).map((scope) => ({ table: "conversations", keys: [[scope, sessionId]] }) as const),
  );
  return found.flat()[0];
}

export function conversationNotFound(sessionId: string): AgentDocsError {
  return new AgentDocsError(
    "not_found",
    `There is no conversation ${JSON.stringify(sessionId)}. List them for the right id.`,
    { id: sessionId },
  );
}

export async function listConversations(
  handle: Handle,
  snapshot: Snapshot,
  { since, until }: ConversationListInput,
  paging: Paging,
): Promise<Page<ConversationInfo>> {
  const from = fromIso(since) ?? undefined;
  const ranges = visibleScopes(snapshot).map(
    (scope) => ({ table: "conversations", index: "recent", prefix: [scope], from }) as const,
  );
  // A date with no time is that whole day.
  const end =
    until === undefined ? undefined : Date.parse(until) + (until.includes("T") ? 0 : dayMilliseconds - 1);
  const readAll = async (): Promise<ConversationRow[]> =>
    (await snapshot.read(ranges)).flat().filter((row) => row.startedAt <= Number(end));
  const parts = [{ ranges, filter: end === undefined ? undefined : { readAll } }];
  const newestFirst = (a: ConversationRow, b: ConversationRow): number =>
    b.updatedAt - a.updatedAt || compareByCodePoint(b.sessionId, a.sessionId);
  const { rows, total } = await readListPage(handle, snapshot, { parts, newestFirst }, paging);
  return toPage(rows.map(toConversationInfo), total, paging);
}

/** Those nearest to `centre` that fit in a page's bytes, in order. */
function withinBytes(rows: readonly MessageRow[], centre: number, bytes: number): MessageRow[] {
  let used = 0;
  return rows
    .toSorted((a, b) => Math.abs(a.position - centre) - Math.abs(b.position - centre))
    .filter((row, index) => {
      used += byteLength(row.text);
      return index === 0 || used <= bytes;
    })
    .sort((a, b) => a.position - b.position);
}

export async function getConversation(
  snapshot: Snapshot,
  limits: Limits,
  sessionId: string,
  { around, limit = limits.pageSize }: ConversationGetInput,
): Promise<ConversationWindow> {
  checkLimit(limits, "pageSize", limit, "Ask for fewer messages, and read on around the first or the last.");
  const keys = around === undefined ? [] : visibleScopes(snapshot).map((scope) => [scope, sessionId, around]);
  const [conversation, [named = []]] = await Promise.all([
    findConversation(snapshot, sessionId),
    snapshot.read(
      keys.length > 0
        ? [{ table: "messages", index: "id", keys, columns: ["scope", "position"] } as const]
        : [],
    ),
  ]);
  if (!conversation) throw conversationNotFound(sessionId);
  const { scope, messageCount } = conversation;
  const centre = around === undefined ? messageCount - 1 : named.find((row) => row.scope === scope)?.position;
  if (centre === undefined)
    throw new AgentDocsError(
      "not_found",
      `The conversation has no message ${JSON.stringify(around)}. Read it without around.`,
      { id: around ?? "" },
    );
  const from = Math.max(0, Math.min(centre - Math.floor((limit - 1) / 2), messageCount - limit));
  const [rows] = await snapshot.read([{ table: "messages", prefix: [scope, sessionId], from, limit }]);
  return {
    ...toConversationInfo(conversation),
    messages: withinBytes(rows, centre, limits.pageBytes).map(toMessage),
  };
}
