// Changes to one file that an editor may be saving at the same moment. Each function throws `Raced` if the editor got
// there first, and leaves what it saved.
//
// A note always has a whole file under its name: git, a cloud drive or an open editor would take even a short absence
// for a deletion, and a kill would make it last. The price is that Node cannot check and rename in one step, so a file
// that another program puts at the name between those two system calls is lost.
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname } from "node:path";
import { Raced } from "./report.ts";

/** Starts the hidden name of a file that is about to become a note, or has just been one. */
export const draftPrefix = ".agent-docs-draft-";
const draftLifetimeMs = 60_000;

function stat(file: string): fs.Stats | undefined {
  return fs.lstatSync(file, { throwIfNoEntry: false });
}

function holds(file: string, text: string): boolean {
  return stat(file)?.isFile() === true && fs.readFileSync(file, "utf8") === text;
}

/** For a step that some disks or users cannot take. */
function succeeds(step: () => void): boolean {
  try {
    step();
    return true;
  } catch {
    return false;
  }
}

/** Removes a draft that a killed process left. A young one may be another process's. */
export function clearDraft(draft: string): void {
  const age = Date.now() - (stat(draft)?.ctimeMs ?? Infinity);
  if (age > draftLifetimeMs) succeeds(() => fs.unlinkSync(draft));
}

/** Lends `work` a hidden name beside the file. */
function withDraft(file: string, work: (draft: string) => void): void {
  const draft = `${dirname(file)}/${draftPrefix}${randomUUID()}`;
  try {
    work(draft);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

function publish(draft: string, file: string): void {
  // Unlike a rename, a link never replaces a file. FAT and some network disks have no links.
  if (succeeds(() => fs.linkSync(draft, file))) return;
  if (stat(file)) throw new Raced();
  fs.renameSync(draft, file);
}

export function createFile(file: string, text: string): void {
  withDraft(file, (draft) => {
    fs.writeFileSync(draft, text, { flag: "wx", encoding: "utf8" });
    publish(draft, file);
  });
}

export function replaceFile(file: string, before: string, text: string): void {
  // Renaming over it would succeed even if it is read-only.
  fs.accessSync(file, fs.constants.W_OK);
  const { ino, mode, uid, gid } = fs.statSync(file);
  withDraft(file, (draft) => {
    fs.writeFileSync(draft, text, { flag: "wx", mode, flush: true });
    // A sync that runs as root, as in a container, must leave the note its owner's.
    succeeds(() => fs.chownSync(draft, uid, gid));
    succeeds(() => fs.chmodSync(draft, mode));
    // The old file keeps a second name, so that a save into it after the last check can be put back.
    withDraft(file, (old) => {
      const isKept = succeeds(() => fs.linkSync(file, old));
      // An editor may also rename another file into its place while it is being read.
      if (!holds(file, before) || stat(file)?.ino !== ino) throw new Raced();
      fs.renameSync(draft, file);
      if (!isKept || holds(old, before)) return;
      if (holds(file, text)) fs.renameSync(old, file);
      throw new Raced();
    });
  });
}

export function moveFile(file: string, text: string, to: string): void {
  if (!holds(file, text)) throw new Raced();
  // Where letter case does not count, the new name may already lead to this file.
  const rival = stat(to);
  if (rival && rival.ino !== stat(file)?.ino) throw new Raced();
  fs.renameSync(file, to);
}

export function removeFile(file: string, text: string): void {
  if (!holds(file, text)) throw new Raced();
  withDraft(file, (old) => {
    fs.renameSync(file, old);
    if (holds(old, text)) return;
    publish(old, file);
    throw new Raced();
  });
}
