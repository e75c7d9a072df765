// Changes to one file that an editor may be saving at the same moment. Each function throws `Raced` if the editor got
// there first, and leaves what it saved. Readers never see a part of a file.
//
// A rename destroys whatever has its new name by then, and Node cannot swap two files in one step. So a file is first
// moved aside and checked there, and its successor takes the name only if that is still free.
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { Raced } from "./report.ts";

/** Starts the name of a draft, and of a folder that holds a file which was moved aside. */
export const scratchPrefix = ".agent-docs-draft-";
const draftLifetimeMs = 60_000;

function stat(file: string): fs.Stats | undefined {
  return fs.lstatSync(file, { throwIfNoEntry: false });
}

function holds(file: string, text: string): boolean {
  return stat(file)?.isFile() === true && fs.readFileSync(file, "utf8") === text;
}

const nameScratch = (file: string): string => `${dirname(file)}/${scratchPrefix}${randomUUID()}`;

/** False if the name is taken. Where there are no hard links, as on FAT, the check and the move are two steps. */
function moveIfFree(from: string, to: string): boolean {
  try {
    fs.linkSync(from, to);
  } catch {
    if (stat(to)) return false;
    fs.renameSync(from, to);
    return true;
  }
  fs.unlinkSync(from);
  return true;
}

/** Clears what a killed process left. A young draft may be another process's. */
export function clearScratch(scratch: string): void {
  const stats = stat(scratch);
  if (!stats || (stats.isFile() && Date.now() - stats.mtimeMs < draftLifetimeMs)) return;
  for (const name of stats.isDirectory() ? fs.readdirSync(scratch) : []) {
    const aside = join(scratch, name);
    // One with a second name had already reached its new place.
    if (stat(aside)?.nlink === 1) moveIfFree(aside, join(dirname(scratch), name));
  }
  fs.rmSync(scratch, { recursive: true, force: true });
}

/** Takes a file that holds `text` from its place, and puts it back unless `finish` returns true. */
function moveAside(file: string, text: string, finish: (aside: string) => boolean): void {
  if (!holds(file, text)) throw new Raced();
  const scratch = nameScratch(file);
  const aside = join(scratch, basename(file));
  fs.mkdirSync(scratch);
  let isDone = false;
  try {
    if (stat(file)) fs.renameSync(file, aside);
    isDone = holds(aside, text) && finish(aside);
  } finally {
    // If the name is taken, that is a newer save.
    if (!isDone && stat(aside)) moveIfFree(aside, file);
    fs.rmSync(scratch, { recursive: true, force: true });
  }
  if (!isDone) throw new Raced();
}

/** Lends `work` a hidden name beside the file, which it is to write and then move. */
function withDraft(file: string, work: (draft: string) => void): void {
  const draft = nameScratch(file);
  try {
    work(draft);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
}

export function createFile(file: string, text: string): void {
  withDraft(file, (draft) => {
    fs.writeFileSync(draft, text, { flag: "wx", encoding: "utf8" });
    if (!moveIfFree(draft, file)) throw new Raced();
  });
}

export function replaceFile(file: string, before: string, text: string): void {
  // Moving it would succeed even if it is read-only.
  fs.accessSync(file, fs.constants.W_OK);
  const { mode } = fs.statSync(file);
  withDraft(file, (draft) => {
    fs.writeFileSync(draft, text, { flag: "wx", mode, flush: true });
    fs.chmodSync(draft, mode);
    moveAside(file, before, () => moveIfFree(draft, file));
  });
}

export function moveFile(file: string, text: string, to: string): void {
  moveAside(file, text, (aside) => moveIfFree(aside, to));
}

export function removeFile(file: string, text: string): void {
  moveAside(file, text, () => true);
}
