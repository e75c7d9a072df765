import { stripInvisible } from "../../common/invisible.ts";

const lineBreak = /\r\n|[\n\v\f\r\u0085\u2028\u2029]/g;
const angleBracket = /[<＜﹤‹〈〈⟨˂ᐸ❮❬❰≺≮](?=(.{0,48}))/gu;
const isPlain = /^[ -;=-~]*$/;

/** Any letter of another alphabet may stand for a Latin one that it looks like. */
function lookingLike(name: string): string {
  const asciiTwins: Record<string, string> = { m: "m|rn", o: "o|0", l: "[l1i]" };
  return Array.from(name, (letter) => `(?:${asciiTwins[letter] ?? letter}|[^\\P{L}a-z\\p{Script=Han}])`).join(
    "",
  );
}

const ownTag = new RegExp(`^(?:${["memory", "proposaloutcomes"].map(lookingLike).join("|")})`, "iu");

function startsOwnTag(following: string): boolean {
  return ownTag.test(following.normalize("NFKD").replace(/[^\p{L}\p{N}]/gu, ""));
}

/**
 * Stored text as a model may read it: with nothing that a person cannot see, no line of its own, and nothing that
 * looks like one of the tags around it.
 */
export function inert(text: string): string {
  if (isPlain.test(text)) return text;
  return stripInvisible(text.replace(lineBreak, "\\n")).replace(angleBracket, (bracket, following: string) =>
    startsOwnTag(following) ? "&lt;" : bracket,
  );
}
