export type { EditorStatus } from "./connection.ts";
export type { Labels } from "./notes.ts";
export { createEditorSession, type EditorSession, type EditorSessionOptions } from "./session.ts";
