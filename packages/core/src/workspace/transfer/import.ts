import { AgentDocsError } from "../../api/errors.ts";
import {
  type ExportRecord,
  exportedDocument,
  exportedVersions,
  exportFormat,
  type SectionName,
} from "../../api/transfer.ts";
import { parseInput } from "../../api/values.ts";
import { pace } from "../../common/pace.ts";
import { isUnlimited, seesScope } from "../../kernel/access.ts";
import type { Handle } from "../../kernel/handle.ts";
import { type BulkRows, HistoryWalk, type ImportedDocument, prepareDocument } from "./imported-document.ts";
import { checkTree, placeDocuments } from "./place.ts";
import { damaged, sections } from "./sections.ts";
import { putBulk, Staging } from "./staging.ts";

/** Once documents' text and history come to this many characters, they are staged. */
const mostHeld = 8 * 1024 * 1024;

const createBulk = (): BulkRows => ({ chunks: [], versions: [], checkpoints: [] });

function checkStart(record: ExportRecord | undefined): void {
  if (record?.type !== "start" || !Number.isInteger(record.format) || record.format < 1)
    throw new AgentDocsError("invalid_input", "This is not an export: it does not start with its format.");
  if (record.format > exportFormat)
    throw new AgentDocsError(
      "invalid_input",
      `This export has format ${record.format}, from a newer release. Upgrade Agent Docs.`,
    );
}

/** Gathers an export's records, and stores them in one commit. */
class Import {
  readonly staging: Staging;
  readonly #handle: Handle;
  readonly #documents: ImportedDocument[] = [];
  readonly #types = new Map<string, string>();
  readonly #items = new Map<SectionName, unknown[]>();
  /** Memories are never staged, since erasing a scope could not find them there. */
  readonly #ofMemories = createBulk();
  #ofDocuments = createBulk();
  #held = 0;
  #walk: HistoryWalk | undefined;

  constructor(handle: Handle) {
    this.#handle = handle;
    this.staging = new Staging(handle);
  }

  async add(record: ExportRecord): Promise<void> {
    if (record?.type === "documents") return this.#addDocument(record.value);
    if (record?.type === "history")
      return this.#addHistory(parseInput(exportedVersions, record.value, "history"));
    const name = record?.type as SectionName;
    const section = Object.hasOwn(sections, name) ? sections[name] : undefined;
    if (!section) throw damaged(`it has a record of the type ${JSON.stringify(name)?.slice(0, 40)}`);
    const items = this.#items.get(name) ?? [];
    const item = parseInput(section.schema, (record as { value: unknown }).value, `${name}.${items.length}`);
    items.push(section.keep ? await section.keep(item) : item);
    this.#items.set(name, items);
  }

  async #addDocument(value: unknown): Promise<void> {
    const handle = this.#handle;
    const document = parseInput(exportedDocument, value, `documents.${this.#documents.length}`);
    const { id, type, scope, content, history } = document;
    if (this.#types.has(id)) throw damaged("an id occurs twice");
    if (scope !== undefined && !isUnlimited(handle) && !seesScope(handle, scope))
      throw new AgentDocsError(
        "forbidden",
        "The export has memories of another scope. Import it with no scope.",
      );
    const imported = await prepareDocument(
      handle,
      document,
      type === "memory" ? this.#ofMemories : this.#ofDocuments,
    );
    this.#types.set(id, type);
    this.#documents.push(imported);
    this.#walk = new HistoryWalk(handle, imported.row, content);
    if (type === "document") this.#held += content.length;
    await this.#addHistory(history);
  }

  async #addHistory(history: Parameters<HistoryWalk["add"]>[0]): Promise<void> {
    const walk = this.#walk;
    if (!walk) throw damaged("it has history of no document");
    if (walk.row.type === "memory") return walk.add(history, this.#ofMemories);
    const bulk = this.#ofDocuments;
    walk.add(history, bulk);
    for (const { undo } of bulk.versions.slice(-history.length)) this.#held += undo.length;
    if (this.#held < mostHeld) return;
    this.#ofDocuments = createBulk();
    this.#held = 0;
    await this.staging.store(bulk);
  }

  async commit(): Promise<{ documents: number }> {
    const handle = this.#handle;
    await checkTree(handle.limits, this.#documents);
    await handle.write(async (transaction) => {
      await placeDocuments(handle, transaction, this.#documents);
      await this.staging.finish(transaction, this.#types);
      putBulk(transaction, this.#ofDocuments);
      putBulk(transaction, this.#ofMemories);
      for (const [name, items] of this.#items)
        await sections[name].write(handle, transaction, items, this.#types);
      transaction.emit({ type: "reset" }, { action: "imported" });
    });
    return { documents: this.#documents.length };
  }
}

async function gather(
  job: Import,
  records: AsyncIterable<ExportRecord> | Iterable<ExportRecord>,
): Promise<void> {
  let count = -1;
  let hasEnded = false;
  for await (const record of records) {
    if (hasEnded) throw damaged("it goes on after its end");
    if (count === -1) checkStart(record);
    else if (record?.type !== "end") await job.add(record);
    else if (record.records === count) hasEnded = true;
    else throw damaged("some of its records are missing");
    count++;
    await pace();
  }
  if (!hasEnded) throw damaged("it is cut short");
}

export async function importRecords(
  handle: Handle,
  records: AsyncIterable<ExportRecord> | Iterable<ExportRecord>,
): Promise<{ documents: number }> {
  // A refusal of a taken id would tell of a document outside the subtree.
  if (handle.access.under !== null)
    throw new AgentDocsError("forbidden", "A handle that is limited to a subtree may not import.");
  if (
    typeof records !== "object" ||
    !(Symbol.asyncIterator in Object(records) || Symbol.iterator in Object(records))
  )
    throw new AgentDocsError(
      "invalid_input",
      "importRecords needs the records of an export, as an iterable.",
    );
  const job = new Import(handle);
  try {
    await gather(job, records);
    return await job.commit();
  } catch (error) {
    // If this fails too, a later import takes away what is left.
    await job.staging.abandon().catch(() => {});
    throw error;
  }
}
