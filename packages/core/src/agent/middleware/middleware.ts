import type { LanguageModelMiddleware } from "ai";
import type { BlockSettings } from "../../api/memory.ts";
import type { Workspace } from "../../api/workspace.ts";
import { checkWorkspace, sessionOf } from "../options.ts";
import { readPrompt, writePrompt } from "./prompt.ts";

export interface MemoryMiddlewareOptions extends BlockSettings {
  /** The conversation's id, as given to `createTools`. It keeps the prompt cache warm and brings proposals' outcomes. */
  sessionId?: string;
}

/** Puts the user's memory in every prompt. It keeps no state, so any server may take any step of a conversation. */
export function memoryMiddleware(
  workspace: Pick<Workspace, "memory">,
  options: MemoryMiddlewareOptions = {},
): LanguageModelMiddleware {
  checkWorkspace(workspace);
  const sessionId = sessionOf(options);
  const { budget, locale, instruction } = options ?? {};
  return {
    specificationVersion: "v3",
    async transformParams({ params }) {
      const turn = await workspace.memory.turn({
        ...readPrompt(params.prompt),
        sessionId,
        budget,
        locale,
        instruction,
      });
      return { ...params, prompt: writePrompt(params.prompt, turn) };
    },
  };
}
