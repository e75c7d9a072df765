// Tools for a model, over the Workspace interface alone. One call goes this way:
//
// 1. catalog.ts picks a set's tools, and bind-tools.ts and create-tools.ts give them a framework's form.
// 2. run/runner.ts reads the call's arguments and gives it its turn in its step, the calls that a model made together.
// 3. The tool, in tools/, either reads, or plans a write: a request in the terms of `proposals.create`.
//    plan/ has what such plans share. shown.ts knows what the model has seen, so that a plan overwrites nothing else.
// 4. approval/ judges the write by its effects. A free one is made at once. Any other is stored as a proposal, and
//    decided by a hook, in a chat, or later.
// 5. output/ words the result, within a budget of tokens.
//
// middleware/ puts memory in the prompt, and learn/ draws memories from a conversation.

export { type SettleOptions, settleApprovals } from "./approval/settle.ts";
export { type BoundTool, bindTools } from "./bind-tools.ts";
export {
  allTools,
  type CatalogEntry,
  compactTools,
  defaultTools,
  type ToolName,
  toolCatalog,
} from "./catalog.ts";
export { type AgentTools, createTools, type ToolSelector } from "./create-tools.ts";
export type { ToolGroup } from "./definition.ts";
export { type Learned, type LearnMessage, type LearnOptions, learn } from "./learn/index.ts";
export { type MemoryMiddlewareOptions, memoryMiddleware } from "./middleware/middleware.ts";
export type {
  ApprovalPolicy,
  ApprovalRequest,
  ApproveHook,
  Decision,
  EditorBridge,
  EditorDocument,
  ToolOptions,
  WriteAction,
} from "./options.ts";
export type { Applied, NotApplied, Refusal, ToolResult } from "./results.ts";
