import { marks } from "./postings.ts";

/** The query names who speaks. */
const namedWeight = 1.6;
/** The query asks when, and the passage tells a time. */
const timedWeight = 1.3;
const personalWeight = 1.15;
/** It gives about 3 points of recall on `beam`, and none on `locomo`. */
const lastingWeight = 1.35;

/** What a memory's or a message's marks make of its score. */
export function weighWording(bits: number, asksWhen: boolean): number {
  return (
    (bits & marks.naming ? namedWeight : 1) *
    (bits & marks.timed && asksWhen ? timedWeight : 1) *
    (bits & marks.personal ? personalWeight : 1) *
    (bits & marks.lasting ? lastingWeight : 1)
  );
}
