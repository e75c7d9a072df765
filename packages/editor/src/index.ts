// An editor view, kept in step with one document of a workspace.
//
// `session` makes the plugin, and a `connection` for each view that has it. Its `autosave` decides when to read and
// write. `sync/` does so: it holds the saved blocks, plans the edits that save the person's typing, merges in what
// others change, and keeps a draft of unsaved text. `review/` shows suggestions and conflicts in place, and decides
// them. `input/` reads Markdown that is typed, pasted or dropped, and writes it on copying.

export type { EditorStatus } from "./connection.ts";
export type { Labels } from "./review/labels.ts";
export { createEditorSession, type EditorSession, type EditorSessionOptions } from "./session.ts";
export type { DraftStorage } from "./sync/drafts.ts";
