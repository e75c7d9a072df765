export { formatDiff } from "./display.ts";
export { exportFolder } from "./folder/export-folder.ts";
export { type ImportOptions, importFolder } from "./folder/import-folder.ts";
export type { FolderOptions, FolderProgress, FolderResult, SkippedFile } from "./folder/run.ts";
export type { McpConfig, McpServerConfig } from "./load/config.ts";
export { type LoadMcpOptions, loadMcpTools, type McpFailure, type McpTools } from "./load/load-tools.ts";
export { createMcpServer, type McpServerOptions, serveMcp } from "./server/server.ts";
