import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { scriptedModel } from "agent-docs-example-demo/scripted-model";
import type { wrapLanguageModel } from "ai";

export type Model = Parameters<typeof wrapLanguageModel>[0]["model"];

export interface ModelSettings {
  name: string;
  baseURL: string;
  apiKey?: string;
}

/** Any OpenAI-compatible model; with no settings, a script that needs no key and no network. */
export function createModel(settings: ModelSettings | undefined): Model {
  return settings
    ? createOpenAICompatible({ ...settings, name: "model" })(settings.name)
    : scriptedModel({ delay: 15 });
}
