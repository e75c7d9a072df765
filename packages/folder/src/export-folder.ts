import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { lstat, mkdir, readdir, readFile, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { TreeNode, Workspace } from "@agent-docs/core";
import { codeOf, unlessNotFound } from "./errors.ts";
import { folded } from "./file-names.ts";
import { childrenOf, layOut } from "./layout.ts";
import {
  beforeNextFile,
  type FolderOptions,
  type FolderResult,
  type Outcome,
  resolveFolder,
  Skip,
  skipped,
} from "./run.ts";

/**
 * Writes the document tree as Markdown files, byte for byte. Nothing is written outside `folder` or through a
 * symbolic link, nothing is removed, and a file that differs is replaced only with `overwrite`.
 */
export async function exportFolder(
  workspace: Workspace,
  folder: string,
  { parentId, overwrite = false, onProgress, signal }: FolderOptions = {},
): Promise<FolderResult> {
  const nodes = childrenOf(await workspace.documents.tree(), parentId);
  // `resolveFolder` says so if this fails.
  await mkdir(folder, { recursive: true }).catch(() => {});
  const root = await resolveFolder(folder);
  const result: FolderResult = { created: 0, updated: 0, unchanged: 0, skipped: [] };
  const total = count(nodes);
  const seen = new Set<string>();
  let done = 0;
  let blocked: string | undefined;

  const write = async (id: string, path: string): Promise<void> => {
    const document = await workspace.documents.get(id).catch(unlessNotFound);
    if (!document) return;
    const hasTwin = seen.has(folded(path));
    seen.add(folded(path));
    result[await writeNote(join(root, path), Buffer.from(document.content), overwrite, hasTwin)]++;
  };

  for await (const { id, file, folder = "" } of layOut(workspace, nodes)) {
    await beforeNextFile(signal);
    const path = file ?? folder;
    if (blocked === undefined || !path.startsWith(blocked)) {
      if (file) await write(id, file).catch((error) => result.skipped.push(skipped(file, error)));
      if (folder) {
        await makeFolder(join(root, folder.slice(0, -1))).catch((error) => {
          result.skipped.push(skipped(folder, error));
          blocked = folder;
        });
      }
    }
    onProgress?.({ done: ++done, total, path });
  }
  return result;
}

function count(nodes: TreeNode[]): number {
  return nodes.reduce((sum, node) => sum + count(node.children), nodes.length);
}

/** Resolves to false if something, even a broken link, already has the name. */
function created(creating: Promise<unknown>): Promise<boolean> {
  return creating.then(
    () => true,
    (error: unknown) => (codeOf(error) === "EEXIST" ? false : Promise.reject(error)),
  );
}

async function makeFolder(path: string): Promise<void> {
  if (await created(mkdir(path))) return;
  const stats = await lstat(path);
  const rest = "so nothing under it was written.";
  if (stats.isSymbolicLink()) throw new Skip("symlink", `It is a symbolic link, ${rest}`);
  if (!stats.isDirectory()) throw new Skip("exists", `A file has this name, ${rest}`);
}

/** `hasTwin`: another document's path differs from this one only in case, so it may be the same file. */
async function writeNote(
  path: string,
  bytes: Buffer,
  overwrite: boolean,
  hasTwin: boolean,
): Promise<Outcome> {
  if (await created(writeNew(path, bytes))) return "created";
  const stats = await lstat(path);
  if (stats.isSymbolicLink())
    throw new Skip("symlink", "It is a symbolic link, which is never written through.");
  if (!stats.isFile()) throw new Skip("exists", "Something that is not a file has this name.");
  if (stats.size === bytes.length && bytes.equals(await readFile(path))) return "unchanged";
  if (!overwrite) throw new Skip("exists", "A different file is already there. Overwrite to replace it.");
  if (hasTwin && !(await readdir(dirname(path))).includes(basename(path))) {
    throw new Skip("exists", "Another document has this name in another letter case. Rename one of them.");
  }
  // The old file stays whole until the new one is.
  const draft = join(dirname(path), `.${randomUUID()}.tmp`);
  await writeNew(draft, bytes, { mode: stats.mode, flush: true });
  await rename(draft, path).finally(() => rm(draft, { force: true }));
  return "updated";
}

/** Fails if the name is taken, and leaves no part of a file behind if the disk fills up. */
async function writeNew(path: string, bytes: Buffer, options?: { mode: number; flush: true }): Promise<void> {
  try {
    writeFileSync(path, bytes, { flag: "wx", ...options });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).syscall !== "open") await rm(path, { force: true });
    throw error;
  }
}
