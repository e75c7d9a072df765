import type { Edit } from "@agent-docs/core";
import type { Conversation, ToolResult } from "./conversation.ts";
import { improvements } from "./improve.ts";

export interface ToolCall {
  toolName: string;
  input: Record<string, unknown>;
}

/** Yields a call and gets its result back. A refusal ends the script before it sees that. */
export type Steps<Result = string> = Generator<ToolCall, Result, ToolResult>;
/** `words` are what the request's pattern captured. Returns the reply. */
export type Script = (conversation: Conversation, ...words: string[]) => Steps | string;

const bulleted = (lines: readonly string[]): string => lines.map((line) => `- ${line}`).join("\n");

export function describeStatus({ say }: Conversation, status: string | undefined): string {
  switch (status) {
    case "waiting":
      return say(
        "My proposal waits for your decision; nothing has changed yet.",
        "修改建议正在等你确认，目前还没有任何改动。",
      );
    case "partial":
      return say(
        "You accepted part of my proposal. I left the rest as it was.",
        "你接受了一部分修改，其余保持原样。",
      );
    case "rejected":
      return say("You rejected my proposal, so nothing changed.", "你拒绝了修改建议，没有任何改动。");
    case "conflict":
      return say(
        "The text had changed meanwhile, so my proposal was not applied.",
        "原文已有变动，修改建议未能应用。",
      );
    default:
      return say("My change is applied.", "修改已应用。");
  }
}

/** The document in the editor; with no editor, the last changed. */
function* openDocument({ tools }: Conversation): Steps<string> {
  if (tools.has("getDocumentText")) return (yield { toolName: "getDocumentText", input: {} }).docId ?? "";
  const { text = "" } = yield { toolName: "document", input: { action: "list", type: "document" } };
  return text.split(" ", 1)[0] ?? "";
}

function* propose(conversation: Conversation, docId: string, edits: Edit[]): Steps {
  return describeStatus(conversation, (yield { toolName: "editDocument", input: { docId, edits } }).status);
}

export function* remember(conversation: Conversation, content: string): Steps {
  const { say } = conversation;
  const category = /\b(prefer|like|love|hate)s?\b|喜欢|偏好|讨厌/i.test(content) ? "preference" : "fact";
  const { success, status, outcome } = yield { toolName: "remember", input: { content, category } };
  if (!success) return describeStatus(conversation, status);
  return outcome === "unchanged"
    ? say("I knew that already.", "这一点我已经记得了。")
    : say("I will remember that.", "好的，我记住了。");
}

export function recall({ memories, say }: Conversation): string {
  if (memories.length === 0) return say("I know nothing about you yet.", "我还不了解你。");
  return `${say("You have told me:", "你告诉过我：")}\n${bulleted(memories)}`;
}

export function acknowledge({ say }: Conversation): string {
  return say("Good to know.", "知道了。");
}

export function quote({ recalled, say }: Conversation, topic: string): string {
  const said = recalled.filter((words) => words.toLowerCase().includes(topic.toLowerCase()));
  if (said.length === 0) return say("I recall nothing about that.", "我不记得你说过这件事。");
  return `${say("In an earlier chat you said:", "你以前说过：")}\n${bulleted(said)}`;
}

export function* improve(conversation: Conversation): Steps {
  const docId = yield* openDocument(conversation);
  const { text = "" } = yield { toolName: "getDocText", input: { docId } };
  return yield* propose(conversation, docId, improvements(text));
}

export function* replace(conversation: Conversation, find: string, content = ""): Steps {
  return yield* propose(conversation, yield* openDocument(conversation), [
    { op: "replaceText", find, content, all: true },
  ]);
}

export function* append(conversation: Conversation, content: string): Steps {
  return yield* propose(conversation, yield* openDocument(conversation), [
    { op: "insertAfter", ref: "@end", content },
  ]);
}

export function* create(conversation: Conversation, name?: string): Steps {
  const { say } = conversation;
  const title = name || say("Notes", "笔记");
  const body = say(
    "We keep these notes in order to agree on a plan.\n\nAdd your comments prior to the next meeting.",
    "我们用这份笔记商定计划，与此同时记录各项决定。\n\n除此之外，请在下次会议前写下意见。",
  );
  const input = { action: "create", title, content: `# ${title}\n\n${body}\n` };
  const { success, status } = yield { toolName: "document", input };
  return success
    ? say(`I created "${title}".`, `已创建《${title}》。`)
    : describeStatus(conversation, status);
}

export function* search({ say }: Conversation, query: string): Steps {
  const { text = "" } = yield { toolName: "searchDocuments", input: { query } };
  // Each group of hits opens with its document, and each hit with its ref.
  const passages = text.split(/^(?=\[(?:"|memory ))/m).flatMap((group) => {
    const title = /^\["(.*)" docId/.exec(group)?.[1] ?? say("Memory", "记忆");
    return Array.from(group.matchAll(/^\d+[a-z]* +(.*)/gm), ([, line]) => `${title}: ${line}`);
  });
  if (passages.length === 0) return say("I found nothing.", "没有找到相关内容。");
  return `${say("I found:", "找到了：")}\n${bulleted(passages)}`;
}

export function* remove(conversation: Conversation): Steps {
  const docId = yield* openDocument(conversation);
  return describeStatus(
    conversation,
    (yield { toolName: "document", input: { action: "delete", docId } }).status,
  );
}

export function help({ say }: Conversation): string {
  return say(
    `I understand only these:\n${bulleted([
      "Remember that …",
      "What do you know about me?",
      "Improve this document",
      'Replace "…" with "…"',
      'Add "…"',
      "Create a document called …",
      "Search for …",
      "Delete this document",
    ])}`,
    `我只能听懂这些：\n${bulleted([
      "记住……",
      "你了解我什么？",
      "润色这篇文档",
      "把“……”替换为“……”",
      "添加“……”",
      "创建一篇名为……的文档",
      "搜索……",
      "删除这篇文档",
    ])}`,
  );
}
