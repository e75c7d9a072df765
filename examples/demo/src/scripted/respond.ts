import type { Conversation } from "./conversation.ts";
import * as scripts from "./scripts.ts";

/** The first pattern that matches chooses the script. */
const requests: [RegExp, scripts.Script][] = [
  [
    /^(?:please |can you )?(?:remember|note)\b(?: that)?[:,\s]*(.+)|^请?你?(?:帮我)?记住[：:，,\s]*(.+)/is,
    scripts.remember,
  ],
  [/^(?:by the way\b|顺便)/i, scripts.acknowledge],
  [/\bwhat did i (?:say|tell you) about (?:the |my |our )?(.+?)\??$|关于(.+?)，?我说过什么/is, scripts.quote],
  [
    /\b(?:replace|change) (.+?) (?:with|to|by) (.+?)[.!]?$|[把将](.+?)(?:替换|改|换)[为成](.+?)[。！]?$/is,
    scripts.replace,
  ],
  [
    /\b(?:create|make|start|write) (?:an? )?(?:new )?(?:doc|document|note|page)\b(?: (?:called|named|titled|about) (.+?))?[.!]?$/is,
    scripts.create,
  ],
  [
    /(?:创建|新建)(?:一?[篇个份])?(?:名为|叫做?|关于)?(.*?)的?(?:文档|笔记)[：:，\s]*(?:名为|叫做?)?(.*?)。?$/s,
    scripts.create,
  ],
  [
    /^(?:please )?(?:add|append) (.+?)(?: to (?:the|this) (?:document|end))?\.?$|^请?(?:添加|追加)[：:\s]*(.+)/is,
    scripts.append,
  ],
  [
    /^(?:please )?(?:search(?: for)?|find|look for) (.+?)[.?]?$|^请?(?:帮我)?(?:搜索|查找)[：:\s]*(.+)/is,
    scripts.search,
  ],
  [
    /\bwhat\b.*\b(?:know|remember|prefer|like)\b|\bwho am i\b|(?:了解|知道|记得|记住了).*(?:什么|哪些|多少|吗)|我(?:喜欢什么|是谁)/is,
    scripts.recall,
  ],
  [
    /\b(?:delete|remove) (?:this|the)(?: open)? doc(?:ument)?\b|删除(?:这[篇个份]|当前|此)?文档/i,
    scripts.remove,
  ],
  [
    /\b(?:improve|edit|polish|tidy|tighten|revise|rewrite|fix|proofread)\b|润色|改进|修改|编辑|优化/i,
    scripts.improve,
  ],
  [
    /^((?:i (?:prefer|like|love|hate|use|live|work|am)|i'm|my \w+ is)\b.+|我(?:喜欢|偏好|讨厌|叫|住在|是).+)/is,
    scripts.remember,
  ],
];

const unquoted = (words: string): string => words.trim().replace(/^["'“‘「《](.*)["'”’」》]$/s, "$1");

function start(conversation: Conversation): scripts.Steps | string {
  for (const [pattern, script] of requests) {
    const words = pattern.exec(conversation.request)?.slice(1);
    if (words) return script(conversation, ...words.filter(Boolean).map(unquoted));
  }
  return scripts.help(conversation);
}

/** Runs the script over this turn's results, to its next call or its reply. So the model needs no state. */
function advance(conversation: Conversation): scripts.ToolCall | string {
  const { results, tools, say } = conversation;
  const steps = start(conversation);
  if (typeof steps === "string") return steps;
  let step = steps.next();
  for (const result of results) {
    if (!result.success && !result.status)
      return say(`That did not work: ${result.message}`, `没有成功：${result.message}`);
    if (!step.done) step = steps.next(result);
  }
  if (step.done || tools.has(step.value.toolName)) return step.value;
  const { toolName } = step.value;
  return say(
    `I need the ${toolName} tool for that, and it is switched off.`,
    `这需要 ${toolName} 工具，但它已被关闭。`,
  );
}

export function respond(conversation: Conversation): scripts.ToolCall | string {
  const next = advance(conversation);
  if (typeof next !== "string") return next;
  const { isFirstTurn, decisions, say } = conversation;
  const label = isFirstTurn ? say("(Scripted reply) ", "（脚本回复）") : "";
  return (
    label + [...decisions.map((status) => scripts.describeStatus(conversation, status)), next].join("\n\n")
  );
}
