import { posix } from "node:path";
import { AgentDocsError, type TreeNode, type Workspace } from "@agent-docs/core";
import { unlessNotFound } from "./errors.ts";
import { isWritable, markdownExtension, Names, safeStem } from "./file-names.ts";
import { isFolder, type Origin, originOf } from "./origin.ts";

/** Where a document goes in an exported folder. Paths have `/` between names. */
export interface Place {
  id: string;
  origin: Origin | undefined;
  /** Holds the text. A document that only groups others has none. */
  file?: string;
  /** Holds the children. It ends in `/`. */
  folder?: string;
}

interface Sibling {
  node: TreeNode;
  origin: Origin | undefined;
  needsFile: boolean;
  needsFolder: boolean;
  /** The file's name and the folder's, once they are claimed. */
  stem?: string;
  extension: string;
}

/** The documents under `parentId`, or else those at the root. */
export function childrenOf(tree: TreeNode[], parentId: string | undefined): TreeNode[] {
  if (parentId === undefined) return tree;
  const pending = [...tree];
  for (const node of pending) {
    if (node.id === parentId) return node.children;
    for (const child of node.children) pending.push(child);
  }
  throw new AgentDocsError("not_found", `No document in the tree has the id "${parentId}". Check the id.`);
}

/** Gives each document a place of its own, parents first. */
export async function* layOut(workspace: Workspace, nodes: TreeNode[], prefix = ""): AsyncGenerator<Place> {
  const siblings: Sibling[] = [];
  for (const node of nodes) {
    const sibling = await describe(workspace, node).catch(unlessNotFound);
    if (sibling) siblings.push(sibling);
  }
  const names = new Names();
  // Imported names come first: a new document never pushes a file off its name.
  for (const sibling of siblings) sibling.stem = keepImportedName(sibling, names);
  for (const sibling of siblings) {
    const { node, origin, needsFile, needsFolder, extension } = sibling;
    sibling.stem ??= names.claim(safeStem(importedStem(node, origin) ?? node.title), endingsOf(sibling));
    const name = prefix + sibling.stem;
    const folder = needsFolder ? `${name}/` : undefined;
    yield { id: node.id, origin, file: needsFile ? name + extension : undefined, folder };
    if (folder) yield* layOut(workspace, node.children, folder);
  }
}

async function describe(workspace: Workspace, node: TreeNode): Promise<Sibling> {
  const origin = originOf(await workspace.documents.info(node.id));
  const needsFolder = node.children.length > 0 || (origin !== undefined && isFolder(origin));
  const extension = markdownExtension.exec(origin?.path ?? "")?.[0];
  const needsFile =
    !needsFolder || extension !== undefined || (await workspace.documents.get(node.id)).content !== "";
  return { node, origin, needsFile, needsFolder, extension: extension ?? ".md" };
}

/** The name that the document was imported under, unless it has been renamed since. */
function importedStem(node: TreeNode, origin: Origin | undefined): string | undefined {
  if (origin?.title !== node.title) return undefined;
  const name = posix.basename(origin.path);
  return isFolder(origin) ? name : name.replace(markdownExtension, "");
}

function keepImportedName(sibling: Sibling, names: Names): string | undefined {
  const stem = importedStem(sibling.node, sibling.origin);
  if (stem === undefined) return undefined;
  const wanted = endingsOf(sibling).map((ending) => stem + ending);
  return wanted.every(isWritable) && names.keep(wanted) ? stem : undefined;
}

function endingsOf({ needsFile, needsFolder, extension }: Sibling): string[] {
  return [...(needsFile ? [extension] : []), ...(needsFolder ? [""] : [])];
}
