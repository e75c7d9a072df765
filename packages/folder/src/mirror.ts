import {
  AgentDocsError,
  checkOptionNames,
  defaultLimits,
  type FileEntry,
  type Workspace,
} from "@agent-docs/core";
import { Disk, hashText, resolveFolder } from "./disk.ts";
import { isTracked, Ledger } from "./ledger.ts";
import { refuseMovedFolder } from "./moved-folder.ts";
import { readOrigin } from "./origin.ts";
import { childFolder, parentFolder } from "./paths.ts";
import type { FolderOptions } from "./report.ts";

/** `import` never changes the folder, and `export` takes no text from it. */
export type Direction = "import" | "export" | "sync";

export type MirrorOptions = FolderOptions & { overwrite?: boolean };

/** A folder and a workspace, open for passes. */
export interface Mirror {
  workspace: Workspace;
  direction: Direction;
  overwrite: boolean;
  source: string;
  /** The document whose children are at the top of the folder. */
  rootId: string | null;
  /** A reader can export, but leaves no records. */
  mayWrite: boolean;
  disk: Disk;
  ledger: Ledger;
  /** The documents that were made in the workspace and went to another folder. */
  claimedElsewhere: Set<string>;
}

export function checkFolderOptions(options: FolderOptions, others: string[], factory: string): void {
  checkOptionNames(options, ["parentId", "source", "maxBytes", "onProgress", "signal", ...others], factory);
}

/** Reads the documents. The folder is read by the first pass. */
export async function openMirror(
  workspace: Workspace,
  folder: string,
  direction: Direction,
  options: MirrorOptions,
): Promise<Mirror> {
  const { overwrite = false, maxBytes = (workspace.hints?.limits ?? defaultLimits).documentBytes } = options;
  const disk = new Disk(resolveFolder(folder), maxBytes);
  const source = hashText(options.source ?? disk.root);
  const { write, under, role } = await workspace.permissions();
  if (!write && direction !== "export")
    throw new AgentDocsError(
      "forbidden",
      `The role ${role} may not ${direction} a folder. That needs the role editor.`,
      { role, needed: "editor" },
    );
  const ledger = new Ledger(workspace.files, source, write);
  await ledger.load();

  const earlier = findEarlierRoot(ledger);
  const rootId = options.parentId ?? earlier ?? under;
  if (rootId !== null && ledger.entries.get(rootId)?.deleted !== false)
    throw new AgentDocsError(
      "not_found",
      `No document in the tree has the id "${rootId}". Check parentId, or restore it.`,
      { id: rootId },
    );
  if (direction === "sync" && earlier !== undefined && (earlier ?? under) !== rootId) {
    const place = earlier === null ? "at the root of the tree" : `under the document "${earlier}"`;
    throw new AgentDocsError("invalid_input", `This folder's notes are ${place}. Leave out parentId.`);
  }
  const claimedElsewhere = new Set<string>();
  if (direction !== "export" && options.source === undefined)
    await refuseMovedFolder(workspace, disk, ledger);
  return { workspace, direction, overwrite, source, rootId, mayWrite: write, disk, ledger, claimedElsewhere };
}

/** The parent that the notes at the top of the folder had. Where they differ, that of most. */
function findEarlierRoot(ledger: Ledger): string | null | undefined {
  const top = [...ledger.entries.values()].flatMap(({ record }) =>
    record && parentFolder(record.path) === "" ? record : [],
  );
  const groups = [...Map.groupBy(top, ({ parentId }) => parentId)];
  return groups.sort(([, a], [, b]) => b.length - a.length)[0]?.[0];
}

/** Whether the folder should hold this document. Only an export takes those that are another folder's. */
export function belongs(mirror: Mirror, entry: FileEntry): boolean {
  const { ledger, rootId, direction, source, claimedElsewhere } = mirror;
  const top =
    entry.parentId === rootId ? entry : ledger.ancestors(entry).find(({ parentId }) => parentId === rootId);
  if (entry.deleted || !top) return false;
  if (direction === "export" || top.record) return true;
  return (readOrigin(top.metadata)?.source ?? source) === source && !claimedElsewhere.has(top.id);
}

/** The folder that the tree puts an entry in. Undefined while its parent has no place. */
export function findFolder({ ledger, rootId }: Mirror, { parentId }: FileEntry): string | undefined {
  if (parentId === rootId) return "";
  const parent = ledger.entries.get(parentId ?? "");
  return isTracked(parent) ? childFolder(parent.record.path) : undefined;
}
