import type { CreateInput, DocumentInfo } from "@agent-docs/core";
import { hashText, type Note } from "../disk.ts";
import { readErrorCode } from "../errors.ts";
import { readFields } from "../note/fields.ts";
import { hashFolder, type Origin } from "../origin.ts";
import { childFolder, isFolder, parentFolder } from "../paths.ts";
import { fileNameHint, type Pass, recordAgreement } from "./pass.ts";
import { reviveDocument } from "./revive.ts";

interface NewDocument {
  note: Note;
  input: CreateInput & { id: string };
}

/** With an id that follows from the path, two processes cannot both add one note. */
function deriveId({ ledger, source }: Pass, path: string): string {
  for (let attempt = 0; ; attempt++) {
    const id = hashText(`${source}/${path}${attempt ? `/${attempt}` : ""}`).slice(0, 16);
    if (!ledger.entries.has(id)) return id;
  }
}

/** A subfolder gets a document only once a note needs it, so folders of attachments leave no trace. */
async function planDocuments(pass: Pass, paths: string[]): Promise<NewDocument[]> {
  const { disk, ledger, source, rootId } = pass;
  const planned: NewDocument[] = [];
  const holders = new Map<string, string | null>([["", rootId]]);
  const plan = async (path: string): Promise<void> => {
    const note = disk.read(path);
    const folder = parentFolder(path);
    if (!holders.has(folder)) {
      const holder = ledger.holder(folder);
      await (holder ? reviveDocument(pass, holder) : plan(folder));
      if (holder) holders.set(folder, holder.id);
    }
    const id = deriveId(pass, path);
    const { title, tags, aliases } = readFields(note.text, path);
    const importedFrom: Origin = {
      source,
      ...(folder && { folder: hashFolder(source, folder) }),
      path: path.slice(folder.length),
      hash: note.hash,
      title,
      version: 1,
    };
    const fileName = fileNameHint(path, title);
    const metadata = { importedFrom, ...(fileName && { fileName }), ...(aliases.length > 0 && { aliases }) };
    planned.push({
      note,
      input: { id, parentId: holders.get(folder), title, tags, content: note.text, metadata },
    });
    holders.set(childFolder(path), id);
  };
  for (const path of paths) if (!ledger.owner(path)) await plan(path);
  return planned;
}

/** Makes documents for these notes or subfolders, and for the subfolders above them, in one commit. */
export async function createDocuments(pass: Pass, paths: string[]): Promise<void> {
  const { workspace, ledger, report } = pass;
  const planned = await planDocuments(pass, paths);
  if (planned.length === 0) return;
  let created: DocumentInfo[];
  try {
    created = await workspace.documents.createAll(planned.map(({ input }) => input));
  } catch (error) {
    if (readErrorCode(error) !== "conflict") throw error;
    // Another process may have added some of them.
    const ids = planned.map(({ input }) => input.id);
    await ledger.load(ids);
    if (!ids.some((id) => ledger.entries.has(id))) throw error;
    return createDocuments(pass, paths);
  }
  for (const [index, { id, parentId, title, tags, version }] of created.entries()) {
    const { note } = planned[index] as NewDocument;
    // Text cut from a note would keep all of the note in memory.
    const fields = structuredClone({ id, parentId, title, tags, version });
    const entry = ledger.put({ ...fields, deleted: false, empty: note.text === "", record: null });
    ledger.setRecord(entry, recordAgreement(fields, note));
    pass.entries.add(entry);
    if (!isFolder(note.path)) report.count(id, "created");
  }
}
