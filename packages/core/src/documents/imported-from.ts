// Notes that release 0.1 imported have their whole path in `metadata.importedFrom`, which names the folders above.
// A handle that is limited to a subtree gets the form that `@agent-docs/folder` writes: the name alone, and a hash of
// the folder, by which a sync still knows the note. What is stored stays as it is.

interface ImportedFrom {
  source: string;
  folder?: string;
  path: string;
}

/** All of a path before its last name. A subfolder's own path ends in `/`. */
function findFolder(importedFrom: unknown): string | undefined {
  const { source, hash, path } = Object(importedFrom) as Record<string, unknown>;
  if (typeof source !== "string" || typeof hash !== "string" || typeof path !== "string") return undefined;
  return path.slice(0, path.slice(0, -1).lastIndexOf("/") + 1) || undefined;
}

async function hideFolder(metadata: unknown): Promise<void> {
  const { importedFrom } = Object(metadata) as { importedFrom: ImportedFrom };
  const folder = findFolder(importedFrom);
  if (folder === undefined) return;
  const hash = await crypto.subtle.digest(
    "SHA-256",
    new TextEncoder().encode(`${importedFrom.source}:${folder}`),
  );
  importedFrom.folder = Array.from(new Uint8Array(hash, 0, 10), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");
  importedFrom.path = importedFrom.path.slice(folder.length);
}

interface Holder {
  metadata?: unknown;
  undo?: { metadata?: string };
}

/** Adds each object within `value` that has `metadata` or an `undo` to `found`. */
function findHolders(value: unknown, found: Holder[] = []): Holder[] {
  if (typeof value !== "object" || value === null) return found;
  for (const [key, item] of Object.entries(value)) {
    if (key === "metadata" || key === "undo") found.push(value);
    else findHolders(item, found);
  }
  return found;
}

/** Hides the folders in any call's result, in place. An exported version's `undo` holds metadata as JSON text. */
export async function hideImportFolders<Result>(result: Result): Promise<Result> {
  for (const { metadata, undo } of findHolders(result)) {
    await hideFolder(metadata);
    if (!undo?.metadata) continue;
    const earlier: unknown = JSON.parse(undo.metadata);
    await hideFolder(earlier);
    undo.metadata = JSON.stringify(earlier);
  }
  return result;
}

/** Whether `given` only repeats what `hideImportFolders` showed of `stored`, as a changed copy of a document does. */
export function repeatsImportedFrom(stored: unknown, given: unknown): boolean {
  const folder = findFolder(stored);
  if (folder === undefined) return false;
  const { folder: hash, ...rest } = Object(given) as ImportedFrom;
  return (
    hash !== undefined && JSON.stringify({ ...rest, path: folder + rest.path }) === JSON.stringify(stored)
  );
}
