import * as z from "zod/v4";
import { AgentDocsError } from "../../api/errors.ts";
import { type BlockSettings, blockSettings } from "../../api/memory.ts";
import { checkOptionNames } from "../../api/option-names.ts";
import { parseInput } from "../../api/values.ts";
import type { Workspace } from "../../api/workspace.ts";
import { checkLearnerOptions, type LearnOptions } from "../learn/index.ts";
import { callback, parseSessionId } from "../options.ts";

export type MiddlewareWorkspace = Pick<
  Workspace,
  "memory" | "conversations" | "proposals" | "documents" | "hints"
>;

export interface MemoryMiddlewareOptions extends BlockSettings {
  /** The conversation's id, as given to `createTools`. It keeps the prompt cache warm and brings proposals' outcomes. */
  sessionId?: string;
  /**
   * Stores the user's and the assistant's text under `sessionId`: no system prompt, reasoning, file or tool call.
   * A turn of several steps is one answer, and an aborted one keeps what had been said. After a trimmed history, the
   * new turn follows all that is stored. Messages that you appended are never replaced.
   * A lone question under another system prompt or set of tools, as for a title, is not stored. Use the unwrapped
   * model for any other call that is not the chat's own.
   */
  record?: boolean;
  /** Learns from the user's messages after each answer, with the chat's own model unless another is given. */
  learn?: boolean | Partial<Pick<LearnOptions, "model" | "instructions" | "needsApproval">>;
  /** Keeps a serverless function alive for the work after an answer. Without it, a call waits for recording alone. */
  waitUntil?: (work: Promise<unknown>) => void;
  /** Hears of each failure. If memory cannot be read, the chat goes on without it, unless this throws or is not given. */
  onError?: (error: unknown) => void;
}

const middlewareOptions = blockSettings.extend({
  sessionId: z.unknown().optional(),
  record: z.boolean().optional(),
  learn: z.union([z.boolean(), z.looseObject({})]).optional(),
  waitUntil: callback.optional(),
  onError: callback.optional(),
});

/** Fails where the mistake is made, rather than in each call of a model's. */
export function parseOptions(
  workspace: MiddlewareWorkspace,
  given: MemoryMiddlewareOptions | null,
): MemoryMiddlewareOptions {
  const options = given ?? {};
  checkOptionNames(options, Object.keys(middlewareOptions.shape), "memoryMiddleware");
  parseInput(middlewareOptions, options, "options");
  if (typeof options.learn === "object") {
    checkOptionNames(options.learn, ["model", "instructions", "needsApproval"], "learn");
    checkLearnerOptions(options.learn);
  }
  const sessionId = parseSessionId(options);
  if (options.record && sessionId === undefined)
    throw new AgentDocsError(
      "invalid_input",
      "record needs a sessionId to store the messages under. Pass the chat's id.",
    );
  if ((options.record || options.learn) && workspace.hints?.permissions.remember === false)
    throw new AgentDocsError(
      "forbidden",
      "A reader or a suggester can record and learn only in a scope. Give the handle one, or leave out record and learn.",
    );
  return { ...options, sessionId };
}
