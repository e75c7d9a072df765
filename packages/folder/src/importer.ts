import { posix } from "node:path";
import type { CreateInput, DocumentWithContent, Workspace } from "@agent-docs/core";
import { unlessNotFound } from "./errors.ts";
import { markdownExtension } from "./file-names.ts";
import { noteFields } from "./front-matter.ts";
import type { Inventory, Known } from "./inventory.ts";
import { folderOf, hashOf, type Origin } from "./origin.ts";
import { type Outcome, Skip } from "./run.ts";

interface Settings {
  source: string;
  /** Every file in the folder. */
  paths: ReadonlySet<string>;
  parentId: string | undefined;
  overwrite: boolean;
}

interface Note {
  path: string;
  content: string;
  hash: string;
}

function titleOf(path: string, given?: string): string {
  const name = posix.basename(path);
  return given ?? (name.replace(markdownExtension, "").trim() || name);
}

/** Decides, for each file of one import, which document it is and what becomes of that. */
export class Importer {
  readonly #workspace: Workspace;
  readonly #inventory: Inventory;
  readonly #settings: Settings;
  /** The documents that hold a folder's files. `Plan.md` holds those of `Plan/`. */
  readonly #holders = new Map<string, Pick<Known, "id" | "deleted">>();

  constructor(workspace: Workspace, inventory: Inventory, settings: Settings) {
    this.#workspace = workspace;
    this.#inventory = inventory;
    this.#settings = settings;
  }

  async take(path: string, content: string): Promise<Outcome> {
    const note = { path, content, hash: hashOf(content) };
    const known = this.#inventory.imported.get(path) ?? this.#renamed(note);
    const asFolder = `${path.replace(markdownExtension, "")}/`;
    if (known) {
      this.#holders.set(asFolder, known);
      return this.#update(known, note);
    }
    const { title: given, tags } = noteFields(content);
    const title = titleOf(path, given);
    const exported = await this.#adoptExported(note, title);
    // A note that appears beside an imported folder becomes the text of that folder's document.
    const folder = this.#inventory.imported.get(asFolder);
    if (folder && !exported) return this.#update(folder, note);
    const id = exported ?? (await this.#create(path, note.hash, { title, content, tags }));
    this.#holders.set(asFolder, { id, deleted: false });
    return exported ? "unchanged" : "created";
  }

  #renamed({ hash, content }: Note): Known | undefined {
    // Blank files are all alike, so their text says nothing of which they were.
    if (content.trim() === "") return undefined;
    const known = this.#inventory.vanished.get(hash);
    this.#inventory.vanished.delete(hash);
    return known;
  }

  /** A new file that is just what an export would write at its path is that document, come back. */
  async #adoptExported({ path, content, hash }: Note, title: string): Promise<string | undefined> {
    const place = this.#inventory.exported.get(path);
    if (!place) return undefined;
    const document = await this.#workspace.documents.get(place.id);
    if (document.content !== content) return undefined;
    if (!place.origin || !this.#settings.paths.has(place.origin.path)) {
      const metadata = this.#metadata({ path, hash, title, version: document.version + 1 });
      await this.#workspace.documents.update(place.id, { metadata }, { baseVersion: document.version });
    }
    return place.id;
  }

  async #update(known: Known, { path, content, hash }: Note): Promise<Outcome> {
    const { documents } = this.#workspace;
    const { id, origin } = known;
    const restored = known.deleted;
    await this.#revive(known, path);
    if (origin.hash === hash && origin.path === path) return restored ? "updated" : "unchanged";

    const document = await documents.get(id);
    const same = document.content === content;
    const replace = !same && origin.hash !== hash;
    if (replace && !this.#settings.overwrite && (await this.#editedSince(document, origin.version))) {
      const advice = "Make them agree, or overwrite to take the file: history keeps the document's text.";
      throw new Skip(
        "conflict",
        `Both the file and its document have changed since the last import. ${advice}`,
      );
    }

    // A title or tag that was set in the workspace stays.
    const [before, after] = [noteFields(document.content), noteFields(replace ? content : document.content)];
    const title = titleOf(path, after.title);
    const tags = [
      ...document.tags.filter((tag) => after.tags.includes(tag) || !before.tags.includes(tag)),
      ...after.tags.filter((tag) => !before.tags.includes(tag)),
    ];
    const version = same || replace ? document.version + 1 : origin.version;
    const patch = {
      title: document.title === origin.title ? title : document.title,
      content: replace ? content : document.content,
      tags,
      metadata: this.#metadata({ path, hash, title, version }),
    };
    await documents.update(id, patch, { baseVersion: document.version });
    if (folderOf(path) !== folderOf(origin.path))
      await documents.move(id, { parentId: await this.#parentOf(path, origin.path) });
    return same && origin.path === path ? "unchanged" : "updated";
  }

  /** History tells more than a comparison would: going back to an old version is a change too. */
  async #editedSince({ id, version }: DocumentWithContent, imported: number): Promise<boolean> {
    for (let page = 1, oldest = version; oldest > imported; page++) {
      const { items } = await this.#workspace.history.list(id, { page });
      if (items.some((item) => item.version > imported && item.changed.includes("content"))) return true;
      oldest = items.at(-1)?.version ?? 0;
    }
    return false;
  }

  /** Only `overwrite` brings a deleted document back. */
  async #revive(known: Pick<Known, "id" | "deleted">, path: string): Promise<void> {
    if (!known.deleted) return;
    if (!this.#settings.overwrite) {
      throw new Skip("deleted", `The document for ${path} was deleted. Overwrite to restore it.`);
    }
    // Its folder comes back first, and may bring it along.
    await this.#parentOf(path);
    const { documents } = this.#workspace;
    if (!(await documents.info(known.id).catch(unlessNotFound))) await documents.restore(known.id);
    known.deleted = false;
  }

  /**
   * A folder becomes a document only once a file needs it, so folders of attachments leave no trace.
   * `formerPath` is where the file was, if it has moved.
   */
  async #parentOf(path: string, formerPath = ""): Promise<string | undefined> {
    const folder = folderOf(path);
    if (folder === "") return this.#settings.parentId;
    const holder = this.#inventory.imported.get(folder) ?? this.#holders.get(folder);
    if (holder) {
      await this.#revive(holder, folder);
      return holder.id;
    }
    const title = posix.basename(folder).trim() || "_";
    const id =
      this.#inventory.exported.get(folder)?.id ??
      (await this.#followFolder(folderOf(formerPath), folder, title)) ??
      (await this.#create(folder, "", { title }));
    this.#holders.set(folder, { id, deleted: false });
    return id;
  }

  /** A folder that has gone, and whose file turns up in a new one, was renamed or moved. Its document follows. */
  async #followFolder(formerPath: string, path: string, title: string): Promise<string | undefined> {
    const known = this.#inventory.vanishedFolders.get(formerPath);
    if (!known) return undefined;
    this.#inventory.vanishedFolders.delete(formerPath);
    const { documents } = this.#workspace;
    const { id, origin } = known;
    const document = await documents.info(id);
    const patch = {
      title: document.title === origin.title ? title : document.title,
      metadata: this.#metadata({ ...origin, path, title }),
    };
    await documents.update(id, patch, { baseVersion: document.version });
    if (folderOf(path) !== folderOf(formerPath))
      await documents.move(id, { parentId: await this.#parentOf(path, formerPath) });
    return id;
  }

  async #create(path: string, hash: string, input: CreateInput): Promise<string> {
    // With an id that follows from the path, two imports at once cannot both add the file.
    const id = hashOf(`${this.#settings.source}/${path}`).slice(0, 16);
    const document = await this.#workspace.documents.create({
      ...input,
      id: this.#inventory.ids.has(id) ? undefined : id,
      parentId: await this.#parentOf(path),
      metadata: this.#metadata({ path, hash, title: input.title, version: 1 }),
    });
    return document.id;
  }

  #metadata(origin: Omit<Origin, "source">): { importedFrom: Origin } {
    return { importedFrom: { source: this.#settings.source, ...origin } };
  }
}
