// JSON from the network: one value, or one on each line.
import { AgentDocsError } from "@agent-docs/core";

export const jsonLinesType = "application/x-ndjson";

/** What each sign costs once it is parsed, in small values: `{}` takes twenty times the memory of its text. */
const costs: Record<string, number | undefined> = { ",": 1, ":": 2, "[": 3, "{": 3 };

function costsMore(text: string, allowed: number): boolean {
  const signs = /["\\,:[{]/g;
  let cost = 0;
  let isInString = false;
  while (cost <= allowed && signs.test(text)) {
    const sign = text.charAt(signs.lastIndex - 1);
    if (sign === "\\") signs.lastIndex++;
    else if (sign === '"') isInString = !isInString;
    else if (!isInString) cost += costs[sign] ?? 0;
  }
  return cost > allowed;
}

/** Parses a caller's JSON, unless it has so many values that they would fill the heap. Empty text is undefined. */
export function parseJson(text: string, what: string, maxValues = Number.POSITIVE_INFINITY): unknown {
  if (text.length * 3 > maxValues && costsMore(text, maxValues))
    throw new AgentDocsError("limit_exceeded", `${what} holds too many values. Send fewer at a time.`, {
      limit: "jsonValues",
      allowed: maxValues,
    });
  try {
    return text === "" ? undefined : JSON.parse(text);
  } catch {
    throw new AgentDocsError("invalid_input", `${what} is not valid JSON. Correct it and call again.`);
  }
}

/** Gives a function that decodes a body piece by piece. Call it with no bytes at the end. */
export function createDecoder(): (bytes?: Uint8Array) => string {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  return (bytes) => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      throw new AgentDocsError("invalid_input", "The body is not UTF-8. Send it as UTF-8.");
    }
  };
}

/** The lines of a body that are not blank. `checkLength` hears how long the current line is, before it is kept. */
export async function* readLines(
  body: ReadableStream<Uint8Array> | null,
  checkLength?: (length: number) => void,
): AsyncGenerator<string> {
  const reader = body?.getReader();
  const decode = createDecoder();
  let line = "";
  try {
    for (let isDone = false; !isDone; ) {
      const bytes = (await reader?.read())?.value;
      isDone = bytes === undefined;
      const pieces = (decode(bytes) + (isDone ? "\n" : "")).split("\n");
      for (const [index, piece] of pieces.entries()) {
        checkLength?.(line.length + piece.length);
        line += piece;
        if (index === pieces.length - 1) continue;
        if (/\S/.test(line)) yield line;
        line = "";
      }
    }
  } finally {
    reader?.cancel().catch(() => {});
  }
}

/** A body with one value on each line. It takes values only as fast as it is read. */
export function writeLines(values: AsyncIterable<unknown>): ReadableStream<Uint8Array> {
  const iterator = values[Symbol.asyncIterator]();
  const encoder = new TextEncoder();
  return new ReadableStream({
    async pull(controller) {
      const { value, done } = await iterator.next();
      if (done) controller.close();
      else controller.enqueue(encoder.encode(`${JSON.stringify(value)}\n`));
    },
    cancel: async () => void (await iterator.return?.()),
  });
}
