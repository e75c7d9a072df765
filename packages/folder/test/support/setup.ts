import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { expect } from "vitest";
import { exportFolder, importFolder, syncFolder } from "../../src/index.ts";
import { filesIn, folderWith, writeFiles } from "./files.ts";

export const fresh = () => createAgentDocs({ storage: inMemoryStorage() }).workspace("user");
export const shape = (nodes) =>
  nodes.map(({ title, children }) => (children.length ? { [title]: shape(children) } : title));
export const reasons = ({ skipped }) => Object.fromEntries(skipped.map(({ path, reason }) => [path, reason]));

export async function imported(notes) {
  const workspace = fresh();
  const folder = folderWith(notes);
  const result = await importFolder(workspace, folder);
  const find = async (title) => {
    const { items } = await workspace.documents.findByTitle(title, { exact: true });
    return workspace.documents.get(items[0].id);
  };
  const again = (changed = {}, options = {}) => {
    writeFiles(folder, changed);
    return importFolder(workspace, folder, options);
  };
  const sync = (changed = {}, options = {}) => {
    writeFiles(folder, changed);
    return syncFolder(workspace, folder, options);
  };
  const files = () => filesIn(folder);
  const tree = async () => shape(await workspace.documents.tree());
  return { workspace, documents: workspace.documents, folder, result, find, again, sync, files, tree };
}

export async function exported(workspace, options?) {
  const folder = folderWith();
  expect((await exportFolder(workspace, folder, options)).skipped).toEqual([]);
  return filesIn(folder);
}
