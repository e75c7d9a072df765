import type { StreamPart } from "./types.ts";

/** What one call of the model said, be it cut off or not. */
export interface Answer {
  /** The text parts, in order. */
  texts: string[];
  /** `tools`: it goes on after tool results. `cut`: it was aborted, or failed. */
  end: "done" | "tools" | "cut";
}

/** Reads an answer from a result's content, or from a stream's parts as they pass. */
export class AnswerReader {
  readonly #texts = new Map<string | number, string>();
  #callsTools = false;
  #failed = false;

  read(part: StreamPart | { type: "text"; text: string }): void {
    if (part.type === "text") this.#texts.set(this.#texts.size, part.text);
    if (part.type === "text-delta") this.#texts.set(part.id, (this.#texts.get(part.id) ?? "") + part.delta);
    if (part.type === "tool-call" && !part.providerExecuted) this.#callsTools = true;
    if (part.type === "error") this.#failed = true;
  }

  finish(isWhole: boolean): Answer {
    const end = !isWhole || this.#failed ? "cut" : this.#callsTools ? "tools" : "done";
    return { texts: [...this.#texts.values()], end };
  }
}

/** Passes a stream on through `map`, and calls `onEnd` once, however it ends. A whole stream closes after that call. */
export function watchStream(
  source: ReadableStream<StreamPart>,
  signal: AbortSignal | undefined,
  map: (part: StreamPart) => StreamPart,
  onEnd: (answer: Answer) => Promise<void>,
): ReadableStream<StreamPart> {
  const reader = source.getReader();
  const answer = new AnswerReader();
  let ending: Promise<void> | undefined;
  const end = (isWhole: boolean): Promise<void> => {
    signal?.removeEventListener("abort", cutOff);
    ending ??= onEnd(answer.finish(isWhole));
    return ending;
  };
  const cutOff = (): void => void end(false);
  signal?.addEventListener("abort", cutOff);
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await reader.read().catch((error: unknown) => {
        cutOff();
        throw error;
      });
      if (done) return end(true).then(() => controller.close());
      answer.read(value);
      controller.enqueue(map(value));
    },
    cancel(reason) {
      cutOff();
      return reader.cancel(reason);
    },
  });
}
