// Import, export and sync are one algorithm, a *pass*, run in one direction or in both.
//
// A *note* is a Markdown file. Its *record*, which the workspace keeps, says what the note and its document last
// agreed on; comparing each side with the record tells which of them has changed. The *holder* of a subfolder is
// the document whose children are the subfolder's notes: that of `Plan.md` for `Plan/`, or else one with no text.
//
// mirror.ts opens a `Disk` (the folder) and a `Ledger` (the documents with their records), and pass/run.ts takes
// them through the steps. note/ reads and writes titles and tags. watch.ts runs a pass on whatever has changed.
export { type ExportOptions, exportFolder, type ImportOptions, importFolder } from "./one-way.ts";
export type { FolderOptions, FolderProgress, FolderResult, SkippedFile } from "./report.ts";
export { type FolderSync, type SyncOptions, syncFolder } from "./sync.ts";
