import type { Tool } from "ai";

type ToModelOutput = NonNullable<Tool["toModelOutput"]>;
type ModelOutput = Awaited<ReturnType<ToModelOutput>>;

interface McpResult {
  content?: { type: string }[];
  structuredContent?: unknown;
  isError?: boolean;
}

/** Completes `@ai-sdk/mcp`'s conversion of a result, which drops `structuredContent` and `isError`. */
export function completeModelOutput(convert: ToModelOutput): ToModelOutput {
  return async (call) => {
    const { content = [], structuredContent, isError }: McpResult = Object(call.output);
    // A server that sends text is meant to repeat the structured content in it.
    const needsText = structuredContent !== undefined && !content.some((part) => part.type === "text");
    const text = { type: "text", text: needsText && JSON.stringify(structuredContent) };
    const output = await convert(needsText ? { ...call, output: { content: [text, ...content] } } : call);
    if (output.type !== "content") return output;
    if (!isError) return fitImagesToSdk(output);
    const lines = output.value.flatMap((part) => (part.type === "text" ? part.text : []));
    return { type: "error-text", value: lines.join("\n") || "The tool failed, and did not say why." };
  };
}

/** `@ai-sdk/mcp` gives images in the form of ai 7, which the providers of ai 6 do not know. */
async function fitImagesToSdk(output: ModelOutput & { type: "content" }): Promise<ModelOutput> {
  if (!output.value.some((part) => part.type === "file") || "isStepCount" in (await import("ai")))
    return output;
  const value = output.value.map((part) =>
    part.type === "file" && part.data.type === "data"
      ? { type: "image-data" as const, mediaType: part.mediaType, data: String(part.data.data) }
      : part,
  );
  return { type: "content", value };
}
