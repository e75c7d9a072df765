// The one place that knows how providers differ. The rules are from the docs and source of the AI SDK's provider
// packages, such as "Thinking Binding Controls" in those of @ai-sdk/anthropic.
import { listParts } from "./transcript.ts";
import type { Call, Message, Model, ProviderOptions } from "./types.ts";

/** How one family of providers wants memory, reasoning and cache marks written. */
export interface Family {
  /**
   * `bound`: reasoning is valid only after the very prompt that it followed, so it goes once that has changed.
   * `kept`: other parts need it, as OpenAI's hosted tool calls and Gemini's function calls do.
   */
  reasoning: "bound" | "kept";
  /** Turns on caching of the prompt, where a provider does not cache by itself. */
  cache?(call: Call): Call;
  /** A user's message must stay one string: many compatible servers take no list of parts. */
  joinsText?: boolean;
  /** A tool that does not say otherwise is strict, which makes every optional argument required. */
  isStrictByDefault?: boolean;
}

/** What a call's provider options say about what the provider already holds. */
export interface Holdings {
  /** It keeps the earlier turns, so the prompt may hold only this one. */
  history: boolean;
  /** It may keep this turn, so that later ones come without their history. */
  mayBeKept: boolean;
  /** The id of the response that this call follows, if that is how the history is named. It tells a redone turn from a new one. */
  after: string | undefined;
  /** Its history includes system messages, so a block that is sent again adds to the one before. */
  system: boolean;
  /** A cached context holds the system prompt, and a request may not add one. */
  cachedContent: boolean;
}

const anthropicMark = { anthropic: { cacheControl: { type: "ephemeral" } } };
const bedrockMark = { bedrock: { cachePoint: { type: "default" } } };
const cacheOptions = ["cacheControl", "cache_control", "cachePoint", "caching"];

function withOptions<Holder extends { providerOptions?: ProviderOptions }>(
  holder: Holder,
  added: ProviderOptions,
): Holder {
  const { providerOptions: own } = holder;
  // The package of Bedrock reads its options under either name, but only under one.
  const merged = Object.entries(added).map(([name, options]) => {
    const used = name === "bedrock" && own?.amazonBedrock ? "amazonBedrock" : name;
    return [used, { ...own?.[used], ...options }];
  });
  return { ...holder, providerOptions: { ...own, ...Object.fromEntries(merged) } };
}

/** Marks the end of the system prompt, which outlives a branch, and the last message that `mayEnd` passes. */
function markMessages(call: Call, mark: ProviderOptions, mayEnd: (message: Message) => boolean): Call {
  const system = call.prompt.findIndex(({ role }) => role !== "system") - 1;
  const last = call.prompt.findLastIndex(mayEnd);
  const prompt = call.prompt.map((message, index) =>
    index === system || index === last ? withOptions(message, mark) : message,
  );
  return { ...call, prompt };
}

const endsInText = ({ role, content }: Message): boolean =>
  role === "user" && content.at(-1)?.type === "text";
const isInput = (message: Message): boolean => message.role === "tool" || endsInText(message);

const families = {
  /** Its own API moves a mark along with the conversation. */
  anthropic: {
    reasoning: "bound",
    cache: (call) =>
      withOptions(
        markMessages(call, anthropicMark, () => false),
        anthropicMark,
      ),
  },
  /** Claude by way of Vertex, Bedrock's InvokeModel or a router. */
  hostedClaude: { reasoning: "bound", cache: (call) => markMessages(call, anthropicMark, isInput) },
  gatewayClaude: { reasoning: "bound", cache: (call) => withOptions(call, { gateway: { caching: "auto" } }) },
  bedrockClaude: { reasoning: "bound", cache: (call) => markMessages(call, bedrockMark, isInput) },
  /** Nova takes no cache point after a tool result. */
  bedrockNova: { reasoning: "kept", cache: (call) => markMessages(call, bedrockMark, endsInText) },
  /** A hosted tool's item is refused without the reasoning before it. */
  openaiResponses: { reasoning: "kept", isStrictByDefault: true },
  chatCompletions: { reasoning: "kept", joinsText: true },
  compatibleClaude: { reasoning: "bound", joinsText: true },
  /** Google's function calls carry their reasoning's signature. */
  automatic: { reasoning: "kept" },
  /** It may be Claude under another name. Reasoning from before a change is the safer thing to lose. */
  unknown: { reasoning: "bound" },
} as const satisfies Record<string, Family>;

/** Bedrock refuses a cache point for a model that cannot cache, and an ARN may stand for one. */
const cachingClaude = /claude-(?!instant|v2|3-(?:haiku|sonnet|opus)|3-5-sonnet)/;
const cachingNova = /nova-(?:2-)?(?:micro|lite|pro|premier)/;

export function findFamily({ provider, modelId }: Pick<Model, "provider" | "modelId">): Family {
  const isClaude = /claude/i.test(modelId);
  if (provider === "amazon-bedrock") {
    if (cachingClaude.test(modelId)) return families.bedrockClaude;
    return cachingNova.test(modelId) ? families.bedrockNova : families.unknown;
  }
  if (provider === "gateway") return isClaude ? families.gatewayClaude : families.automatic;
  if (provider === "anthropic.messages" && isClaude) return families.anthropic;
  if (provider.endsWith(".chat")) return isClaude ? families.compatibleClaude : families.chatCompletions;
  if (provider.endsWith(".responses")) return families.openaiResponses;
  if (provider.includes("anthropic") || isClaude) return families.hostedClaude;
  return provider.startsWith("google") ? families.automatic : families.unknown;
}

export function readHoldings(
  { providerOptions = {} }: Call,
  { provider }: Pick<Model, "provider">,
): Holdings {
  const find = (name: string): unknown =>
    Object.values(providerOptions).find((options) => options?.[name])?.[name];
  const has = (name: string): boolean => find(name) !== undefined;
  const after = find("previousResponseId") ?? find("previousInteractionId");
  const thread = providerOptions.anthropic?.thread as { type?: string } | undefined;
  const system = has("previousResponseId") || has("conversation");
  const stores = Object.values(providerOptions).every((options) => options?.store !== false);
  return {
    system,
    mayBeKept: thread !== undefined || (stores && /\.(?:responses|interactions)$/.test(provider)),
    after: typeof after === "string" ? after : undefined,
    history: system || has("previousInteractionId") || thread?.type === "continue",
    cachedContent: has("cachedContent"),
  };
}

/** OpenAI's `instructions` last for one response, so a block there replaces the one before. */
export function withInstructions(call: Call, text: string): Call {
  const [name = "openai", own] =
    Object.entries(call.providerOptions ?? {}).find(
      ([, options]) => options.previousResponseId ?? options.conversation,
    ) ?? [];
  return withOptions(call, {
    [name]: { instructions: [own?.instructions, text].filter(Boolean).join("\n\n") },
  });
}

/** The host's own marks win. One on its system message also shares that cache among users. */
function hostCaches(call: Call): boolean {
  const parts = call.prompt.flatMap(listParts);
  const outputs = parts.flatMap((part) => ("output" in part ? [part.output as object] : []));
  return [call, ...call.prompt, ...parts, ...outputs, ...(call.tools ?? [])].some((holder) =>
    Object.values((holder as Pick<Call, "providerOptions">).providerOptions ?? {}).some((options) =>
      cacheOptions.some((name) => options?.[name] !== undefined),
    ),
  );
}

/** Caching costs extra for what is written, so it is only for a conversation, and never beside the host's own marks. */
export function fitToFamily(call: Call, family: Family, isConversation: boolean): Call {
  const tools = family.isStrictByDefault
    ? call.tools?.map((tool) => (tool.type === "function" ? { ...tool, strict: tool.strict ?? false } : tool))
    : call.tools;
  const fitted = { ...call, tools };
  return isConversation && family.cache && !hostCaches(call) ? family.cache(fitted) : fitted;
}
