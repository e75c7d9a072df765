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

type Holder = Record<string, unknown>;

/** The keys under which an object has a document's metadata. A proposed change to it has it twice. */
const metadataKeys = (holder: Holder): string[] =>
  holder.field === "metadata" ? ["before", "after"] : "metadata" in holder ? ["metadata"] : [];

function findHolders(value: unknown, found: Holder[] = []): Holder[] {
  if (typeof value !== "object" || value === null) return found;
  if (metadataKeys(value as Holder).length > 0) found.push(value as Holder);
  for (const [key, item] of Object.entries(value)) if (key !== "metadata") findHolders(item, found);
  return found;
}

/** Hides the folders in any call's result, in place. A change, and an exported version, has metadata as JSON text. */
export async function hideImportFolders<Result>(result: Result): Promise<Result> {
  for (const holder of findHolders(result)) {
    for (const key of metadataKeys(holder)) {
      const value = holder[key];
      if (typeof value !== "string") await hideFolder(value);
      else if (value.includes('"importedFrom":')) {
        const metadata: unknown = JSON.parse(value);
        await hideFolder(metadata);
        holder[key] = JSON.stringify(metadata);
      }
    }
  }
  return result;
}

/** What to store for `given`. If that names the note as `hideImportFolders` showed it, the whole path stays. */
export function keepImportFolder(stored: unknown, given: unknown): unknown {
  const hidden = findFolder(stored);
  const { folder, ...rest } = Object(given) as ImportedFrom;
  if (hidden === undefined || folder === undefined) return given;
  const { source, path } = stored as ImportedFrom;
  return rest.source === source && hidden + rest.path === path ? { ...rest, path } : given;
}
