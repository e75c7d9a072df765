import type { Snapshot } from "../../kernel/transaction.ts";
import { findVisible } from "../rows.ts";
import { type LinkedNote, toNote } from "./paths.ts";

export const noteColumns = [
  "id",
  "parentId",
  "title",
  "metadata",
  "createdSeq",
  "type",
  "scope",
  "deleted",
] as const;

/** Gathers live, visible documents with their ancestors. Each read also brings the parents that are still missing. */
export class NoteLoader {
  readonly notes = new Map<string, LinkedNote>();
  readonly #snapshot: Snapshot;
  readonly #asked = new Set([""]);

  constructor(snapshot: Snapshot) {
    this.#snapshot = snapshot;
  }

  /** Takes one round trip at most, and gives whether it did. */
  async load(ids: readonly string[] = []): Promise<boolean> {
    const wanted = new Set([...ids, ...Array.from(this.notes.values(), (note) => note.parentId)]);
    const keys = [...wanted].filter((id) => !this.#asked.has(id)).map((id) => [id]);
    if (keys.length === 0) return false;
    for (const id of wanted) this.#asked.add(id);
    const [rows] = await this.#snapshot.read([{ table: "documents", keys, columns: noteColumns }]);
    for (const row of await findVisible(this.#snapshot, rows))
      if (!row.deleted && row.type === "document") this.notes.set(row.id, toNote(row));
    return true;
  }

  /** The notes, each with all its ancestors. */
  async finish(): Promise<Map<string, LinkedNote>> {
    while (await this.load());
    return this.notes;
  }
}
