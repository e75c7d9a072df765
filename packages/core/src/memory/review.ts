import { AgentDocsError } from "../api/errors.ts";
import type { MemoryReview, ReviewInput } from "../api/memory.ts";
import { readDocument } from "../documents/rows.ts";
import type { Handle } from "../kernel/handle.ts";
import { termsOf } from "../search/index.ts";
import { recalling } from "./context.ts";
import { isExpired } from "./lines.ts";
import { notesOf, rowsOf } from "./notes.ts";
import { styleOf } from "./packing.ts";
import { budgetInUse } from "./sessions.ts";

const candidates = 20;
const mostSimilar = 3;
const leastOverlap = 0.6;

/** The Dice coefficient: 1 for the same terms, 0 for none in common. */
function overlap(terms: ReadonlySet<string>, text: string): number {
  const others = new Set(termsOf(text));
  const shared = [...others].filter((term) => terms.has(term)).length;
  return (2 * shared) / Math.max(terms.size + others.size, 1);
}

export async function reviewMemory(handle: Handle, id: string, input: ReviewInput): Promise<MemoryReview> {
  const { row, content } = await handle.read((snapshot) => readDocument(snapshot, id));
  if (row.type !== "memory")
    throw new AgentDocsError("invalid_input", "That is a document. Pass a memory's id.", { id });
  const budget = input.budget ?? (await handle.read(budgetInUse));
  const terms = new Set(termsOf(content));

  return recalling(handle, styleOf(handle, { budget }), content, async ({ snapshot, relevant, survey }) => {
    if (!relevant) return undefined;
    const rows = await rowsOf(snapshot, relevant.slice(0, candidates));
    const others = rows.filter(
      (other) => other.id !== id && !other.deleted && !isExpired(other, snapshot.now),
    );
    const similar = (await notesOf(snapshot, others))
      .map((note) => ({ note, score: overlap(terms, note.content) }))
      .filter(({ score }) => score >= leastOverlap)
      .sort((a, b) => b.score - a.score)
      .slice(0, mostSimilar)
      .map(({ note }) => ({ id: note.id, key: note.key, content: note.content }));
    return { similar, overBudget: !(await survey()).whole };
  });
}
