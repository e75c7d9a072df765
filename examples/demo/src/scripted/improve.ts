import type { Edit } from "@agent-docs/core";

interface Paragraph {
  ref: string;
  text: string;
}

const wantedEdits = 2;

const plainWords: Record<string, string> = {
  "in order to": "to",
  "due to the fact that": "because",
  "at this point in time": "now",
  "in the event that": "if",
  "a large number of": "many",
  "prior to": "before",
  "is able to": "can",
  "are able to": "can",
  utilize: "use",
  在目前这个时间点: "现在",
  由于这个原因: "因此",
  与此同时: "同时",
  除此之外: "此外",
  也就是说: "即",
};

const wordy = new RegExp(`(?<![a-z])(?:${Object.keys(plainWords).join("|")})(?![a-z])`, "g");
/** A short first clause, or else the first three words. */
const opening =
  /^\p{L}[\p{L}\p{N} '’-]{1,40}(?=[,:.](?:\s|$)|[，：。])|^\p{L}[\p{L}'’-]*(?: [\p{L}'’-]+){2}(?= )/u;

/** The paragraphs of prose in what getDocText showed, where a ref starts each block. */
function paragraphsIn(shown: string): Paragraph[] {
  const blocks = shown.matchAll(/^(\d+[a-z]{3}) (\p{L}.*(?:\r?\n(?!#?\d+[a-z]{3}\b|\[).+)*)/gmu);
  return Array.from(blocks, ([, ref = "", text = ""]) => ({ ref, text })).filter(
    ({ text }) => text.length < 1000 && !/\||^ *(-+|=+) *$/m.test(text),
  );
}

/**
 * Two edits for any document: plainer words where it finds wordy ones, else a paragraph's opening in bold,
 * else a line at either end.
 */
export function improvements(shown: string): Edit[] {
  const paragraphs = paragraphsIn(shown);
  const rewrites = [
    (text: string): string => text.replace(wordy, (phrase) => plainWords[phrase] ?? phrase),
    (text: string): string => text.replace(opening, (words) => `**${words.trimEnd()}**`),
  ];
  const updates = new Map<string, Edit>();
  for (const rewrite of rewrites) {
    for (const { ref, text } of paragraphs) {
      const content = rewrite(text);
      if (content !== text && !updates.has(ref)) updates.set(ref, { op: "update", ref, content });
    }
  }
  const isChinese = /\p{Script=Han}/u.test(shown);
  const additions: Edit[] = [
    { op: "insertBefore", ref: "@start", content: isChinese ? "**状态：** 草稿" : "**Status:** draft" },
    {
      op: "insertAfter",
      ref: "@end",
      content: isChinese ? "**下一步：** 请人审阅。" : "**Next step:** ask for a review.",
    },
  ];
  return [...updates.values(), ...additions].slice(0, wantedEdits);
}
