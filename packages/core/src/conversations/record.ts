import type { RecordInput } from "../api/conversations.ts";
import { digestText } from "../common/hash.ts";
import { writeScope } from "../kernel/access.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Transaction } from "../kernel/transaction.ts";
import { align, type SharedRun } from "./align.ts";
import { digestPurpose, type MessageRow } from "./rows.ts";
import { type MessagePlace, storeMessages } from "./write.ts";

/** How far back an edited message is looked for. */
const longestTail = 1000;

/** Where the provider keeps the history, the same question is a new turn, unless its answer goes on from the stored one. */
function alignPartial({ messages }: RecordInput, tail: readonly MessageRow[]): SharedRun | undefined {
  const run = align(messages, tail, Number.NaN);
  if (!run) return undefined;
  const [stored, given] = [tail[run.stored + run.length], messages[run.given + run.length]];
  return !stored || given?.text.startsWith(stored.text) ? run : undefined;
}

/** Adds what was said after tool results to the answer that `last` is, or that it waits for. */
function finishAnswer(
  handle: Handle,
  transaction: Transaction,
  destination: MessagePlace,
  last: MessageRow | undefined,
  { messages }: RecordInput,
): MessageRow[] {
  const begun = last?.role === "assistant" && last.recorded ? last : undefined;
  const text = [begun ?? [], messages]
    .flat()
    .map((said) => said.text)
    .filter((part) => part.trim() !== "")
    .join("\n\n");
  const place = { ...destination, position: begun?.position, previous: last };
  return storeMessages(handle, transaction, place, text ? [{ role: "assistant", text }] : []);
}

/** Gives the stored id of each of the transcript's messages. */
export async function recordTranscript(
  handle: Handle,
  transaction: Transaction,
  sessionId: string,
  input: RecordInput,
): Promise<(string | null)[]> {
  const { messages, skipped = 0, call, partial } = input;
  const scope = writeScope(handle);
  const lastMessages = { table: "messages", prefix: [scope, sessionId], reverse: true } as const;
  const [[conversation], [wasDeleted], latest] = await transaction.read([
    { table: "conversations", keys: [[scope, sessionId]] },
    { table: "deletedConversations", keys: [[scope, digestText(sessionId)]] },
    { ...lastMessages, limit: messages.length + 4 },
  ]);
  const ids: (string | null)[] = messages.map(() => null);
  const asked = messages.filter(({ role }) => role === "user").length;
  const purpose = digestPurpose(call);
  // A lone question with no tools, under another system prompt, asks for a title or comes from inside a tool.
  const isAside =
    asked === 1 &&
    call?.hasTools === false &&
    !partial &&
    ![undefined, "", purpose].includes(conversation?.purpose);
  if (asked === 0 && partial && conversation) {
    const [row] = finishAnswer(handle, transaction, { sessionId, conversation, purpose }, latest[0], input);
    return ids.map(() => row?.id ?? null);
  }
  if (asked === 0 || isAside) return ids;

  let tail = latest.toReversed();
  let run = partial ? alignPartial(input, tail) : align(messages, tail, skipped);
  if (
    (!run || (run.length === 1 && run.given > 0)) &&
    asked > 1 &&
    tail.length < (conversation?.messageCount ?? 0)
  ) {
    tail = (await transaction.read([{ ...lastMessages, limit: longestTail }]))[0].toReversed();
    run = align(messages, tail, skipped);
  }
  for (let index = 0; run && index < run.length; index++)
    ids[run.given + index] = tail[run.stored + index]?.id ?? null;

  const thisTurn = messages.findLastIndex(({ role }) => role === "user");
  const firstNew = run ? run.given + run.length : wasDeleted ? thisTurn : 0;
  // A call for a title may have ended before the chat's first turn did, and was taken for it.
  const followsAside =
    call?.hasTools && !partial && conversation?.purpose.startsWith("bare") && conversation.messageCount <= 2;
  const replaced = run ? tail.slice(run.stored + run.length) : followsAside ? tail : [];
  // What the host appended itself is never replaced.
  const position = replaced.every((row) => row.recorded) ? replaced[0]?.position : undefined;
  if (!conversation) transaction.restsOnNo("erasure");
  const previous = position === undefined ? tail.at(-1) : tail.find((row) => row.position === position - 1);
  const added = storeMessages(
    handle,
    transaction,
    { sessionId, conversation, position, purpose, previous },
    messages.slice(firstNew),
  );
  for (const [index, row] of added.entries()) ids[firstNew + index] = row.id;
  return ids;
}
