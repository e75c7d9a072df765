// A password made of plain words looks like prose. So whatever a text says that a password is counts as one, unless it
// reads as a remark about it: where it is kept, how strong it is, who changes it.

const oneOf = (words: string): RegExp => new RegExp(`^(?:${words.trim().replace(/\s+/g, "|")})$`, "i");

/** A password's name, what it is for, and "is" or the like. "A password is …" speaks of none in particular. */
const englishLead =
  /(?<!\b(?:an?|any|each|every|no) (?:\w+ )?)(?<![a-z])(?:pass(?:word|code|phrase|wd)|pwd)(?:(?: (?:for|of|to|on|at)(?: [^\s.,:]+){1,4}?)?(?:(?: is| was|['’]s)(?: now| still| just)?\b:?|\** ?[:=]| (?:is |was |has been )?(?:changed|set) to\b)|(?<=\b(?:changed|set) (?:\S+ ){1,3}\w+) to\b)/;
const chineseLead =
  /(?<!忘记|忘了|修改|输入|重置|使用)(?:密码|密碼|口令)(?:就|都|还|现在|已经?){0,2}(?:[是为為]:?|:|(?:改|换|设置?)[成为為])/;
/** What follows a lead, to the end of its clause. Code such as `form.get(` stays in one piece, and so is no word. */
const statement = new RegExp(
  `(?:${englishLead.source}|${chineseLead.source})(?=[ \\t"'“‘「*]{0,4}((?:[^\\n.,;!?()"”」*。、]|\\.\\b|\\b\\(){1,200}))`,
  "giu",
);

/** Words that start a remark, or that carry one on after a word such as "stored". */
const linking =
  oneOf(`a an about also always as at behind by each every for from in inside just less like more much
  never no not now of often on once only over pretty quite rather see ask since so something still to too twice under
  up very via what whatever when where with within without among after before last next through until using being going
  kept held set sent known reset \\w{5,}ly`);
/** Words that people use of passwords, and hardly in them. */
const topical =
  oneOf(`characters? chars letters digits numbers symbols length same different default random\\w* unique
  strong\\w* weak\\w* long(?:er)? short(?:er)? secure insecure wrong invalid empty blank hard easy enough sensitive names?
  birthday vault manager keychain passwords? problem issue reason one thing needs? must should expires? required`);
/** The endings of participles, adjectives and adverbs. */
const describing = /\w\w(?:ed|ing|ble|al|ory|ary|ive|ect|ere|ent|ant|ten|own|ly)$/i;
const chineseRemark =
  /^(?:[否在由用从跟和按不没很太最了空]|一[个种串组])|[的了吗呢]$|多少|什么|哪|生日|名字|号码|机号|存|管理|加密|安全|[位个]数|\d位|字符|字母|数字|一样|相同|默认|初始|必[须填需]|需要|重要|随机|问题|每|定期/;

function isPassphrase(clause: string): boolean {
  const phrase = clause.replace(/\s(?:and|but|so|because|which|if)\s.*|[ '’]+$/is, "").trim();
  if (/^\p{Script=Han}/u.test(phrase)) return phrase.length > 3 && !chineseRemark.test(phrase);
  const words = /^[a-z'’ -]+(?=$|\p{Script=Han}| \d+$)/iu.exec(phrase)?.[0].match(/[^ -]+/g) ?? [];
  const [first = ""] = words;
  if (words.join(" ").length < 8 || linking.test(first) || words.some((word) => topical.test(word)))
    return false;
  if (words.length <= 2) return !words.some((word) => describing.test(word));
  return !describing.test(first) || !words.some((word) => linking.test(word));
}

/** Whether the text gives a password that is made of words, in English or Chinese. */
export function statesPassphrase(text: string): boolean {
  return Array.from(text.matchAll(statement)).some(([, clause = ""]) => isPassphrase(clause));
}
