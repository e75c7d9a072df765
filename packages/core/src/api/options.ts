import type { EmbeddingModel } from "ai";
import type { Storage } from "../storage/contract.ts";
import type { Limits } from "./limits.ts";
import type { SharedDocument } from "./shares.ts";

export interface AgentDocsOptions {
  storage: Storage;
  /** Adds meaning to search. Without one, search is lexical and needs no network. */
  embedder?: EmbeddingModel;
  /** Hears each failure of the embedder. The search itself goes on, by words alone if need be. */
  onEmbedderError?: (error: unknown) => void;
  limits?: Partial<Limits>;
  /**
   * Replaces the built-in token estimate. It must take any text: with `gpt-tokenizer`, pass
   * `(text) => countTokens(text, { disallowedSpecial: new Set() })`.
   */
  countTokens?: (text: string) => number;
  /** Writes the summary that `documents.summary` asks for, once for each body. After 30 seconds the opening words stand in. */
  summarize?: (document: SharedDocument, options: { signal: AbortSignal }) => string | Promise<string>;
}
