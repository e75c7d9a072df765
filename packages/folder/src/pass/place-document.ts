// Gives a note to a document that has none.
import type { FileEntry } from "@agent-docs/core";
import { hashText, type Note } from "../disk.ts";
import { unlessNotFound } from "../errors.ts";
import type { TrackedEntry } from "../ledger.ts";
import { findFolder } from "../mirror.ts";
import { readFields, writeTitle } from "../note/fields.ts";
import { isWritable, renameStem, safeStem } from "../note/names.ts";
import { readOrigin } from "../origin.ts";
import { childFolder, ending, isFolder, stem } from "../paths.ts";
import { Raced, Skip } from "../report.ts";
import { suggestPaths, type WantedPath } from "./choose-path.ts";
import { type Pass, recordAgreement } from "./pass.ts";
import { type Body, type ReadBody, readAhead } from "./read-ahead.ts";
import { reconcile } from "./reconcile.ts";

/** How far back history is searched for a file's text. */
const mostVersions = 200;

/** Gives the function that places one document. `expected` are those that it will be called for, parents first. */
export function createPlacer(pass: Pass, expected: FileEntry[]): (entry: FileEntry) => Promise<void> {
  const readBody = readAhead(pass, expected);
  /** The folders of documents whose own notes could not be written, so that their children's can. */
  const blocked = new Map<string, string>();
  return async (entry) => {
    const folder = findFolder(pass, entry) ?? blocked.get(entry.parentId ?? "");
    if (folder === undefined) return;
    await pass.report.pause();
    for (const path of suggestPaths(pass, entry, { folder, ...chooseName(pass, entry) })) {
      if (!isFolder(path)) blocked.set(entry.id, childFolder(path));
      const outcome = await tryPath(pass, entry, path, readBody).catch((error: unknown) =>
        pass.report.skip(path, error),
      );
      if (outcome !== "taken") return;
    }
  };
}

/** The name that it had in this folder or came with from another, or else one from its title. */
function chooseName({ ledger }: Pass, entry: FileEntry): Omit<WantedPath, "folder"> {
  const known = entry.record ?? readOrigin(entry.metadata);
  const { fileName } = entry.metadata ?? {};
  const path = typeof fileName === "string" && ending(fileName) ? fileName : known?.path;
  const kept = path && renameStem(path, known?.title ?? entry.title, entry.title);
  const isGroup = path ? isFolder(path) : ledger.children(entry.id).some(({ deleted }) => !deleted);
  const extension = (path && !isFolder(path) && ending(path)) || ".md";
  const end = isGroup && entry.empty ? "/" : extension;
  return kept && isWritable(kept) && isWritable(kept + extension)
    ? { stem: kept, ending: end, isKept: kept === stem(path) }
    : { stem: safeStem(entry.title), ending: end, isKept: false };
}

async function tryPath(
  pass: Pass,
  entry: FileEntry,
  path: string,
  readBody: ReadBody,
): Promise<"taken" | "done"> {
  const { direction, disk, ledger, report } = pass;
  if (!isFolder(path)) disk.refresh(path);
  if (direction === "import" && !disk.has(path)) return "done";
  if (isFolder(path)) {
    ledger.setRecord(entry, recordAgreement(entry, disk.create(path, "")));
    return "done";
  }
  const document = await readBody(entry.id);
  if (document?.title !== entry.title) throw new Raced();
  let note: Note;
  let version: number | undefined = document.version;
  if (disk.has(path)) {
    note = disk.read(path);
    if (note.text !== document.content) version = await findVersion(pass, entry, note.hash);
    if (version === undefined && direction === "export")
      throw new Skip(
        "exists",
        pass.overwrite
          ? "The file holds text that the workspace never had. Import it, or move it away."
          : "A different file is already there. Overwrite to replace an earlier version of the document.",
      );
    if (version === undefined) return direction === "sync" ? "taken" : "done";
    pass.unclaimed.delete(path);
    if (direction === "sync") report.advance(path);
  } else {
    note = disk.create(path, document.content);
    report.count(entry.id, "created");
  }
  ledger.setRecord(entry, {
    ...recordAgreement(document, note),
    ...readToldFields(entry, document, path),
    version,
  });
  await reconcile(pass, entry as TrackedEntry, path, { isNew: true });
  return "done";
}

/**
 * The title and tags that the folder can be taken to know. A note that came from a folder says its own, and if they
 * have since been changed here, the difference has yet to be written.
 */
function readToldFields(
  entry: FileEntry,
  { version, content }: Body,
  path: string,
): Pick<Body, "title" | "tags"> {
  const origin = readOrigin(entry.metadata);
  const isChanged = origin && (origin.version !== version || origin.title !== entry.title);
  const told = entry.record ?? (isChanged ? readFields(content, path) : undefined);
  if (!told) return { title: entry.title, tags: entry.tags };
  return { title: writeTitle(content, entry.title) === content ? entry.title : told.title, tags: told.tags };
}

/** The version whose text has this hash. */
async function findVersion(
  { workspace, direction, overwrite }: Pass,
  entry: FileEntry,
  hash: string,
): Promise<number | undefined> {
  if (direction === "import" || (direction === "export" && !overwrite)) return undefined;
  for (let version = entry.version - 1; version > Math.max(0, entry.version - mostVersions); version--) {
    const found = await workspace.history.get(entry.id, version).catch(unlessNotFound);
    if (!found) break;
    if (hashText(found.content) === hash) return version;
  }
  return undefined;
}
