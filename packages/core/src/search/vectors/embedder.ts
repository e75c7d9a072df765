import type { EmbeddingModel } from "ai";
import { hashText } from "../../common/hash.ts";
import { untilAborted } from "../../common/until-aborted.ts";
import type { Handle } from "../../kernel/handle.ts";
import { perInstance } from "../../kernel/instance.ts";
import { cutBefore, passageLength } from "../text/passages.ts";
import type { Embedding } from "./store.ts";

export type EmbeddingRole = "query" | "passage";

/** `refused`: the model may take other texts. `unavailable`: it is not to be asked for a while. */
export type EmbedResult =
  | { kind: "embedded"; embeddings: Embedding[]; isCut?: boolean }
  | { kind: "refused" | "unavailable"; error: unknown };

const timeouts = { query: 5000, passage: 30_000 };
const firstPauseMilliseconds = 1000;
const longestPauseMilliseconds = 300_000;

/** For each role, until when the model is left alone, and how often in a row it has been. */
const pauses = perInstance(() => ({ query: { until: 0, count: 0 }, passage: { until: 0, count: 0 } }));

export function isPaused(handle: Handle, role: EmbeddingRole): boolean {
  return Date.now() < pauses(handle.instance)[role].until;
}

/** For as long as the provider asks, or else twice as long as the last time. */
export function pause(handle: Handle, role: EmbeddingRole, askedMilliseconds = 0): void {
  const state = pauses(handle.instance)[role];
  const backoff = Math.min(firstPauseMilliseconds * 2 ** state.count++, longestPauseMilliseconds);
  state.until = Date.now() + Math.max(backoff, askedMilliseconds);
}

/** The host's listener may itself fail, which is no reason for a search to. */
export function reportError(handle: Handle, error: unknown): void {
  void (async () => handle.options.onEmbedderError?.(error))().catch(() => {});
}

/** Some models embed a query and a passage differently. Each provider reads only its own options. */
function roleOptions(role: EmbeddingRole): Record<string, Record<string, string>> {
  const isQuery = role === "query";
  const cohere = { inputType: isQuery ? "search_query" : "search_document" };
  const google = { taskType: isQuery ? "RETRIEVAL_QUERY" : "RETRIEVAL_DOCUMENT" };
  return {
    cohere,
    bedrock: cohere,
    google,
    vertex: google,
    voyage: { inputType: isQuery ? "query" : "document" },
  };
}

function readRetryAfter(headers: Record<string, string> = {}): number {
  const value = headers["retry-after"] ?? headers["Retry-After"] ?? "";
  return Number(headers["retry-after-ms"]) || Number(value) * 1000 || Date.parse(value) - Date.now() || 0;
}

/** The statuses with which providers refuse a text or a batch. Some servers answer 500 to a text that is too long. */
const refusals = [400, 413, 422, 500];

function classifyFailure(
  handle: Handle,
  role: EmbeddingRole,
  error: unknown,
  hasTimedOut: boolean,
): EmbedResult {
  const { statusCode, responseHeaders, isRetryable } = Object(error) as {
    statusCode?: number;
    isRetryable?: boolean;
    responseHeaders?: Record<string, string>;
  };
  // With no status, the AI SDK marks as retryable a call that could not connect.
  const isRefused = statusCode === undefined ? !isRetryable : refusals.includes(statusCode);
  if (isRefused && !hasTimedOut) return { kind: "refused", error };
  const asked = readRetryAfter(responseHeaders);
  for (const each of statusCode === 429 ? (["query", "passage"] as const) : [role])
    pause(handle, each, asked);
  return { kind: "unavailable", error };
}

let sdk: Promise<typeof import("ai")> | undefined;

/** One call, with no retry. It throws only if the instance closes while passages are embedded. */
export async function embed(
  handle: Handle,
  role: EmbeddingRole,
  texts: readonly string[],
): Promise<EmbedResult> {
  const model = handle.options.embedder as EmbeddingModel;
  sdk ??= import("ai");
  const { embedMany } = await sdk;
  const stop = role === "passage" ? handle.closing : undefined;
  const timeout = AbortSignal.timeout(timeouts[role]);
  const abortSignal = stop ? AbortSignal.any([stop, timeout]) : timeout;
  const values = texts.map((text) => text.slice(0, cutBefore(text, 0, passageLength)));
  try {
    const call = embedMany({
      model,
      values,
      abortSignal,
      maxRetries: 0,
      maxParallelCalls: 1,
      providerOptions: roleOptions(role),
    });
    const { embeddings } = await untilAborted(call, abortSignal);
    if (
      embeddings.length !== texts.length ||
      !embeddings.every((vector) => vector.length > 0 && vector.every(Number.isFinite))
    )
      throw new Error("The embedding model did not give one vector of numbers for each text.");
    pauses(handle.instance)[role].count = 0;
    const name = typeof model === "string" ? model : `${model.provider} ${model.modelId}`;
    const identify = (vector: number[]): number => (hashText(`${name} ${vector.length}`) % 2 ** 30) + 1;
    return {
      kind: "embedded",
      embeddings: embeddings.map((vector) => ({ model: identify(vector), vector })),
    };
  } catch (error) {
    stop?.throwIfAborted();
    return classifyFailure(handle, role, error, timeout.aborted);
  }
}

/** What a refused text is cut to: for a 512-token model, this much Chinese, and then surely anything. */
const shorterLengths = [450, 120];

/** `embed` for one text, which is tried shorter while the model refuses it. */
export async function embedOrShorten(
  handle: Handle,
  role: EmbeddingRole,
  text: string,
): Promise<EmbedResult> {
  let result = await embed(handle, role, [text]);
  for (const length of shorterLengths) {
    if (result.kind !== "refused" || text.length <= length) continue;
    result = await embed(handle, role, [text.slice(0, cutBefore(text, 0, length))]);
    if (result.kind === "embedded") result.isCut = true;
  }
  return result;
}

/** The query that a handle is embedding, so that its rankings of memories and of messages share one call. */
const latestQueries = new WeakMap<
  Handle,
  { text: string; at: number; embedding: Promise<Embedding | undefined> }
>();
const sharingMilliseconds = 50;

/** Undefined if the model fails: the search is then by words alone. */
export async function embedQuery(handle: Handle, text: string): Promise<Embedding | undefined> {
  if (isPaused(handle, "query")) return undefined;
  const last = latestQueries.get(handle);
  if (last?.text === text && Date.now() - last.at < sharingMilliseconds) return last.embedding;
  const embedding = embedOrShorten(handle, "query", text).then((result) =>
    result.kind === "embedded" ? result.embeddings[0] : void reportError(handle, result.error),
  );
  latestQueries.set(handle, { text, at: Date.now(), embedding });
  return embedding.finally(() => latestQueries.delete(handle));
}
