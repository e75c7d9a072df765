import type { FileEntry, FileRecord, Files } from "@agent-docs/core";
import { hashText } from "./disk.ts";
import { identify } from "./listing.ts";
import { hashFolder, readOrigin } from "./origin.ts";
import { childFolder, fold } from "./paths.ts";

/** A document that has a note or a subfolder, or had one when the whole folder vanished. */
export type TrackedEntry = FileEntry & { record: FileRecord };

export function isTracked(entry: FileEntry | undefined): entry is TrackedEntry {
  return Boolean(entry?.record) && entry?.record?.gone !== "deleted";
}

/** The most that `files.list` and `files.record` take at once. */
const batchSize = 1000;

/** Entries by a key that several may share. */
class Index {
  readonly #entries = new Map<string | null, Set<FileEntry>>();

  get(key: string | null): FileEntry[] {
    return [...(this.#entries.get(key) ?? [])];
  }

  set(key: string | null, entry: FileEntry, isMember: boolean): void {
    const members = this.#entries.get(key) ?? new Set();
    if (isMember) this.#entries.set(key, members.add(entry));
    else if (members.delete(entry) && members.size === 0) this.#entries.delete(key);
  }
}

/** The workspace's documents with their records for one folder. It holds ids, titles and hashes, never text. */
export class Ledger {
  readonly entries = new Map<string, FileEntry>();
  readonly #files: Files;
  readonly #source: string;
  readonly #mayWrite: boolean;
  readonly #children = new Index();
  readonly #byName = new Index();
  readonly #byIdentity = new Index();
  readonly #unsaved = new Map<string, FileRecord>();

  constructor(files: Files, source: string, mayWrite: boolean) {
    this.#files = files;
    this.#source = source;
    this.#mayWrite = mayWrite;
  }

  /** Reads these documents again, and any of their ancestors that are new. With no ids, reads all. */
  async load(ids?: Iterable<string>): Promise<void> {
    await this.save();
    const wanted = ids && [...ids];
    const found = wanted ? [] : await this.#files.list(this.#source);
    for (let start = 0; wanted && start < wanted.length; start += batchSize)
      found.push(...(await this.#files.list(this.#source, { ids: wanted.slice(start, start + batchSize) })));

    const purged = new Set(wanted ?? this.entries.keys());
    for (const entry of found) {
      purged.delete(entry.id);
      this.put({ metadata: undefined, ...entry });
    }
    for (const id of purged) this.#forget(id);
    const unknown = new Set(
      found.flatMap(({ parentId }) => (parentId && !this.entries.has(parentId) ? parentId : [])),
    );
    if (wanted && unknown.size > 0) await this.load(unknown);
    this.#recordOrigins(found);
  }

  /** Adds an entry, or changes the one that has its id. */
  put(entry: FileEntry): FileEntry {
    const known = this.entries.get(entry.id);
    if (known) this.#index(known, false);
    const current = known ? Object.assign(known, entry) : entry;
    this.entries.set(entry.id, current);
    this.#index(current, true);
    return current;
  }

  /** Takes effect here at once, and in the workspace at the next `save`. */
  setRecord(entry: FileEntry, record: FileRecord): void {
    this.put({ ...entry, record });
    if (this.#mayWrite) this.#unsaved.set(entry.id, record);
  }

  async save(): Promise<void> {
    const changes = Array.from(this.#unsaved, ([id, record]) => ({ id, record }));
    for (let start = 0; start < changes.length; start += batchSize)
      await this.#files.record(this.#source, changes.slice(start, start + batchSize));
    this.#unsaved.clear();
  }

  /** Deleted ones too. */
  children(parentId: string | null): FileEntry[] {
    return this.#children.get(parentId);
  }

  /** The entry and all under it, parents first. */
  subtree(entry: FileEntry): FileEntry[] {
    const found = [entry];
    for (const { id } of found) for (const child of this.children(id)) found.push(child);
    return found;
  }

  /** The entry's parent, its parent, and so on. */
  ancestors(entry: FileEntry): FileEntry[] {
    const found = new Set<FileEntry>();
    // Entries that were read at different times can form a loop.
    for (
      let at = this.entries.get(entry.parentId ?? "");
      at && !found.has(at);
      at = this.entries.get(at.parentId ?? "")
    )
      found.add(at);
    return [...found];
  }

  /** Among siblings, those that have had a file come first: a new document never pushes one off its name. */
  sortParentsFirst<Entry extends FileEntry>(entries: Iterable<Entry>): Entry[] {
    const rank = (entry: Entry): number =>
      2 * this.ancestors(entry).length + Number(!entry.record && !entry.metadata?.importedFrom);
    return Array.from(entries, (entry) => ({ entry, rank: rank(entry) }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ entry }) => entry);
  }

  /** The entries whose records some file system would take for this name, whatever the ending. */
  namesakes(path: string): FileEntry[] {
    return this.#byName.get(fold(childFolder(path)));
  }

  owner(path: string): TrackedEntry | undefined {
    return this.namesakes(path)
      .filter(isTracked)
      .find(({ record }) => record.path === path);
  }

  holder(folder: string): TrackedEntry | undefined {
    return (
      this.owner(folder) ??
      this.namesakes(folder)
        .filter(isTracked)
        .find(({ record }) => childFolder(record.path) === folder)
    );
  }

  /** The entry whose note was the file with this stamp, under whatever name. */
  findByIdentity(stamp: string | undefined): TrackedEntry | undefined {
    return this.#byIdentity.get(identify(stamp) ?? null).find(isTracked);
  }

  /** Gives records to the documents that came from this folder in a run that ended before it saved them. */
  #recordOrigins(entries: FileEntry[]): void {
    const unrecorded = entries.flatMap((entry) => {
      const origin = entry.record ? undefined : readOrigin(entry.metadata);
      return origin?.source === this.#source ? { entry, origin } : [];
    });
    if (unrecorded.length === 0) return;
    const byFolder = Map.groupBy(unrecorded, ({ origin }) => origin.folder);
    const folders = new Set([""]);
    for (const { record } of this.entries.values()) if (record) folders.add(childFolder(record.path));
    for (const folder of folders)
      for (const { entry, origin } of byFolder.get(hashFolder(this.#source, folder)) ?? []) {
        const path = folder + origin.path;
        // A copy of a document has its metadata too.
        if (this.owner(path)) continue;
        const { version, title } = origin;
        const { tags, parentId } = entry;
        const hash = origin.hash || hashText("");
        this.setRecord(entry, { path, hash, version, title, tags, parentId, stamp: "" });
        folders.add(childFolder(path));
      }
  }

  #forget(id: string): void {
    const entry = this.entries.get(id);
    if (entry) this.#index(entry, false);
    this.entries.delete(id);
  }

  #index(entry: FileEntry, isMember: boolean): void {
    this.#children.set(entry.parentId, entry, isMember);
    if (!entry.record) return;
    this.#byName.set(fold(childFolder(entry.record.path)), entry, isMember);
    const identity = identify(entry.record.stamp);
    if (identity) this.#byIdentity.set(identity, entry, isMember);
  }
}
