import { type Dirent, lstatSync, readdirSync, type Stats } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { isIgnored, markdownExtension } from "./paths.ts";
import { describeSkip, type SkippedFile } from "./report.ts";
import { clearDraft, draftPrefix } from "./safe-write.ts";

/** What a walk through the folder found. */
export interface Listing {
  /** Each note's stamp, by its path. */
  notes: Map<string, string>;
  folders: Set<string>;
  /** What may hold notes but could not be looked into, by a path with no final `/`. Its notes are not missing. */
  unreadable: Map<string, SkippedFile>;
  ignored: number;
}

/** Changes whenever the file does. The part before the colon is the file's *identity*, which a rename keeps. */
export function stampFile({ ino, birthtimeMs, size, mtimeMs, ctimeMs }: Stats): string {
  return `${ino}-${birthtimeMs}:${size}:${mtimeMs}:${ctimeMs}`;
}

/** A stamp that matches no later one, so that the note will be read again. */
export function stampIdentity(stats: Stats): string {
  return stampFile(stats).replace(/:.*/, ":");
}

/** Undefined where the system keeps no birth time: an inode's number alone is soon given to another file. */
export function identify(stamp: string | undefined): string | undefined {
  const identity = stamp?.slice(0, stamp.indexOf(":"));
  return identity && !identity.endsWith("-0") ? identity : undefined;
}

export async function listFolder(root: string): Promise<Listing> {
  const listing: Listing = { notes: new Map(), folders: new Set([""]), unreadable: new Map(), ignored: 0 };
  const add = (entry: Dirent, path: string): void => {
    if (entry.name.startsWith(draftPrefix)) clearDraft(join(root, path));
    if (isIgnored(entry.name)) return;
    const isNote = markdownExtension.test(path);
    if (entry.isDirectory()) listing.folders.add(`${path}/`);
    else if (entry.isSymbolicLink() && (isNote || !/\.\w{2,4}$/.test(path)))
      listing.unreadable.set(path, {
        path,
        reason: "symlink",
        message: "It is a symbolic link, which is never followed.",
      });
    else if (!entry.isFile() || !isNote) listing.ignored++;
    else {
      const stats = lstatSync(`${root}/${path}`, { throwIfNoEntry: false });
      if (stats) listing.notes.set(path, stampFile(stats));
    }
  };
  let seen = 0;
  for (const folder of listing.folders) {
    try {
      for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
        add(entry, folder + entry.name);
        if (++seen % 2000 === 0) await setImmediate();
      }
    } catch (error) {
      listing.unreadable.set(folder.slice(0, -1), describeSkip(folder || ".", error));
    }
  }
  return listing;
}
