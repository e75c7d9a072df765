/** For each character of `text`, the single characters that count as it in any letter case. */
export function caseVariants(text: string): string[][] {
  return Array.from(text, (character) => {
    const upper = character.toUpperCase();
    const variants = new Set([character, character.toLowerCase(), upper, upper.toLowerCase()]);
    return [...variants].filter((variant) => Array.from(variant).length === 1);
  });
}

/** The `contains` filter of a range, for storages that filter in JavaScript. */
export function containsPattern(text: string): RegExp {
  const escaped = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  const classes = caseVariants(text).map((variants) => `[${variants.map(escaped).join("")}]`);
  return new RegExp(classes.join(""), "u");
}
