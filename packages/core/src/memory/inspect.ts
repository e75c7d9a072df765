import type { ConversationInput, InspectTarget, MemoryInspection } from "../api/memory.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { findRewritten } from "./remember/remember.ts";
import { readMemories, toStoredMemory } from "./rows.ts";
import {
  chainMessages,
  type Entry,
  findTip,
  nameConversation,
  readEntries,
  tracePath,
} from "./turn/entries.ts";

/** The entries that the conversation's latest prompt holds. */
async function readPath(snapshot: Snapshot, { sessionId, messages }: ConversationInput): Promise<Entry[]> {
  if (sessionId === undefined && messages === undefined) return [];
  const chain = chainMessages(messages ?? []);
  const entries = await readEntries(snapshot, nameConversation(sessionId, chain));
  // Where the provider keeps the history, an entry has the hash of its own turn's messages alone.
  const partial = entries.findLast(({ hash, message }) => hash === chain.at(-1) && message >= chain.length);
  return tracePath(entries, messages ? (partial ?? findTip(entries, chain, "tools")) : entries.at(-1));
}

/** One round trip. */
export function inspectMemory(
  handle: Handle,
  target: InspectTarget,
  conversation: ConversationInput,
): Promise<MemoryInspection> {
  return handle.read(async (snapshot) => {
    const [row, path] = await Promise.all([
      "id" in target
        ? readMemories(snapshot, [target.id]).then(([found]) => found)
        : findRewritten(handle, snapshot, target),
      readPath(snapshot, conversation),
    ]);
    if (!row || row.deleted) return { memory: null, shownVersion: null };
    const shown = path
      .flatMap((entry) => entry.memories)
      .findLast(({ id, clipped }) => id === row.id && !clipped);
    return { memory: toStoredMemory(snapshot, row), shownVersion: shown?.version ?? null };
  });
}
