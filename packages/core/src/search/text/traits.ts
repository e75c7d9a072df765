// What the wording of a memory or a message tells about it, in English and Chinese.

const label = /^[\s*_]*((?:[\p{L}\p{N}.'-]{1,24} ?){1,3}?)[*_]*(?::[*_]*\s|：)/u;
const timeWords =
  /\b(?:yesterday|today|tonight|tomorrow|ago|recently|since|(?:week|weekend|month|year)s?|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:last|next|this) (?:night|morning|spring|summer|autumn|fall|winter)|january|february|april|june|july|august|september|october|november|december|(?:19|20)\d\d)\b|[昨今明前后去][天年晚]|[上下本这]个?(?:周|月|星期)|(?:周|星期)[一二三四五六日天]|\d ?[年月日号]/i;

/** Who speaks or what follows, as in `Anna: …`. */
export function findLabel(text: string): string | undefined {
  const start = text.slice(0, 80);
  return /[:：]/.test(start) ? label.exec(start)?.[1] : undefined;
}

export function tellsTime(text: string): boolean {
  return timeWords.test(text);
}

export function isPersonal(text: string): boolean {
  return /\b(?:I|[Mm]y|[Ww]e)\b|我/.test(text);
}

/** It states a habit, a preference or a standing instruction. */
export function isLasting(text: string): boolean {
  return /\b(?:Always|Never|[Ff]rom now on|prefer|favou?rite|I(?:['’]ve| have)? (?:always|never|usually))\b|总是|从不|从来|以后|偏好|最喜欢/.test(
    text,
  );
}
