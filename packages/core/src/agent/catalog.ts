import { AgentDocsError } from "../api/errors.ts";
import type { AnyDefinition, ToolGroup } from "./definition.ts";
import type { ToolOptions } from "./options.ts";
import { document } from "./tools/document.ts";
import * as editor from "./tools/editor.ts";
import * as nodeReads from "./tools/node-reads.ts";
import * as nodeWrites from "./tools/node-writes.ts";
import * as store from "./tools/store.ts";
import * as time from "./tools/time.ts";
import * as tree from "./tools/tree.ts";

/** In a fixed order, since a provider's prompt cache starts with the tools. */
const definitions = {
  getCurrentTime: time.getCurrentTime,
  document,
  remember: store.remember,
  searchDocuments: store.searchDocuments,
  getDocumentTree: tree.getDocumentTree,
  getDocumentInfo: tree.getDocumentInfo,
  createDocument: tree.createDocument,
  renameDocument: tree.renameDocument,
  updateDocumentMetadata: tree.updateDocumentMetadata,
  moveDocument: tree.moveDocument,
  reorderDocument: tree.reorderDocument,
  deleteDocument: tree.deleteDocument,
  findDocumentByTitle: tree.findDocumentByTitle,
  checkNodes: nodeReads.checkNodes,
  getDocStructure: nodeReads.getDocStructure,
  getDocText: nodeReads.getDocText,
  updateNodes: nodeWrites.updateNodes,
  replaceNodes: nodeWrites.replaceNodes,
  insertNodesBefore: nodeWrites.insertNodesBefore,
  insertNodesAfter: nodeWrites.insertNodesAfter,
  deleteNodes: nodeWrites.deleteNodes,
  appendContent: nodeWrites.appendContent,
  appendToDocument: nodeWrites.appendContent,
  prependContent: nodeWrites.prependContent,
  searchAndReplaceInDoc: nodeWrites.searchAndReplaceInDoc,
  setDocumentFromMarkdown: nodeWrites.setDocumentFromMarkdown,
  editDocument: nodeWrites.editDocument,
  getDocumentText: editor.getDocumentText,
  getDocumentStructure: editor.getDocumentStructure,
};

export type Definitions = typeof definitions;
export type ToolName = keyof Definitions;

/** Another name for `appendContent`. No group brings it in. */
export type AliasName = "appendToDocument";
const alias: AliasName = "appendToDocument";

export interface CatalogEntry {
  name: ToolName;
  group: ToolGroup;
  description: string;
  /** False for `document`, of which a read-only set still has the reading half. */
  readOnly: boolean;
}

/** Every tool, for a settings page. */
export const toolCatalog: readonly CatalogEntry[] = Object.entries(definitions).map(([name, definition]) => ({
  name: name as ToolName,
  group: definition.group,
  description: definition.description,
  readOnly: !definition.plan,
}));

/** A small set that can do everything common. Pass it as `include`. */
export const compactTools = [
  "document",
  "remember",
  "searchDocuments",
  "getDocText",
  "editDocument",
] as const;

/** What a tool set holds when `include` is left out. */
export const defaultTools = ["time", "store", "tree", "nodes"] as const;

/** Every tool that needs no bridge, and with a bridge the editor's too. Pass it as `include`. */
export const allTools = ["time", "store", "tree", "nodes"] as const;

export function selectTools({ include, readOnly, editor }: ToolOptions): [ToolName, AnyDefinition][] {
  for (const wanted of include ?? []) {
    const entry = toolCatalog.find(({ name, group }) => name === wanted || group === wanted);
    if (!entry) {
      const choices = new Set([...toolCatalog.map(({ group }) => group), ...Object.keys(definitions)]);
      throw new AgentDocsError(
        "invalid_input",
        `include: no tool or group is named "${wanted}". Choose from ${[...choices].join(", ")}.`,
      );
    }
    if (entry.group === "editor" && !editor) {
      throw new AgentDocsError(
        "invalid_input",
        `include: "${wanted}" needs the \`editor\` option. Pass a bridge.`,
      );
    }
  }
  return toolCatalog
    .filter(
      ({ name, group }) => include?.includes(name) || (name !== alias && (include?.includes(group) ?? true)),
    )
    .filter(({ name, group }) => (group !== "editor" || editor) && (!readOnly || definitions[name].reads))
    .map(({ name }) => [name, definitions[name]]);
}
