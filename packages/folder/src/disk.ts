import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { AgentDocsError } from "@agent-docs/core";
import { readErrorCode } from "./errors.ts";
import { type Listing, listFolder, stampFile, stampIdentity } from "./listing.ts";
import { isWritable } from "./note/names.ts";
import { baseName, isFolder, markdownExtension, parentFolder } from "./paths.ts";
import { Raced, Skip } from "./report.ts";
import { createFile, moveFile, removeFile, replaceFile } from "./safe-write.ts";

/** A note as it was read. A subfolder reads as a note with no text. */
export interface Note {
  path: string;
  /** Exact, with its byte order mark if it has one. */
  text: string;
  hash: string;
  stamp: string;
  modifiedAt: number;
}

export function hashText(text: string | Buffer): string {
  return hash("sha256", text).slice(0, 20);
}

/** The folder's real path. */
export function resolveFolder(folder: string): string {
  try {
    if (fs.statSync(folder).isDirectory()) return fs.realpathSync.native(folder);
  } catch {
    // The message below covers every cause.
  }
  throw new AgentDocsError(
    "invalid_input",
    `"${folder}" is not a folder that can be opened. Check the path.`,
  );
}

function decode(bytes: Buffer): string {
  const nul = bytes.indexOf(0);
  if (nul < 0 && isUtf8(bytes)) return bytes.toString();
  // In UTF-16, Latin text has a NUL beside each letter.
  const isWide = /^(fffe|feff|(00..){2}|(..00){2})/.test(bytes.toString("hex", 0, 4));
  if (isWide || !isUtf8(bytes))
    throw new Skip(
      "not_utf8",
      `It is not UTF-8 text${isWide ? ", but seems to be UTF-16" : ""}. Save it as UTF-8.`,
    );
  const line = bytes.toString("utf8", 0, nul).split(/\r\n?|\n/).length;
  throw new Skip("refused", `Line ${line} has a NUL character, which a document cannot hold. Remove it.`);
}

/** A file's times are as coarse as the system's clock tick, or two seconds on FAT, so a new one may change unseen. */
function isTooNewToStamp({ ctimeMs }: fs.Stats): boolean {
  return Date.now() - ctimeMs < (ctimeMs % 1000 === 0 ? 2000 : 20);
}

/** The folder. It never writes outside it, through a symbolic link, or over a note that is not as it was read. */
export class Disk {
  readonly root: string;
  /** Kept up to date by `scan` and `refresh`, and by this object's own writes. */
  listing: Listing = { notes: new Map(), folders: new Set(), unreadable: new Map(), ignored: 0 };
  readonly #maxBytes: number;

  constructor(root: string, maxBytes: number) {
    this.root = root;
    this.#maxBytes = maxBytes;
  }

  /** Lists the folder anew, and gives the paths that have come, gone or changed. */
  async scan(): Promise<string[]> {
    const before = this.listing;
    this.listing = await listFolder(resolveFolder(this.root));
    const { notes, folders } = this.listing;
    const changed = [...before.folders].filter((path) => !folders.has(path));
    for (const [path, stamp] of notes) if (stamp !== before.notes.get(path)) changed.push(path);
    for (const path of before.notes.keys()) if (!notes.has(path)) changed.push(path);
    return changed;
  }

  /** Looks again at one note. */
  refresh(path: string): void {
    const stats = this.#stat(path);
    const file = join(this.root, path);
    // The path may lead through a symbolic link, or to a file whose name now has another letter case.
    if (!stats?.isFile() || fs.realpathSync.native(file) !== file)
      return void this.listing.notes.delete(path);
    this.listing.notes.set(path, stampFile(stats));
    for (let folder = parentFolder(path); folder; folder = parentFolder(folder))
      this.listing.folders.add(folder);
  }

  /** Waits until notes have stopped disappearing: an editor may be in the middle of a save, or `rm` of a folder. */
  async settle(): Promise<void> {
    for (let count = Infinity; this.listing.notes.size < count; await this.scan()) {
      count = this.listing.notes.size;
      await sleep(200);
    }
  }

  has(path: string): boolean {
    return (isFolder(path) ? this.listing.folders : this.listing.notes).has(path);
  }

  /** Whether a file other than a note is at this path, inside the folder and behind no symbolic link. */
  hasAttachment(path: string): boolean {
    const file = join(this.root, path);
    if (path.startsWith("../") || markdownExtension.test(path) || !fs.existsSync(file)) return false;
    return fs.realpathSync.native(file) === file && fs.statSync(file).isFile();
  }

  /** In bytes, for planning. 0 if the note has gone. */
  size(path: string): number {
    return Number(this.listing.notes.get(path)?.split(":")[1]) || (this.#stat(path)?.size ?? 0);
  }

  /** Known to be gone, as opposed to out of sight. */
  isMissing(path: string): boolean {
    if (this.has(path)) return false;
    for (let above = path; ; above = parentFolder(above)) {
      if (this.listing.unreadable.has(isFolder(above) ? above.slice(0, -1) : above)) return false;
      if (above === "") return true;
    }
  }

  read(path: string): Note {
    if (isFolder(path)) return { path, text: "", hash: hashText(""), stamp: "", modifiedAt: 0 };
    const stats = this.#stat(path);
    if (!stats?.isFile()) throw new Raced();
    if (stats.size > this.#maxBytes)
      throw new Skip("refused", `It has ${stats.size} bytes, past the limit of ${this.#maxBytes}. Split it.`);
    const stamp = isTooNewToStamp(stats) ? stampIdentity(stats) : stampFile(stats);
    this.listing.notes.set(path, stamp);
    const bytes = fs.readFileSync(`${this.root}/${path}`);
    return { path, text: decode(bytes), hash: hashText(bytes), stamp, modifiedAt: stats.mtimeMs };
  }

  /** Makes a note or a subfolder where there is none. A subfolder that is already there will do. */
  create(path: string, text: string): Note {
    this.#makeFolder(isFolder(path) ? path : parentFolder(path));
    if (isFolder(path)) return this.read(path);
    this.#checkFree(path);
    createFile(join(this.root, path), text);
    return this.#readBack(path, text);
  }

  replace(note: Note, text: string): Note {
    replaceFile(join(this.root, note.path), note.text, text);
    return this.#readBack(note.path, text);
  }

  move(note: Note, path: string): Note {
    this.#makeFolder(parentFolder(path));
    // Where letter case does not count, the new name may already lead to this file.
    if (this.#stat(path)?.ino !== this.#stat(note.path)?.ino) this.#checkFree(path);
    moveFile(join(this.root, note.path), note.text, join(this.root, path));
    this.listing.notes.delete(note.path);
    return this.#readBack(path, note.text);
  }

  remove(note: Note): void {
    removeFile(join(this.root, note.path), note.text);
    this.listing.notes.delete(note.path);
  }

  /** Removes a subfolder if nothing is left in it. */
  tidy(folder: string): void {
    try {
      if (!this.listing.folders.has(folder)) return;
      fs.rmdirSync(join(this.root, folder));
      this.listing.folders.delete(folder);
    } catch {
      // It holds attachments or other files.
    }
  }

  #stat(path: string): fs.Stats | undefined {
    try {
      return fs.lstatSync(`${this.root}/${path}`, { throwIfNoEntry: false });
    } catch (error) {
      if (readErrorCode(error) === "ENOTDIR") return undefined;
      throw error;
    }
  }

  #checkFree(path: string): void {
    if (!isWritable(baseName(path))) throw new Skip("refused", "A file cannot have this name here.");
    const stats = this.#stat(path);
    if (stats?.isSymbolicLink())
      throw new Skip("symlink", "It is a symbolic link, which is never written through.");
    if (stats) throw new Skip("exists", "Something else already has this name.");
  }

  #makeFolder(folder: string): void {
    if (folder === "") return;
    this.#makeFolder(parentFolder(folder));
    const path = folder.slice(0, -1);
    if (!isWritable(baseName(path)) || !this.#stat(path)?.isDirectory()) {
      this.#checkFree(path);
      fs.mkdirSync(join(this.root, path));
    }
    this.listing.folders.add(folder);
  }

  /** The note that was just written. It is too new for a whole stamp. */
  #readBack(path: string, text: string): Note {
    const stats = this.#stat(path);
    const stamp = stats ? stampIdentity(stats) : "";
    this.listing.notes.set(path, stamp);
    return { path, text, hash: hashText(text), stamp, modifiedAt: Date.now() };
  }
}
