import { AgentDocsError } from "../api/errors.ts";
import type {
  Remembered,
  RememberInput,
  SaveLearnedInput,
  Unlearned,
  UnlearnedInput,
} from "../api/memory.ts";
import { digestText } from "../common/hash.ts";
import { foldText } from "../documents/memory-digests.ts";
import { writeScope } from "../kernel/access.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Snapshot, Transaction } from "../kernel/transaction.ts";
import type { Row } from "../storage/tables.ts";
import { rememberAllIn } from "./remember/remember.ts";
import { isExpired, liveMemories, memoryRowColumns, toStoredMemory } from "./rows.ts";
import { startMemoryRanking } from "./select/rank.ts";

/** How many memories of each kind the learner sees: those that match, those with a key, and the latest. */
const shown = { near: 12, keyed: 12, latest: 4 };

/** `repeats` counts the same text earlier in the conversation: a user may say again what had changed meanwhile. */
export function digestMessage(text: string, repeats = 0): string {
  return digestText(`${repeats}:${foldText(text)}`);
}

export function learnedMark(
  scope: string,
  digest: string,
  sessionId: string | undefined,
): Row<"learnedMessages"> {
  return { scope, digest, session: sessionId === undefined ? "" : digestText(sessionId) };
}

/** A message with no session counts as the same one in any session. */
async function readLearned(
  snapshot: Snapshot,
  sessionId: string | undefined,
  digests: readonly string[],
): Promise<Set<string>> {
  const scope = writeScope(snapshot);
  const keys = [...new Set(digests)].flatMap((digest) =>
    sessionId === undefined
      ? [[scope, digest]]
      : [
          [scope, digest, ""],
          [scope, digest, learnedMark(scope, digest, sessionId).session],
        ],
  );
  if (keys.length === 0) return new Set();
  const [rows] = await snapshot.read([{ table: "learnedMessages", keys }]);
  return new Set(rows.map((row) => row.digest));
}

export function findUnlearned(handle: Handle, { sessionId, messages }: UnlearnedInput): Promise<Unlearned> {
  const digests = messages.map((text, index) =>
    digestMessage(text, messages.slice(0, index).filter((earlier) => earlier === text).length),
  );
  return handle.read(async (snapshot) => {
    const learned = await readLearned(snapshot, sessionId, digests);
    const unlearned = digests.flatMap((digest, index) => (learned.has(digest) ? [] : { index, digest }));
    if (unlearned.length === 0) return { messages: [], memories: [] };

    const scope = writeScope(snapshot);
    const latest = { table: "documents", columns: memoryRowColumns, reverse: true } as const;
    const query = unlearned.map(({ index }) => messages[index]).join("\n");
    const [near, lists] = await Promise.all([
      startMemoryRanking(handle, query).then((best) => best(shown.near)),
      snapshot.read([
        { ...latest, index: "keyed", prefix: [scope, 0], limit: shown.keyed },
        { ...liveMemories(scope), ...latest, limit: shown.latest },
      ]),
    ]);
    const rows = new Map([near, ...lists].flat().map((row) => [row.id, row]));
    const current = [...rows.values()].filter((row) => !isExpired(row, snapshot.now));
    return { messages: unlearned, memories: current.map((row) => toStoredMemory(snapshot, row)) };
  });
}

/** A conversation may be deleted while the learner's model answers. Its words must not come back as quotes. */
async function dropErasedQuotes(
  transaction: Transaction,
  sessionId: string | undefined,
  memories: readonly RememberInput[],
): Promise<readonly RememberInput[]> {
  if (sessionId === undefined || memories.length === 0) return memories;
  const scope = writeScope(transaction);
  const ids = new Set(memories.map(({ source }) => source?.messageId ?? ""));
  const [[wasDeleted], stored] = await transaction.read([
    { table: "deletedConversations", keys: [[scope, digestText(sessionId)]] },
    {
      table: "messages",
      index: "id",
      keys: Array.from(ids, (id) => [scope, sessionId, id]),
      columns: ["id"],
    },
  ]);
  transaction.restsOnNo("erasure");
  return memories.map((memory) =>
    wasDeleted && !stored.some(({ id }) => id === memory.source?.messageId)
      ? { ...memory, source: undefined }
      : memory,
  );
}

export async function saveLearned(
  handle: Handle,
  transaction: Transaction,
  { sessionId, digests, memories }: SaveLearnedInput,
): Promise<Remembered[]> {
  const [learned, inputs] = await Promise.all([
    readLearned(transaction, sessionId, digests),
    dropErasedQuotes(transaction, sessionId, memories),
  ]);
  if (learned.size > 0)
    throw new AgentDocsError(
      "conflict",
      "Another call has learned from these messages, and nothing was written.",
    );
  const marks = [...new Set(digests)].map((digest) => learnedMark(writeScope(handle), digest, sessionId));
  for (const { scope, digest, session } of marks)
    transaction.restsOn({
      range: { table: "learnedMessages", prefix: [scope, digest, session] },
      exists: false,
    });
  transaction.put("learnedMessages", marks);
  return rememberAllIn(handle, transaction, inputs, { agent: true, sessionId });
}
