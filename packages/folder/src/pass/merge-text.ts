import { setTimeout as sleep } from "node:timers/promises";
import type { DocumentWithContent, FileRecord } from "@agent-docs/core";
import { mergeText } from "@agent-docs/core/diff";
import { hashText, type Note } from "../disk.ts";
import { unlessNotFound } from "../errors.ts";
import { Raced, Skip } from "../report.ts";
import type { Pass } from "./pass.ts";

export interface MergedText {
  /** What both sides last had. If history no longer holds that, the document's text. */
  base: string;
  /** What the document is to hold. */
  text: string;
  /** After a conflict, `text` is the note's, and this is the same with the workspace's changes. */
  proposed?: string;
}

/** An editor that saves in place empties the file first. It gets this long to go on writing. */
const savingMs = 100;
const emptiedMs = 1000;

/** Decides on the text of a document and its note, from what each has done since they last agreed. */
export async function mergeNote(
  pass: Pass,
  record: FileRecord,
  document: DocumentWithContent,
  note: Note,
): Promise<MergedText> {
  const { workspace, direction, disk } = pass;
  const { content } = document;
  if (note.hash === record.hash) return { base: note.text, text: content };
  const isEdited = hashText(content) !== record.hash;
  if (direction === "export" && note.text !== content)
    throw new Skip(
      isEdited ? "conflict" : "exists",
      "The file has changes that the workspace has not seen. Sync to take them.",
    );
  if (!isEdited) return { base: content, text: note.text };

  const version = await workspace.history.get(document.id, record.version).catch(unlessNotFound);
  const base = version && hashText(version.content) === record.hash ? version.content : undefined;
  if (note.text === content || pass.overwrite) return { base: base ?? content, text: note.text };
  if (direction === "import") {
    const advice = "Sync to merge them, or overwrite to take the file: history keeps the document's text.";
    throw new Skip(
      "conflict",
      `Both the file and its document have changed since the last import. ${advice}`,
    );
  }

  // Replacing a file that an editor still has open would lose what it writes next.
  const age = Math.abs(Date.now() - note.modifiedAt);
  await sleep(Math.max(0, (note.text === "" ? emptiedMs : savingMs) - age));
  if (disk.read(note.path).hash !== note.hash) throw new Raced();
  if (base === undefined) return { base: content, text: note.text, proposed: content };
  const { text, conflicts } = mergeText(base, content, note.text);
  return conflicts.length === 0 ? { base, text } : { base, text: note.text, proposed: text };
}
