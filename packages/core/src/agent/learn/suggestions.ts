import * as z from "zod/v4";
import type { RememberInput, StoredMemory } from "../../api/memory.ts";
import { identifier, text } from "../../api/values.ts";
import { endOfDay } from "../../common/calendar-day.ts";
import { holdsCredential } from "../../common/credentials.ts";
import { isSecretFact } from "../approval/memory-effect.ts";
import { findQuoted, foldFact, foldWords, isGrounded } from "./grounding.ts";
import type { Utterance } from "./utterances.ts";

export interface Skipped {
  /**
   * `malformed`: not in the form that was asked for. `unquoted`: the quote is in no message of the user's.
   * `unsupported`: their words do not say it. `secret`: it holds a credential. `known`: a memory says it already.
   * `expired`: its time has passed. `unknown`: it names no memory that the learner may change.
   */
  reason: "malformed" | "unquoted" | "unsupported" | "secret" | "known" | "expired" | "unknown";
  /** Left out for a secret, and for what could not be read. */
  content?: string;
}

/** What code makes of one of the model's suggestions. */
export type Judgement =
  | { kind: "remember"; input: RememberInput }
  | { kind: "forget"; memory: StoredMemory }
  | ({ kind: "skip" } & Skipped);

/** What the learner was given. */
export interface Lesson {
  utterances: readonly Utterance[];
  shown: ReadonlyMap<string, StoredMemory>;
  sessionId: string | undefined;
  timeZone: string | undefined;
}

const mostSuggestions = 40;
const quote = text.max(1000);
const suggestions = z.array(z.unknown()).max(mostSuggestions).optional();
const answer = z
  .object({ remember: suggestions, forget: suggestions })
  .refine(({ remember, forget }) => remember ?? forget);
const fact = z.object({
  quote,
  content: text.trim().min(1).max(500),
  category: z.enum(["instruction", "identity", "preference", "fact"]).optional().catch(undefined),
  key: identifier.optional().catch(undefined),
  replaces: identifier.optional().catch(undefined),
  until: z.iso.date().optional().catch(undefined),
});
const retraction = z.object({ id: z.string(), quote });

/** Models wrap JSON in fences, and some think aloud first. */
function parseAnswer(output: string): z.output<typeof answer> | undefined {
  const said = output.split("</think>").at(-1) ?? "";
  try {
    return answer.safeParse(JSON.parse(said.slice(said.indexOf("{"), said.lastIndexOf("}") + 1))).data;
  } catch {
    return undefined;
  }
}

function judgeFact(suggestion: unknown, { utterances, shown, sessionId, timeZone }: Lesson): Judgement {
  const parsed = fact.safeParse(suggestion).data;
  if (!parsed) return { kind: "skip", reason: "malformed" };
  const { content, quote, category, until } = parsed;
  const skip = (reason: Skipped["reason"]): Judgement => ({ kind: "skip", reason, content });
  if (isSecretFact(parsed) || holdsCredential(quote)) return { kind: "skip", reason: "secret" };
  const said = findQuoted(utterances, quote);
  if (!said) return skip("unquoted");

  const memories = [...shown.values()];
  const replaced =
    shown.get(parsed.replaces ?? "") ??
    memories.find(({ key }) => key && parsed.key && foldWords(key) === foldWords(parsed.key));
  if (memories.some((memory) => foldFact(memory.content) === foldFact(content))) return skip("known");
  if (!isGrounded(parsed, said, replaced?.content)) return skip("unsupported");
  const expiry = until === undefined ? undefined : endOfDay(until, timeZone);
  if (expiry !== undefined && expiry <= Date.now()) return skip("expired");
  const input = {
    content,
    category,
    key: replaced?.key ?? parsed.key,
    // A shared memory is left as it is. With its key, this one takes its place for this user.
    replaces: replaced && !replaced.shared ? { id: replaced.id, version: replaced.version } : null,
    expiresAt: expiry === undefined ? undefined : new Date(expiry).toISOString(),
    at: new Date(said.at).toISOString(),
    sessionId,
    source: { messageId: said.id, quote },
  };
  return { kind: "remember", input };
}

function judgeRetraction(suggestion: unknown, { utterances, shown }: Lesson): Judgement {
  const parsed = retraction.safeParse(suggestion).data;
  if (!parsed) return { kind: "skip", reason: "malformed" };
  const memory = shown.get(parsed.id);
  if (!memory || memory.shared) return { kind: "skip", reason: "unknown" };
  return findQuoted(utterances, parsed.quote)
    ? { kind: "forget", memory }
    : { kind: "skip", reason: "unquoted" };
}

/** The model only suggests. Each suggestion is checked here against what the user really said. */
export function judgeAnswer(output: string, lesson: Lesson): Judgement[] | "malformed" {
  const parsed = parseAnswer(output);
  if (!parsed) return "malformed";
  const { remember = [], forget = [] } = parsed;
  return [
    ...remember.map((item) => judgeFact(item, lesson)),
    ...forget.map((item) => judgeRetraction(item, lesson)),
  ];
}
