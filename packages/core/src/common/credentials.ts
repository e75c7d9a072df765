import { statesPassphrase } from "./credentials-passphrase.ts";

/** Tokens that their issuers mark with a prefix, private keys, signed tokens, and passwords inside an address. */
const markedSecrets = [
  /\b(?:gh[pousr]_|github_pat_|glpat-|npm_|pypi-|hf_|gsk_|r8_|dop_v1_|shp(?:at|ss)_|whsec_|sb_secret_)[\w-]{20}/,
  /\b(?:sk-|xai-|pplx-|xox[abeprs]-|xapp-|ya29\.|SG\.)(?=[\w.-]{0,80}[\dA-Z])[\w.-]{20}/,
  /\b(?:sk|rk)_(?:live|test)_\w{16}/,
  /\b(?:AKIA|ASIA)[A-Z\d]{16}\b|\bLTAI\w{12}|\bAKID\w{28}|\bAIza[\w-]{35}/,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY/,
  /\beyJ[\w-]{8,200}\.eyJ[\w-]{8}/,
  /:\/\/[^\s:/@]{0,64}:(?![$<{*])[^\s:/@]{3,128}@/,
  /hooks\.slack\.com\/services\/\w|discord\.com\/api\/webhooks\/\d/,
  /\bBearer (?=[\w.~+/=-]{0,80}\d)[\w.~+/=-]{20}/,
  /\b\d{3}-\d{2}-\d{4}\b(?<=(?:ssn|social security)[^.\n]{0,40})/i,
];

/** A secret's name, what it is for, and then its value. */
const namedSecret =
  /(?<name>(?<![a-z])(?:pass(?:word|code|phrase|wd)|pwd?|pin|cv[cv]|secret|token|(?:api|access|secret|private|licen[cs]e)[ _-]?key)(?![a-z])|密码|密碼|口令|密钥|令牌)(?:[^\n.。,，:：=]{0,40}?(?:\b(?:is|was|to)\b:?|[:：=]|是|为|為|改成))?[\s"'`“「*]{0,4}(?<value>[!-~]{3,200})/giu;
const cardNumber =
  /(?<![\d-])(?:62\d{2}(?:[ -]?\d{4}){3}[ -]?\d{3}|[3-6]\d{3}(?:[ -]?\d{4}){3}|3[47]\d{2}[ -]?\d{6}[ -]?\d{5})(?![\d-])/g;
/** Says where a secret is kept, or stands in for one. */
const pointer =
  /^(?:[$<{~/]|https?:|\w+\.env|[A-Z]+(?:_[A-Z\d]+)+$|1password|\d+[a-z]{1,2}$|[a-z]+-\d+$|\d+-[a-z]+$)/;

/** `lead` is the name and what stands between it and the value. */
function looksLikeValue(lead: string, name: string, written: string): boolean {
  const value = written.replace(/["'`*.,;:!?)]+$/, "");
  const link = lead.slice(name.length).trim();
  if (pointer.test(value) || /^1password|^\d{4}-\d\d-\d\d$/i.test(value)) return false;
  if (/^(?:pin|cv)/i.test(name)) return /^\d{3,8}$/.test(value) && (link !== "" || name !== "pin");
  const isMixed = /\d|[a-z][A-Z].*[a-z][A-Z]|[!@#$%^&+]/.test(value);
  if (!/^p(?:ass|w)|码|碼|口令/i.test(name)) return value.length >= 12 && isMixed;
  return value.length >= 4 && (isMixed || /["'`“「]$/.test(link));
}

function passesLuhn(number: string): boolean {
  const digits = Array.from(number.replace(/\D/g, ""), Number).reverse();
  const doubled = (digit: number): number => (digit > 4 ? 2 * digit - 9 : 2 * digit);
  return digits.reduce((sum, digit, index) => sum + (index % 2 ? doubled(digit) : digit), 0) % 10 === 0;
}

/** Whether the text plainly holds a key, token, password or card number. It cannot know every secret. */
export function holdsCredential(written: string): boolean {
  const text = written.normalize("NFKC").replace(/\p{Default_Ignorable_Code_Point}|\\(?=[_-])/gu, "");
  if (markedSecrets.some((pattern) => pattern.test(text)) || statesPassphrase(text)) return true;
  for (const { 0: whole, groups: { name = "", value = "" } = {} } of text.matchAll(namedSecret)) {
    if (looksLikeValue(whole.slice(0, -value.length), name, value)) return true;
  }
  return Array.from(text.matchAll(cardNumber), ([number]) => number).some(passesLuhn);
}
