import type { Tool } from "ai";

type ToModelOutput = NonNullable<Tool["toModelOutput"]>;

/** `@ai-sdk/mcp` gives images in the form of ai 7, which the providers of ai 6 do not know. */
export function forInstalledSdk(toModelOutput: ToModelOutput): ToModelOutput {
  return async (call) => {
    const output = await toModelOutput(call);
    if (output.type !== "content" || !output.value.some((part) => part.type === "file")) return output;
    if ("isStepCount" in (await import("ai"))) return output;
    const value = output.value.map((part) =>
      part.type === "file" && part.data.type === "data"
        ? { type: "image-data" as const, mediaType: part.mediaType, data: String(part.data.data) }
        : part,
    );
    return { type: "content", value };
  };
}
