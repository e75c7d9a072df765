import type { RememberInput } from "../../api/memory.ts";
import { digestText } from "../../common/hash.ts";
import type { Snapshot } from "../../kernel/transaction.ts";

/**
 * The inputs without the words that they quote from a deleted conversation, as when it is deleted while a learner's
 * model answers. A message that was stored since may be quoted. `ownSession` is for inputs that name none.
 */
export async function dropErasedQuotes(
  snapshot: Snapshot,
  scope: string,
  inputs: readonly RememberInput[],
  ownSession: string | undefined,
): Promise<readonly RememberInput[]> {
  const quoted = (input: RememberInput): string | undefined =>
    input.source?.quote === undefined ? undefined : (input.sessionId ?? ownSession);
  const sessions = new Set(inputs.flatMap((input) => quoted(input) ?? []));
  if (sessions.size === 0) return inputs;
  const keys = Array.from(sessions, (sessionId) => [scope, digestText(sessionId)]);
  const [deleted] = await snapshot.read([{ table: "deletedConversations", keys }]);
  snapshot.restsOnNo("erasure");
  const digests = new Set(deleted.map(({ digest }) => digest));
  const check = async (input: RememberInput): Promise<RememberInput> => {
    const [sessionId, messageId] = [quoted(input), input.source?.messageId];
    if (sessionId === undefined || !digests.has(digestText(sessionId))) return input;
    const [[message]] = await snapshot.read([
      { table: "messages", index: "id", prefix: [scope, sessionId, messageId ?? ""], columns: ["id"] },
    ]);
    return message ? input : { ...input, source: messageId === undefined ? undefined : { messageId } };
  };
  return Promise.all(inputs.map(check));
}
