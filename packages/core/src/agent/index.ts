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
