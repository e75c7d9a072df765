export { exportFolder } from "./export-folder.ts";
export { type ImportOptions, importFolder } from "./import-folder.ts";
export type { FolderOptions, FolderProgress, FolderResult, SkippedFile } from "./run.ts";
