import type { Utterance } from "./utterances.ts";

/** Words that frame a fact and say nothing of it, which a learner may add to what the user said. */
const framing = new RegExp(
  [
    "\\b(?:the|user|and|for|with|from|that|this|they|their|them|you|your|not|has|have|had|are|was|were|does|will|who|when|about|also|now|since|until|longer)\\b",
    "\\b(?:(?:dis)?lik|lov|liv|nam|us|hat)(?:e|es|ed|ing)\\b|\\b(?:prefer|enjoy|want|work|call|plan|own|need|should|always|never|currently)\\w{0,4}\\b",
    "\\b(?:jan|febr)uary|\\b(?:march|april|may|june|july|august|(?:septem|octo|novem|decem)ber)\\b|\\b\\d{4}(?:-\\d\\d){0,2}\\b|\\d+[年月日]",
    "用户|喜欢|希望|称呼|名字|偏好|计划|目前|现在|[被的是在有了和不住叫于为]",
  ].join("|"),
  "g",
);
const unspaced = "\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}\\p{Script=Hangul}\\p{Script=Thai}";
const word = new RegExp(
  `[${unspaced}]|[^\\P{L}${unspaced}][^\\P{L}${unspaced}]+[+#]*|\\b[cr]\\b|\\p{N}+`,
  "gu",
);
const little = /^(?:a[mnst]|b[ey]|do|i[fnst]|m[ey]|no|o[fnr]|so|to|up|we)$/;
/** A word's start stands for all its forms, in any language. */
const stemLength = 4;
/** The share of a fact's words that must come from the conversation. */
const leastSupport = 0.5;

const subject = /^\s*(?:(?:(?:the )?user(?:['’]s)?|i(?:['’]m)?|my)\s+)?(?:(?:am|is)\s+)?(?:(?:用户|我)的?)?/i;

const question = /^\W*(?:what|which|who|where|when|how|why|do|did|am)\b|[?？吗呢]\s*$|什么|哪/i;

/** Letters, digits and the signs of "C++" and "C#". A model may copy spacing, letter case and punctuation loosely. */
export function foldWords(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}+#]+/gu, "");
}

/** Alike for "I live in Lisbon", "The user lives in Lisbon" and "Lives in Lisbon", as a tool and the learner may put it. */
export function foldFact(text: string): string {
  return foldWords(
    text
      .replace(subject, "")
      .replace(/\bhave\b/gi, "has")
      .replace(/(?<=[a-z]{3})s\b/gi, ""),
  );
}

function findStems(text: string): Set<string> {
  const words = text.normalize("NFKC").toLowerCase().replace(framing, " ").match(word) ?? [];
  return new Set(
    words.filter((one) => !little.test(one)).map((one) => one.replace(/(?<=...)s$/, "").slice(0, stemLength)),
  );
}

/** The latest of the user's messages that holds the quote. */
export function findQuoted(utterances: readonly Utterance[], quote: string): Utterance | undefined {
  const folded = foldWords(quote);
  return folded.length < 2
    ? undefined
    : utterances.findLast(({ words }) => foldWords(words).includes(folded));
}

/**
 * Whether the fact is made of what the user said. A true quote is not enough: "hello" could stand beside anything.
 * The question that they answered and the memory that they changed may supply words, but never all of them.
 */
export function isGrounded(
  { content, quote }: { content: string; quote: string },
  { words, context }: Utterance,
  replaced = "",
): boolean {
  const stems = [...findStems(content)];
  const said = findStems(words);
  // A question, such as "what food do I like?", lends its words to any answer. A fact within one is there in full.
  const least = question.test(quote) ? 1 : leastSupport;
  const around = findStems(`${context}\n${replaced}`);
  const supported = stems.filter((stem) => said.has(stem) || around.has(stem));
  return stems.some((stem) => said.has(stem)) && supported.length >= stems.length * least;
}
