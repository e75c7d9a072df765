import type { LanguageModelMiddleware } from "ai";

type TransformInput = Parameters<NonNullable<LanguageModelMiddleware["transformParams"]>>[0];

/** A call of a model, as a provider gets it. */
export type Call = TransformInput["params"];
export type Model = TransformInput["model"];
export type Prompt = Call["prompt"];
export type Message = Prompt[number];
export type ProviderOptions = NonNullable<Call["providerOptions"]>;
export type StreamPart =
  Awaited<ReturnType<Model["doStream"]>>["stream"] extends ReadableStream<infer Part> ? Part : never;
