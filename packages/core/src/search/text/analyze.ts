import { marks, type Posting } from "../index/postings.ts";
import { type Turn, traits } from "../rank/sessions.ts";
import { dayOf, monthTerm } from "./period.ts";
import { tokenize } from "./tokenize.ts";

/** What is indexed as one unit. */
export interface Passage {
  kind: "memory" | "title" | "heading" | "body";
  /** Markdown. */
  text: string;
  /** Words that weigh more: a title, tags or a key. */
  keywords: string;
  /** The heading above it. */
  heading: string;
  family: number;
  createdAt: number;
}

const keywordCount = 3;
const briefTermCount = 18;

const label = /^[\s*_]*((?:[\p{L}\p{N}.'-]{1,24} ?){1,3}?)[*_]*(?::[*_]*\s|：)/u;
const timeWords =
  /\b(?:yesterday|today|tonight|tomorrow|ago|recently|since|(?:week|weekend|month|year)s?|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:last|next|this) (?:night|morning|spring|summer|autumn|fall|winter)|january|february|april|june|july|august|september|october|november|december|(?:19|20)\d\d)\b|[昨今明前后去][天年晚]|[上下本这]个?(?:周|月|星期)|(?:周|星期)[一二三四五六日天]|\d ?[年月日号]/i;
/** A capital in the middle of a sentence, but not in a greeting; or a quoted title. */
const properName = /[a-z](?<!\b(?:[Hh]ey|[Hh]i|[Hh]ello|[Tt]hanks)) [A-Z][a-z]|["“《「]/;
const pointingWords =
  /\b(?:it|that|this|they|them|those|these|he|she|there|you|yes|yeah|no)\b|[它他她这那你]/i;

/** Markdown without the syntax that splits a word. */
function readable(markdown: string): string {
  return markdown.replace(/\\(?=[!-/:-@[-`{-~])|\*\*|~~/g, "");
}

function labelOf(text: string): string | undefined {
  const start = text.slice(0, 80);
  return /[:：]/.test(start) ? label.exec(start)?.[1] : undefined;
}

/** The passage's postings, by term. */
export function postingsOf({
  kind,
  text,
  keywords,
  heading,
  family,
  createdAt,
}: Passage): Map<string, Posting> {
  const tokens = tokenize(readable(text));
  let length = 0;
  for (const token of tokens) if (token.kind === "word" || token.kind === "character") length++;
  const shared = kind === "title" ? marks.title : kind === "memory" && timeWords.test(text) ? marks.timed : 0;

  const postings = new Map<string, Posting>();
  const add = (term: string, count: number, mark: number): void => {
    const posting = postings.get(term);
    if (!posting) postings.set(term, { count, length, marks: shared | mark, family });
    else {
      posting.count += count;
      posting.marks |= mark;
    }
  };
  for (const { term } of tokens) add(term, kind === "heading" ? keywordCount : 1, 0);
  for (const { term } of tokenize(keywords)) add(term, keywordCount, 0);
  for (const { term, kind } of tokenize(heading)) {
    if (kind !== "stop" && !postings.has(term)) add(term, 1, marks.heading);
  }
  if (kind === "memory") {
    for (const { term } of tokenize(labelOf(text) ?? "")) add(term, 0, marks.label);
    const day = dayOf(createdAt);
    postings.set(monthTerm(day), { count: 1, length, marks: shared, family: day });
  }
  return postings;
}

/** How a memory stands to those around it in its session. */
export function traitsOf(text: string, termCount: number): Turn["traits"] {
  return (
    (/[?？]/.test(text) ? traits.asks : 0) |
    (labelOf(text) !== undefined || pointingWords.test(text) ? traits.leans : 0) |
    (termCount < briefTermCount ? traits.brief : 0) |
    (properName.test(text) ? traits.names : 0) |
    (timeWords.test(text) ? traits.timed : 0)
  );
}
