import { nonAscii } from "./fold.ts";
import { contentWords } from "./tokenize.ts";

// A question word is rare in statements, so its rarity would make it look telling. These are those of widely
// written languages, less any that is also a name or an English word. English ones are stop words.
const inLatin = `wer wen wem wessen wann wo woher wohin warum wieso wie welche welcher welches welchem welchen viele
  qué quién quiénes cuál cuáles cuándo dónde cómo cuánto cuánta cuántos cuántas quem qual quais quando onde quanto quantos
  qui quoi quel quelle quels quelles quand pourquoi combien quale quali perché quanti când unde câte câți
  ne neden nedir neydi neyi nerede nereye nereden nasıl niçin hangi hangisi hangisidir kaç kaçtır kimdir kimdi kimin kadar
  gì nào đâu nhiêu apa siapa kapan mana bagaimana mengapa berapa`;
const inOtherScripts = `
  кто что чем чего когда где куда откуда почему зачем как какой какая какое какие каких каким какого какую каком каков
  какова каково каковы сколько кого кому кем τι ποιος ποια ποιο ποιοι ποιες ποιον πότε πού πώς γιατί πόσο πόσα πόσοι πόσες
  ما ماذا متى أين كيف لماذا كم هل أي هو هي מה מי מתי איפה איך למה כמה איזה क्या कौन किस किसने किसके कब कहाँ कैसे क्यों कितने कितना कितनी
  อะไร ใคร ไหน ใด เมื่อไร อย่างไร ทำไม กี่ เท่าไร`;

let latinTerms: ReadonlySet<string> | undefined;
let otherTerms: ReadonlySet<string> | undefined;

/** The other scripts are slow to tokenize the first time, so that waits for a term which needs them. */
export function isQuestionWord(term: string): boolean {
  latinTerms ??= new Set(contentWords(inLatin));
  if (!nonAscii.test(term)) return latinTerms.has(term);
  otherTerms ??= new Set(contentWords(inOtherScripts));
  return otherTerms.has(term);
}
