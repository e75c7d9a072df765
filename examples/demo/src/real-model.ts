import { createOpenAICompatible, type OpenAICompatibleProvider } from "@ai-sdk/openai-compatible";

/** A real model, if OPENAI_BASE_URL and OPENAI_MODEL name one. A local server may need no OPENAI_API_KEY. */
export function modelFromEnvironment(
  env: Record<string, string | undefined>,
): ReturnType<OpenAICompatibleProvider["chatModel"]> | undefined {
  const { OPENAI_BASE_URL: baseURL, OPENAI_MODEL: modelId, OPENAI_API_KEY: apiKey } = env;
  if (!baseURL || !modelId) return undefined;
  return createOpenAICompatible({ name: "openai-compatible", baseURL, apiKey }).chatModel(modelId);
}
