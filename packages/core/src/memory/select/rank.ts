import type { ContextInput } from "../../api/memory.ts";
import { holdsCredential } from "../../common/credentials.ts";
import { messageSource } from "../../conversations/index.ts";
import type { Handle } from "../../kernel/handle.ts";
import { startRanking } from "../../search/index.ts";
import { estimateTokens } from "../../tokens/estimate.ts";
import type { Excerpt } from "../render/lines.ts";
import type { MemoryNote } from "../rows.ts";
import { memorySource } from "../search-source.ts";
import { countShared, factWords } from "../words.ts";

export interface Recalled extends Excerpt {
  /** It has at least half of the words of the user's message. */
  isClose: boolean;
}

const excerptTokens = 70;
/** About as many messages are asked for as the budget has room for. */
const tokensPerMessage = 50;
const mostMessages = 200;
/** A message that scores under this share of the best one's matches by chance. */
const leastScore = 0.15;
/** Enough of a text to tell its script, or a message's subject. */
const sampleLength = 1000;
const smallTalk =
  /\b(?:hello|hi|hey|there|good|morning|afternoon|evening|night|thanks?|you|thx|ok(?:ay)?|yes|yeah|yep|no|nope|sure|great|cool|nice|perfect|please|continue|go on|(?:good)?bye)\b|[你您]好|早上好|晚上好|晚安|谢谢你?|多谢|好的|可以|是的|继续|再见|[嗯哦好对啊呀吧]/gi;

/** One round trip. The function that it gives takes two more for the memories that match, best first. */
export async function startMemoryRanking(
  handle: Handle,
  text: string,
  timeZone?: string,
): Promise<(limit: number) => Promise<MemoryNote[]>> {
  const ranking = await startRanking(handle, memorySource, { text, timeZone });
  return async (limit) => (await ranking.best(limit)).map(({ row }) => row);
}

/** What was said in other conversations that bears on `text`, best first. Three round trips. */
export async function recallExcerpts(
  handle: Handle,
  text: string,
  budget: number,
  { timeZone, sessionId }: ContextInput,
): Promise<Recalled[]> {
  const opening = text.slice(0, sampleLength);
  if (text === opening && !/[\p{L}\p{N}]/u.test(text.replace(smallTalk, ""))) return [];
  const ranking = await startRanking(handle, messageSource, { text, timeZone, exceptSession: sessionId });
  const hits = await ranking.best(Math.min(Math.ceil(budget / tokensPerMessage), mostMessages));
  const words = factWords(opening);
  return hits.flatMap(({ row: message, score }): Recalled[] => {
    if (message.muted || score < (hits[0]?.score ?? 0) * leastScore || message.text.trim() === "") return [];
    const sample = message.text.slice(0, sampleLength);
    const length = Math.round((excerptTokens * sample.length) / estimateTokens(sample));
    const cut = ranking.excerpt(message.text, length).replace(/^…|…$/g, "");
    const start = Math.max(message.text.indexOf(cut), 0);
    const end = start + cut.length;
    // A cut may have taken the name or the first characters by which a secret is known.
    if (holdsCredential(message.text.slice(Math.max(start - sampleLength, 0), end + length))) return [];
    return [{ message, start, end, isClose: 2 * countShared(words, factWords(cut)) >= words.size }];
  });
}
