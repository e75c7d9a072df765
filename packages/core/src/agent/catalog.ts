import type { Permissions } from "../api/access.ts";
import { AgentDocsError } from "../api/errors.ts";
import { mayHaveEffect } from "./approval/policy.ts";
import type { AnyDefinition, Offer, ToolGroup } from "./definition.ts";
import type { ToolOptions, WriteAction } from "./options.ts";
import { document } from "./tools/document.ts";
import { editDocument } from "./tools/edit-document.ts";
import * as editor from "./tools/editor.ts";
import { getDocText } from "./tools/get-doc-text.ts";
import { history, withdrawProposal } from "./tools/history.ts";
import * as nodeReads from "./tools/node-reads.ts";
import * as nodeWrites from "./tools/node-writes.ts";
import { remember } from "./tools/remember.ts";
import { searchDocuments } from "./tools/search.ts";
import * as time from "./tools/time.ts";
import * as tree from "./tools/tree.ts";

/** In a fixed order, since a provider's prompt cache starts with the tools. */
const definitions = {
  getCurrentTime: time.getCurrentTime,
  document,
  remember,
  searchDocuments,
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
  getDocText,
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
  editDocument,
  history,
  withdrawProposal,
  getDocumentText: editor.getDocumentText,
  getDocumentStructure: editor.getDocumentStructure,
};

export type Definitions = typeof definitions;
export type ToolName = keyof Definitions;

/** Another name for `appendContent`. No group brings it in. */
export type AliasName = "appendToDocument";
const alias: AliasName = "appendToDocument";

/** Every tool. Pass it as `include`. The editor's come only with a bridge. */
export const allTools = Object.keys(definitions) as readonly ToolName[];

/** The smallest set that can do everything common. Pass it as `include`. */
export const compactTools = [
  "document",
  "remember",
  "searchDocuments",
  "getDocText",
  "editDocument",
] as const;

/** What a set holds when `include` is left out, beside the editor's tools where there is a bridge. */
export const defaultTools = [...compactTools, "history", "withdrawProposal"] as const;

export interface CatalogEntry {
  name: ToolName;
  group: ToolGroup;
  description: string;
  /** False for `document` and `history`, of which a read-only set still has the reading half. */
  readOnly: boolean;
  /** All that a call may do. `disabledEffects` switches one off in every tool. */
  effects: readonly WriteAction[];
}

/** Every tool, for a settings page. */
export const toolCatalog: readonly CatalogEntry[] = allTools.map((name) => {
  const { group, description, reads, effects } = definitions[name];
  return { name, group, description, readOnly: reads && effects.length === 0, effects };
});

function checkInclude(include: readonly string[], hasBridge: boolean): void {
  for (const wanted of include) {
    const entry = toolCatalog.find(({ name, group }) => name === wanted || group === wanted);
    if (!entry) {
      const choices = new Set([...toolCatalog.map(({ group }) => group), ...allTools]);
      throw new AgentDocsError(
        "invalid_input",
        `include: no tool or group is named "${wanted}". Choose from ${[...choices].join(", ")}.`,
      );
    }
    if (entry.group === "editor" && !hasBridge && !allTools.every((name) => include.includes(name))) {
      throw new AgentDocsError(
        "invalid_input",
        `include: "${wanted}" needs the \`editor\` option. Pass a bridge, or leave it out.`,
      );
    }
  }
}

/** The tools that the options ask for, less those that they, or the handle's permissions, leave nothing to do. */
export function selectTools(
  { include, readOnly, disabledEffects, editor }: ToolOptions,
  permissions: Permissions | undefined,
): { tools: [ToolName, AnyDefinition][]; offer: Offer } {
  checkInclude(include ?? [], Boolean(editor));
  const wanted: readonly string[] = include ?? [...defaultTools, "editor"];
  const allows = (effect: WriteAction): boolean =>
    !readOnly && !disabledEffects?.includes(effect) && (!permissions || mayHaveEffect(permissions, effect));
  const names = allTools.filter((name) => {
    const { group, reads, effects } = definitions[name];
    if (!wanted.includes(name) && (name === alias || !wanted.includes(group))) return false;
    if (group === "editor") return Boolean(editor);
    return reads || (effects[0] ? allows(effects[0]) : !readOnly && permissions?.propose !== false);
  });
  return {
    tools: names.map((name) => [name, definitions[name]]),
    offer: { has: (tool) => names.includes(tool as ToolName), allows },
  };
}
