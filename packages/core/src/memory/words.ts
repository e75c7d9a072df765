import { contentWords } from "../search/index.ts";

/** Whom nearly every memory is about. */
const subject = /\b(?:the )?user(?:['’]s)?\b|用户的?|用戶的?/gi;

export function withoutSubject(text: string): string {
  return text.replace(subject, " ").trim();
}

/** The words that carry a text's meaning, as search folds them. */
export function factWords(text: string): Set<string> {
  return new Set(contentWords(withoutSubject(text)));
}

export function countShared(words: ReadonlySet<string>, others: ReadonlySet<string>): number {
  return [...words].filter((word) => others.has(word)).length;
}
