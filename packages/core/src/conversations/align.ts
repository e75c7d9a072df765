import type { MessageRow } from "./rows.ts";

type Said = Pick<MessageRow, "role" | "text">;

/** A stretch in which the transcript and the stored messages agree. It starts with a message of the user's. */
export interface SharedRun {
  /** Where it starts in each. */
  given: number;
  stored: number;
  length: number;
}

/** What a run is worth beyond its length if it deletes no message of the user's, and again if it is where expected. */
const bonus = 2.5;

function isSame(a: Said | undefined, b: Said | undefined): boolean {
  return a !== undefined && a.role === b?.role && a.text === b.text;
}

function findRuns(transcript: readonly Said[], tail: readonly MessageRow[]): SharedRun[] {
  return transcript.flatMap((message, given) =>
    tail.flatMap((row, stored): SharedRun[] => {
      if (message.role !== "user" || !isSame(message, row)) return [];
      let length = 1;
      while (isSame(transcript[given + length], tail[stored + length])) length++;
      return [{ given, stored, length }];
    }),
  );
}

/**
 * The run after which the transcript goes its own way, if any. A host may have trimmed or summarised its history, and
 * a user may say "ok" many times, so one message in common counts only if it is the user's latest.
 */
export function align(
  transcript: readonly Said[],
  tail: readonly MessageRow[],
  skipped: number,
): SharedRun | undefined {
  const lastAsked = tail.findLastIndex((row) => row.role === "user");
  const reachesEnd = (run: SharedRun): boolean => run.stored + run.length > lastAsked;
  const isExpected = (run: SharedRun): boolean => tail[run.stored]?.position === skipped + run.given;
  const score = (run: SharedRun): number =>
    run.length +
    (reachesEnd(run) && (run.given === 0 || run.length > 1) ? bonus * (isExpected(run) ? 2 : 1) : 0);
  const runs = findRuns(transcript, tail)
    .filter((run) => run.length > 1 || reachesEnd(run))
    .sort((a, b) => score(b) - score(a) || b.stored - a.stored);
  const follows = (run: SharedRun, last: SharedRun): boolean =>
    run.given >= last.given + last.length && run.stored >= last.stored + last.length && run.length > 1;
  let [best] = runs;
  for (let next = best; next; next = runs.find((run) => best && follows(run, best))) best = next;
  return best;
}
