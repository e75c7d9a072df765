// Changes to one file that an editor may be saving at the same moment. Readers see the old file or the new one, never
// a part. Each function throws `Raced` if the editor got there first, and leaves what it saved.
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { draftPrefix } from "./listing.ts";
import { Raced } from "./report.ts";

function stat(file: string): fs.Stats | undefined {
  return fs.lstatSync(file, { throwIfNoEntry: false });
}

function holds(file: string, text: string): boolean {
  return stat(file)?.isFile() === true && fs.readFileSync(file, "utf8") === text;
}

export function checkUnchanged(file: string, text: string): void {
  if (!holds(file, text)) throw new Raced();
}

/** Lends `work` a hidden name beside the file. */
function withDraft(file: string, work: (draft: string) => void): void {
  const draft = join(dirname(file), draftPrefix + randomUUID());
  try {
    work(draft);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/** Gives a file a second name. It fails if that is taken, and on systems without hard links, such as FAT. */
function tryLink(file: string, name: string): boolean {
  try {
    fs.linkSync(file, name);
    return true;
  } catch {
    return false;
  }
}

export function createFile(file: string, text: string): void {
  withDraft(file, (draft) => {
    fs.writeFileSync(draft, text, { flag: "wx" });
    // Unlike a rename, a link never replaces a file.
    if (tryLink(draft, file)) return;
    if (stat(file)) throw new Raced();
    fs.renameSync(draft, file);
  });
}

export function replaceFile(file: string, before: string, text: string): void {
  // Renaming over it would succeed even if it is read-only.
  fs.accessSync(file, fs.constants.W_OK);
  const { ino, mode } = fs.statSync(file);
  withDraft(file, (draft) => {
    fs.writeFileSync(draft, text, { flag: "wx", mode, flush: true });
    fs.chmodSync(draft, mode);
    // The old file keeps a second name, so that a save into it after the last check can be put back.
    withDraft(file, (old) => {
      const isKept = tryLink(file, old);
      checkUnchanged(file, before);
      // An editor may have renamed another file into its place while it was being read.
      if (stat(file)?.ino !== ino) throw new Raced();
      fs.renameSync(draft, file);
      if (!isKept || holds(old, before)) return;
      if (holds(file, text)) fs.renameSync(old, file);
      throw new Raced();
    });
  });
}

export function removeFile(file: string, text: string): void {
  checkUnchanged(file, text);
  withDraft(file, (old) => {
    fs.renameSync(file, old);
    if (holds(old, text)) return;
    if (!stat(file)) fs.renameSync(old, file);
    throw new Raced();
  });
}
