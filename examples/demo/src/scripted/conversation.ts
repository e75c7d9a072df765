import type { LanguageModel } from "ai";

export type Model = Extract<LanguageModel, { specificationVersion: "v3" }>;
export type Call = Parameters<Model["doGenerate"]>[0];

/** What the scripts read of a tool's result. `text` holds a result that was not JSON. */
export interface ToolResult {
  success?: boolean;
  status?: string;
  message?: string;
  text?: string;
  docId?: string | null;
  outcome?: string;
}

/** All that the scripted model knows. Like a real one, it has only the prompt. */
export interface Conversation {
  request: string;
  /** This turn's tool results so far. */
  results: ToolResult[];
  tools: Set<string>;
  memories: string[];
  /** What the user said in earlier conversations, as far as the prompt quotes it. */
  recalled: string[];
  /** The statuses of proposals that were decided since the last turn. */
  decisions: string[];
  isFirstTurn: boolean;
  /** Picks the language that the user wrote in. */
  say(english: string, chinese: string): string;
}

type Message = Call["prompt"][number];

const attachment = /^<(memory-update|memory-recall|proposal-outcomes)>/;
const recalledLine = /^user: (.*)$/gm;
const memoryLine = /^\[("[^"]*"|[^\s\]]+)[^\]\n]*\] (.*)$/gm;

function listTexts(message: Message | undefined): string[] {
  if (message?.role === "system") return [message.content];
  return message?.role === "user"
    ? message.content.flatMap((part) => (part.type === "text" ? part.text : []))
    : [];
}

function listResults(message: Message): ToolResult[] {
  if (message.role !== "tool") return [];
  return message.content.flatMap((part): ToolResult[] => {
    if (part.type !== "tool-result") return [];
    const { output } = part;
    if (output.type === "json") return [output.value as unknown as ToolResult];
    if (output.type === "text") return [{ success: true, text: output.value }];
    if (output.type === "execution-denied") return [{ success: false, status: "rejected" }];
    return [{ success: false, message: String(output.value) }];
  });
}

/** A later line replaces an earlier one with its id. */
function memoriesIn(prompt: readonly Message[]): string[] {
  const blocks = prompt
    .flatMap(listTexts)
    .flatMap((text) => /^<(memory|memory-update)>[\s\S]*<\/\1>/m.exec(text)?.[0] ?? []);
  const lines = [...blocks.join("\n").matchAll(memoryLine)];
  return [...new Map(lines.map(([, id, text = ""]) => [id, text])).values()];
}

export function readConversation({ prompt, tools = [] }: Call): Conversation {
  const turn = prompt.findLastIndex((message) => message.role === "user");
  const texts = listTexts(prompt[turn]);
  const request = texts
    .filter((text) => !attachment.test(text))
    .join("\n")
    .trim();
  const attached = texts.filter((text) => attachment.test(text)).join("\n");
  const isChinese = /\p{Script=Han}/u.test(request.replace(/"[^"]*"/g, ""));
  return {
    request,
    results: prompt.slice(turn + 1).flatMap(listResults),
    tools: new Set(tools.map((tool) => tool.name)),
    memories: memoriesIn(prompt),
    recalled: Array.from(
      prompt.flatMap(listTexts).join("\n").matchAll(recalledLine),
      ([, words = ""]) => words,
    ),
    decisions: Array.from(attached.matchAll(/^\[proposal .*?, (\w+)\]/gm), ([, status = ""]) => status),
    isFirstTurn: prompt.findIndex((message) => message.role === "user") === turn,
    say: (english, chinese) => (isChinese ? chinese : english),
  };
}
