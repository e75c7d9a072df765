import { AgentDocsError } from "../api/errors.ts";
import type { CompareInput, MemoryReview, ReviewInput } from "../api/memory.ts";
import { foldKey, foldText } from "../documents/memory-digests.ts";
import { readDocument } from "../documents/rows.ts";
import type { Handle } from "../kernel/handle.ts";
import { makeStyle } from "./render/style.ts";
import type { MemoryNote } from "./rows.ts";
import { packAll } from "./select/packing.ts";
import { startMemoryRanking } from "./select/rank.ts";
import { type Survey, startSurvey } from "./select/survey.ts";
import { readBudgetInUse } from "./turn/entries.ts";
import { countShared, factWords, withoutSubject } from "./words.ts";

const candidates = 20;
const mostSimilar = 3;
const leastLikeness = 0.5;
/** What a line takes besides its text: an id, and at worst a heading. */
const lineOverhead = 15;

/**
 * From 0 to 1: the Dice coefficient of the texts' words. Texts that open alike may be two values of one fact,
 * however long the values are, as "Lives in Lyon" and "Lives in Rio de Janeiro".
 */
function measureLikeness(text: string, other: string): number {
  const [words, others] = [factWords(text), factWords(other)];
  const dice = (2 * countShared(words, others)) / Math.max(words.size + others.size, 1);
  const [a = "", b = ""] = [text, other]
    .map((one) => foldText(withoutSubject(one)))
    .sort((x, y) => x.length - y.length);
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length >= Math.max(a.length / 2, 2) ? Math.max(dice, leastLikeness) : dice;
}

/** `isSelf` tells the memory that holds the text, or that will. Three round trips. */
function compare(
  handle: Handle,
  content: string,
  given: number | undefined,
  isSelf: (note: MemoryNote) => boolean,
): Promise<MemoryReview> {
  return handle.read(async (snapshot) => {
    const readStock = async (): Promise<Pick<Survey, "isCurrent"> & { overBudget: boolean }> => {
      const style = makeStyle(handle, { budget: given ?? (await readBudgetInUse(snapshot)) });
      const { isCurrent, exceedsBudget, finish } = await startSurvey(handle, snapshot, style);
      const survey = exceedsBudget ? undefined : await finish();
      const all = survey && packAll(style, survey);
      const added = survey?.newest.some(isSelf) ? 0 : style.measure(content) + lineOverhead;
      return { isCurrent, overBudget: !all || all.used + added > all.room };
    };
    const [{ isCurrent, overBudget }, near] = await Promise.all([
      readStock(),
      startMemoryRanking(handle, content).then((best) => best(candidates)),
    ]);
    const similar = near
      .filter((note) => !isSelf(note) && isCurrent(note))
      .map((note) => ({ note, likeness: measureLikeness(content, note.text ?? "") }))
      .filter(({ likeness }) => likeness >= leastLikeness)
      .sort((a, b) => b.likeness - a.likeness)
      .slice(0, mostSimilar)
      .map(({ note }) => ({ id: note.id, key: note.key, content: note.text ?? "" }));
    return { similar, overBudget };
  });
}

export function compareMemory(handle: Handle, { content, key, budget }: CompareInput): Promise<MemoryReview> {
  const folded = foldText(content);
  return compare(handle, content, budget, (note) =>
    key !== undefined && note.key !== null
      ? foldKey(key) === foldKey(note.key)
      : foldText(note.text ?? "") === folded,
  );
}

export async function reviewMemory(
  handle: Handle,
  id: string,
  { budget }: ReviewInput,
): Promise<MemoryReview> {
  const { row, content } = await handle.read((snapshot) => readDocument(snapshot, id));
  if (row.type !== "memory")
    throw new AgentDocsError("invalid_input", "That is a document. Pass a memory's id.", { id });
  return compare(handle, content, budget, (note) => note.id === id);
}
