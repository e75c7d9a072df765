// Conversations in an export: a list of small items, each one row of a table.
import * as z from "zod/v4";
import { messageRole } from "../api/conversations.ts";
import { AgentDocsError } from "../api/errors.ts";
import { storedTime } from "../api/transfer.ts";
import { identifier, text } from "../api/values.ts";
import { groupBy } from "../common/group-by.ts";
import { pace } from "../common/pace.ts";
import { isUnlimited, seesScope } from "../kernel/access.ts";
import type { Handle } from "../kernel/handle.ts";
import { type Snapshot, type Transaction, thisCommit } from "../kernel/transaction.ts";
import { toMessage } from "./rows.ts";
import { describeMessages } from "./write.ts";

const scope = text.max(256);
const message = z.strictObject({
  kind: z.literal("message"),
  scope,
  sessionId: identifier,
  id: identifier,
  role: messageRole,
  text,
  name: identifier.nullable(),
  at: storedTime,
  recorded: z.boolean(),
  muted: z.boolean(),
});
const learned = z.strictObject({ kind: z.literal("learned"), scope, digest: identifier, session: scope });
const deleted = z.strictObject({ kind: z.literal("deleted"), scope, digest: identifier });
const item = z.discriminatedUnion("kind", [message, learned, deleted]);

type Item = z.output<typeof item>;

const batchSize = 100;

async function* readItems(
  _handle: Handle,
  snapshot: Snapshot,
  scopes: string[] | "all",
): AsyncIterable<Item[]> {
  for (const prefix of scopes === "all" ? [[]] : scopes.map((name) => [name])) {
    const [conversations, learnedRows, deletedRows] = await snapshot.read([
      { table: "conversations", prefix, columns: ["scope", "sessionId", "messageCount"] },
      { table: "learnedMessages", prefix },
      { table: "deletedConversations", prefix },
    ]);
    for (const { scope, sessionId, messageCount } of conversations) {
      for (let from = 0; from < messageCount; from += batchSize) {
        const [rows] = await snapshot.read([
          { table: "messages", prefix: [scope, sessionId], from, limit: batchSize },
        ]);
        yield rows.map((row) => ({
          kind: "message",
          scope,
          sessionId,
          ...toMessage(row),
          recorded: row.recorded === 1,
          muted: row.muted === 1,
        }));
      }
    }
    yield learnedRows.map(({ scope, digest, session }) => ({ kind: "learned", scope, digest, session }));
    yield deletedRows.map(({ scope, digest }) => ({ kind: "deleted", scope, digest }));
  }
}

function distinct<Value>(values: readonly Value[]): Value[] {
  return [...new Map(values.map((value) => [JSON.stringify(value), value])).values()];
}

async function writeItems(handle: Handle, transaction: Transaction, items: Item[]): Promise<void> {
  if (items.length === 0) return;
  if (!isUnlimited(handle) && items.some((one) => !seesScope(handle, one.scope)))
    throw new AgentDocsError(
      "forbidden",
      "The export has conversations of another scope. Import it on a handle with no scope.",
    );
  const messages = items.filter((one) => one.kind === "message");
  const conversations = groupBy(messages, ({ scope, sessionId }) => JSON.stringify([scope, sessionId]));
  const keys = Array.from(conversations.keys(), (key) => JSON.parse(key) as string[]);
  const [[taken] = []] = await transaction.read(
    keys.length > 0 ? [{ table: "conversations", keys, columns: ["sessionId"] } as const] : [],
  );
  if (taken)
    throw new AgentDocsError(
      "conflict",
      `The conversation ${JSON.stringify(taken.sessionId)} is here already. Delete it first.`,
      { id: taken.sessionId },
    );

  for (const group of conversations.values()) {
    const rows = group.map(({ kind: _, at, recorded, muted, ...said }, position) => ({
      ...said,
      position,
      seq: thisCommit,
      at: Date.parse(at),
      recorded: Number(recorded),
      muted: Number(muted),
    }));
    transaction.put("messages", rows);
    transaction.put("conversations", describeMessages(rows));
    await pace();
  }
  transaction.put(
    "learnedMessages",
    distinct(items.flatMap(({ kind, ...row }) => ("session" in row ? row : []))),
  );
  transaction.put(
    "deletedConversations",
    distinct(
      items.flatMap((one) => (one.kind === "deleted" ? { scope: one.scope, digest: one.digest } : [])),
    ),
  );
}

export const conversationTransfer = { schema: item, read: readItems, write: writeItems };
