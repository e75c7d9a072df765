import type { Call } from "./conversation.ts";

const homeTown = /\bI live in \p{Lu}\p{L}+|我住在\p{L}+/u;

/** The answer to the prompt of `learn`, which is JSON; undefined for a chat's. It notes only where the user lives. */
export function answerLearner({ prompt, tools }: Call): string | undefined {
  const last = prompt.at(-1);
  const [part] = last?.role === "user" && !tools?.length ? last.content : [];
  if (part?.type !== "text" || !part.text.startsWith('{"memories":')) return undefined;
  const { messages }: { messages: { user: string }[] } = JSON.parse(part.text);
  const quotes = messages.flatMap(({ user }) => homeTown.exec(user)?.[0] ?? []);
  const remember = quotes.map((quote) => ({
    quote,
    content: quote.replace(/^I live/, "Lives").replace(/^我/, ""),
    key: "home_city",
  }));
  return JSON.stringify({ remember, forget: [] });
}
