import * as z from "zod/v4";
import { newMessage } from "../../api/conversations.ts";
import { listOf, parseInput } from "../../api/values.ts";
import { type ChatMessage, readText } from "../middleware/transcript.ts";
import { makeStorable } from "../words.ts";

/** A message of the AI SDK, a `UIMessage`, or one of `conversations`. */
export type LearnMessage = { role: string; id?: string; name?: string | null; at?: string } & (
  | { text: string }
  | { content: ChatMessage["content"] }
  | { parts: Exclude<ChatMessage["content"], string> }
);

/** One message of the user's, as the learner gets it. */
export interface Utterance {
  id: string | undefined;
  name: string | undefined;
  at: number;
  /** All that they sent. */
  text: string;
  /** What of it is in their own voice. Only this can be quoted. */
  words: string;
  /** The end of what the assistant said just before, which a short answer needs. */
  context: string;
}

const mostMessages = 100_000;
const contextLength = 300;
/** People say their own piece before or after what they paste. */
const ends = 2000;

const parts = listOf(z.looseObject({ type: z.string() }), mostMessages);
const learnMessage = z
  .object({
    role: z.string(),
    id: newMessage.shape.id.catch(undefined),
    name: newMessage.shape.name.catch(undefined),
    at: newMessage.shape.at,
    text: z.string().optional(),
    content: z.union([z.string(), parts]).optional(),
    parts: parts.optional(),
  })
  .refine(
    ({ text, content, parts }) => (text ?? content ?? parts) !== undefined,
    "needs a text, content or parts",
  );

/** Code fences, quoted lines, and whatever a host or a person has wrapped in tags or triple quotes. */
const pasted =
  /(```|~~~|""")[\s\S]*?(?:\1|$(?![\s\S]))|<([a-z][\w-]{0,40})(?:\s[^<>]{0,200})?>[\s\S]*?<\/\2>|^ {0,3}>.*/gim;

function keepOwnWords(text: string): string {
  const cut = (whole: string, length: number): string =>
    whole.length > 2 * length ? `${whole.slice(0, length)}\n…\n${whole.slice(-length)}` : whole;
  return makeStorable(cut(cut(text, 10 * ends).replace(pasted, "[…]"), ends), 3 * ends).trim();
}

/** System messages, tool calls and results, files and reasoning are left out here, so the learner never sees them. */
export function readUtterances(messages: readonly LearnMessage[]): Utterance[] {
  const utterances: Utterance[] = [];
  let context = "";
  for (const { role, id, name, at, ...body } of parseInput(
    listOf(learnMessage, mostMessages),
    messages,
    "messages",
  )) {
    const text = readText({ role, content: body.text ?? body.content ?? body.parts ?? "" });
    if (role === "assistant" && text) context = text.slice(-contextLength).toWellFormed();
    if (role !== "user") continue;
    const words = keepOwnWords(text);
    if (words) utterances.push({ id, name, at: at ? Date.parse(at) : Date.now(), text, words, context });
    context = "";
  }
  return utterances;
}
