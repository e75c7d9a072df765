// Brings one document and its note into step: text, title, tags and path.
// The document is written first, then the file, then the record. Each may be the last before a kill: the next pass
// then merges from the old record, and a change that both sides already have is made once.
import type { DocumentPatch, DocumentWithContent } from "@agent-docs/core";
import type { Note } from "../disk.ts";
import { unlessNotFound } from "../errors.ts";
import type { TrackedEntry } from "../ledger.ts";
import { findFolder } from "../mirror.ts";
import { renameStem } from "../note/names.ts";
import { readOrigin } from "../origin.ts";
import { childFolder, ending, isFolder, parentFolder, stem } from "../paths.ts";
import { Raced } from "../report.ts";
import { mayHaveAddress } from "./attachments.ts";
import { suggestPaths } from "./choose-path.ts";
import { type MergedFields, mergeFields } from "./merge-fields.ts";
import { mergeNote } from "./merge-text.ts";
import { fileNameHint, keepFormerName, type Pass, recordAgreement, sameItems, updateEntry } from "./pass.ts";

/** Whether the workspace has anything to tell the folder about this document. */
function hasNews(pass: Pass, entry: TrackedEntry): boolean {
  const { record } = entry;
  const folder = parentFolder(record.path);
  return (
    entry.version !== record.version ||
    entry.title !== record.title ||
    !sameItems(entry.tags, record.tags) ||
    (findFolder(pass, entry) ?? folder) !== folder
  );
}

/** `path` is where the note is now. `isNew` says that it has just been given to the document. */
export async function reconcile(
  pass: Pass,
  entry: TrackedEntry,
  path: string,
  { isNew = false } = {},
): Promise<void> {
  const { workspace, direction, disk, ledger, report } = pass;
  const { record } = entry;
  const count = (isChanged: boolean): void => {
    if (!isFolder(entry.record.path)) report.count(entry.id, isChanged ? "updated" : "unchanged");
  };
  const lacksHint =
    direction === "sync" &&
    (isNew || entry.metadata !== undefined) &&
    fileNameHint(path, entry.title) !== (entry.metadata?.fileName ?? null);
  // The record goes first. After a kill, a hint with no record would pass for a name that the user chose.
  if (lacksHint) await ledger.save();
  const isQuiet = path === record.path && !lacksHint && (direction === "import" || !hasNews(pass, entry));
  if (isQuiet && !record.gone && (isNew || record.stamp === (disk.listing.notes.get(path) ?? "")))
    return count(false);
  const found = disk.read(path);
  if (isQuiet && found.hash === record.hash) {
    if (found.stamp !== record.stamp || record.gone)
      ledger.setRecord(entry, { ...record, stamp: found.stamp, gone: undefined });
    return count(false);
  }

  const document = await workspace.documents.get(entry.id).catch(unlessNotFound);
  if (!document) throw new Raced();
  const { base, text, proposed } = await mergeNote(pass, record, document, found);
  if (direction === "import") {
    const fields = mergeFields(pass, record, document, base, found);
    const isChanged = await saveDocument(pass, entry, document, { ...fields, text }, path);
    // The record goes on saying what the note has, so that a later sync finds what the workspace has changed.
    const version = text === found.text ? entry.version : record.version;
    const { parentId } = parentFolder(path) === parentFolder(record.path) ? record : entry;
    ledger.setRecord(entry, recordAgreement({ ...fields.said, parentId, version }, found));
    return count(isChanged || path !== record.path);
  }

  const fields = mergeFields(pass, record, document, base, { text, path });
  const target = choosePath(pass, entry, path, fields, document.title);
  if (
    !isNew &&
    livesHere(pass, document) &&
    (record.title !== document.title || record.parentId !== document.parentId)
  )
    keepFormerName(pass, entry, { title: record.title, parentId: record.parentId });
  const isSaved = await saveDocument(pass, entry, document, fields, target);
  if (proposed !== undefined)
    await proposeWorkspaceSide(
      pass,
      entry,
      path,
      mergeFields(pass, record, document, base, { text: proposed, path }).text,
    );
  const note = writeNote(pass, found, target, fields.text);
  ledger.setRecord(entry, recordAgreement(entry, note));
  if (note !== found) await ledger.save();
  if (parentFolder(target) !== parentFolder(record.path) && mayHaveAddress.test(note.text))
    pass.formerFolders.set(entry, pass.formerFolders.get(entry) ?? parentFolder(record.path));
  if (childFolder(target) !== childFolder(path)) pass.leftFolders.add(childFolder(path));
  if (parentFolder(target) !== parentFolder(path) && !ledger.holder(parentFolder(path)))
    pass.leftFolders.add(parentFolder(path));
  count(isSaved || note !== found || path !== record.path);
}

/** Where the tree and the title put a note that is at `path`. */
function choosePath(
  pass: Pass,
  entry: TrackedEntry,
  path: string,
  { title, text }: MergedFields,
  documentTitle: string,
): string {
  const { record } = entry;
  // A name that the user has just given to the file stands, and so does one whose front matter they retitled.
  const follows = stem(path) === stem(record.path) && title === documentTitle;
  const wanted = {
    folder: findFolder(pass, entry) ?? parentFolder(path),
    stem: follows ? renameStem(path, record.title, title) : stem(path),
    ending: isFolder(path) && text !== "" ? ".md" : ending(path),
  };
  if (wanted.folder + wanted.stem + wanted.ending === path) return path;
  const suggestions = suggestPaths(pass, entry, { ...wanted, isKept: wanted.stem === stem(path) });
  for (;;) {
    const { value } = suggestions.next();
    if (value === path || isFolder(value) || !pass.disk.has(value)) return value;
  }
}

/** Links go by the names in the folder that a document lives in, and not by those in an exported copy. */
function livesHere({ source, direction }: Pass, { metadata }: DocumentWithContent): boolean {
  const origin = readOrigin(metadata);
  return origin ? origin.source === source : direction !== "export";
}

/** Resolves to whether anything had to change. */
async function saveDocument(
  pass: Pass,
  entry: TrackedEntry,
  document: DocumentWithContent,
  { title, tags, aliases, text }: MergedFields,
  path: string,
): Promise<boolean> {
  const { metadata } = document;
  const [hint, formerHint] = [fileNameHint(path, title), (metadata.fileName as string | undefined) ?? null];
  const isHome = livesHere(pass, document);
  const patch: DocumentPatch = {
    ...(title !== document.title && { title }),
    ...(!sameItems(tags, document.tags) && { tags }),
    ...(((isHome && hint !== formerHint) || aliases) && {
      metadata: {
        ...(isHome && { fileName: hint }),
        ...(aliases && { aliases: aliases.length > 0 ? aliases : null }),
      },
    }),
  };
  const isChanged = text !== document.content || Object.keys(patch).length > 0;
  if (!isChanged || !pass.mayWrite) {
    pass.ledger.put({ ...entry, title, tags, version: document.version });
    return false;
  }
  // Without the text, a new title would also rewrite the first heading.
  const saved = await pass.workspace.documents.update(
    entry.id,
    { ...patch, content: text },
    { baseVersion: document.version },
  );
  updateEntry(pass, entry, saved);
  if (patch.title || (isHome && hint !== formerHint))
    keepFormerName(pass, entry, { title: document.title, fileName: formerHint });
  return true;
}

async function proposeWorkspaceSide(
  { workspace, report }: Pass,
  entry: TrackedEntry,
  path: string,
  content: string,
): Promise<void> {
  const summary =
    "The file and the workspace changed the same words. The file was kept, and this is the workspace's version.";
  const { id } = await workspace.proposals.create(
    entry.id,
    { content, baseVersion: entry.version },
    { summary },
  );
  report.proposals.push({ path, proposalId: id, reason: "conflict" });
}

function writeNote({ disk }: Pass, found: Note, path: string, text: string): Note {
  if (isFolder(found.path)) return path === found.path ? found : disk.create(path, text);
  const written = text === found.text ? found : disk.replace(found, text);
  return path === found.path ? written : disk.move(written, path);
}
