export const nonAscii = /[^\0-\x7f]/;

/** Accents, Hebrew and Arabic vowel points, the Arabic stretch, the nukta, and characters that do not show. */
const ignored =
  /[\u0300-\u036f]|[\u0591-\u05bd]|\u05bf|[\u05c1-\u05c2]|\u05c7|[\u064b-\u065f]|\u0670|\u0640|\u093c|(?!\u200b)\p{DI}/gu;

/** Letters with a second form that Unicode does not take apart: each form, then the plain one. */
const plainForms = new Map(
  "ßss æae œoe øo łl đd ðd þth ħh ıi ςσ ’' ʼ' ךכ םמ ןנ ףפ ץצ ةه ىي یي کك ٱا"
    .split(" ")
    .map((pair) => [pair.charAt(0), pair.slice(1)]),
);
const variantForms = new RegExp(`[${[...plainForms.keys()].join("")}ァ-ヶ]|(?![0-9])\\p{Nd}`, "gu");
const katakanaToHiragana = "ぁ".charCodeAt(0) - "ァ".charCodeAt(0);
const digit = /\p{Nd}/u;

/** Unicode keeps each script's digits in a run from zero to nine. */
function digitValue(code: number): number {
  let zero = code;
  while (digit.test(String.fromCodePoint(zero - 1))) zero--;
  return (code - zero) % 10;
}

function toPlainForm(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  if (digit.test(character)) return String(digitValue(code));
  return plainForms.get(character) ?? String.fromCharCode(code + katakanaToHiragana);
}

/** Removes the differences that search ignores: letter case, accents, and other ways to write a letter or digit. */
export function fold(text: string): string {
  if (!nonAscii.test(text)) return text.toLowerCase();
  return (
    text
      .replaceAll("™", " ")
      .normalize("NFKD")
      .toLowerCase()
      .replace(ignored, "")
      .replace(variantForms, toPlainForm)
      // Unicode splits this Thai vowel and never joins it again, and words are not found without it.
      .replaceAll("\u0e4d\u0e32", "\u0e33")
      .normalize("NFC")
  );
}
