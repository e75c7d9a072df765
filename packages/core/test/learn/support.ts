import { MockLanguageModelV3 } from "ai/test";

const usage = { inputTokens: { total: 0 }, outputTokens: { total: 0 } };

/** A scripted model. `reply` gets a call and gives its text, or a list of content parts. */
export function scripted(reply) {
  const answer = async (call) => {
    const said = await reply(call);
    const content = Array.isArray(said)
      ? said
      : [{ type: "text", text: typeof said === "string" ? said : JSON.stringify(said) }];
    const unified = content.some(({ type }) => type === "tool-call") ? "tool-calls" : "stop";
    return { content, usage, warnings: [], finishReason: { unified } };
  };
  return new MockLanguageModelV3({
    doGenerate: answer,
    async doStream(call) {
      const { content, ...end } = await answer(call);
      const parts = content.flatMap((part, id) =>
        part.type === "text"
          ? [
              { type: "text-start", id },
              ...[...part.text].map((delta) => ({ type: "text-delta", id, delta })),
              { type: "text-end", id },
            ]
          : part,
      );
      return { stream: ReadableStream.from([...parts, { type: "finish", ...end }]) };
    },
  });
}

export const isLearner = ({ prompt }) => String(prompt[0].content).includes("long-term memory");
export const lessonIn = ({ prompt }) => JSON.parse(prompt[1].content[0].text);
export const user = (content, more = {}) => ({ role: "user", content, ...more });
export const assistant = (content) => ({ role: "assistant", content });
export const contents = async (memory) => (await memory.list()).items.map(({ content }) => content).sort();
