import { AgentDocsError } from "../api/errors.ts";
import type { Remembered, SaveLearnedInput, Unlearned, UnlearnedInput } from "../api/memory.ts";
import { digestText } from "../common/hash.ts";
import { foldText } from "../documents/memory-digests.ts";
import { writeScope } from "../kernel/access.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Snapshot, Transaction } from "../kernel/transaction.ts";
import type { Row } from "../storage/tables.ts";
import { rememberAllIn } from "./remember/remember.ts";
import { isExpired, liveMemories, readMemories, toStoredMemory } from "./rows.ts";
import { startMemoryRanking } from "./select/rank.ts";

/** How many memories of each kind the learner sees: those that match, those with a key, and the latest. */
const mostShown = { near: 12, keyed: 12, latest: 4 };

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
    const latest = { table: "documents", columns: ["id"], reverse: true } as const;
    const query = unlearned.map(({ index }) => messages[index]).join("\n");
    const [near, lists] = await Promise.all([
      startMemoryRanking(handle, query).then((best) => best(mostShown.near)),
      snapshot.read([
        { ...latest, index: "keyed", prefix: [scope, 0], limit: mostShown.keyed },
        { ...liveMemories(scope), ...latest, limit: mostShown.latest },
      ]),
    ]);
    const rows = await readMemories(
      snapshot,
      [near, ...lists].flat().map(({ id }) => id),
    );
    const current = rows.filter((row) => !row.deleted && !isExpired(row, snapshot.now));
    return { messages: unlearned, memories: current.map((row) => toStoredMemory(snapshot, row)) };
  });
}

export async function saveLearned(
  handle: Handle,
  transaction: Transaction,
  { sessionId, digests, memories }: SaveLearnedInput,
): Promise<Remembered[]> {
  const learned = await readLearned(transaction, sessionId, digests);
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
  return rememberAllIn(handle, transaction, memories, { agent: true, sessionId });
}
