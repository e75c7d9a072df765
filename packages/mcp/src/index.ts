export { formatDiff } from "./display.ts";
export type { McpConfig, McpServerConfig } from "./load/config.ts";
export { type LoadMcpOptions, loadMcpTools, type McpFailure, type McpTools } from "./load/load-tools.ts";
export { createMcpServer, type McpServerOptions, serveMcp } from "./server/server.ts";
