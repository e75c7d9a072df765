export type Random = () => number;

/** A seeded source of numbers in [0, 1). */
export function seeded(seed: number): Random {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

export function pick<Item>(random: Random, items: readonly Item[]): Item {
  return items[Math.floor(random() * items.length)] as Item;
}

const commonWords = "the of and to a in is that for it with as was on at by we this from be".split(" ");
const syllables = "ba con dil fen gor hu jo kal lum mor nep ox pra quin ros sul tam ur vek wol".split(" ");
const vocabularySize = 20_000;

/** A made-up word. Their frequencies follow Zipf's law, as real words' do. */
export function word(random: Random): string {
  let text = "";
  for (
    let rank = Math.floor(vocabularySize ** random()) + syllables.length;
    rank > 0;
    rank = Math.floor(rank / syllables.length)
  ) {
    text += syllables[rank % syllables.length];
  }
  return text;
}

/** About two words in five are English stop words. */
export function sentence(random: Random, words = 8 + Math.floor(random() * 12)): string {
  const text = Array.from({ length: words }, () =>
    random() < 0.4 ? pick(random, commonWords) : word(random),
  ).join(" ");
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

export function chineseSentence(random: Random, characters = 12 + Math.floor(random() * 20)): string {
  return `${Array.from({ length: characters }, () => String.fromCodePoint(0x4e00 + Math.floor(3000 ** random()))).join("")}。`;
}

export function paragraph(random: Random): string {
  const marked = pick(random, [
    "",
    ` **${word(random)}**`,
    ` \`${word(random)}\``,
    ` [${word(random)}](/${word(random)})`,
  ]);
  return `${sentence(random)}${marked} ${sentence(random)}`;
}

function block(random: Random): string {
  const lines = (count: number, line: () => string): string => Array.from({ length: count }, line).join("\n");
  const kind = random();
  if (kind < 0.12) return `## ${sentence(random, 4).slice(0, -1)}`;
  if (kind < 0.24) return lines(4, () => `- ${sentence(random, 7)}`);
  if (kind < 0.3) return `\`\`\`js\n${lines(4, () => `const ${word(random)} = ${word(random)}();`)}\n\`\`\``;
  if (kind < 0.33) return `> ${sentence(random)}`;
  if (kind < 0.36)
    return `| Name | Note |\n| --- | --- |\n${lines(3, () => `| ${word(random)} | ${sentence(random, 4)} |`)}`;
  return kind < 0.42 ? chineseSentence(random) + chineseSentence(random) : paragraph(random);
}

/** Markdown of about `bytes`: paragraphs in two languages, headings, lists, code, quotes and tables. */
export function markdownDocument(bytes: number, seed = 1): string {
  const random = seeded(seed);
  const encoder = new TextEncoder();
  const blocks = ["# Notes"];
  for (let size = 0; size < bytes; ) {
    const next = block(random);
    blocks.push(next);
    size += encoder.encode(next).length + 2;
  }
  return `${blocks.join("\n\n")}\n`;
}

/** Short texts, as memories are. */
export function shortTexts(count: number, seed = 1): string[] {
  const random = seeded(seed);
  return Array.from({ length: count }, () => sentence(random));
}
