import { parseInput, text } from "../api/values.ts";
import { untilAborted } from "../common/until-aborted.ts";
import { isOnWorkers } from "../common/workers.ts";
import type { Handle } from "../kernel/handle.ts";
import { perInstance } from "../kernel/instance.ts";
import { takeCachedDocument } from "./cache.ts";
import { checkFields } from "./fields.ts";
import { infoRows, liveDocument, readDocument, toInfo } from "./rows.ts";

const patienceMs = 30_000;

/** The summaries being written, by user, document and commit, so that calls made at once share one. */
const underWay = perInstance(() => new Map<string, Promise<string>>());

/** Asks the host outside any transaction, and keeps the answer if the document has not changed meanwhile. */
async function writeSummary(handle: Handle, id: string): Promise<string> {
  const { row, content } = await handle.read((snapshot) => readDocument(snapshot, id));
  const signal = AbortSignal.any([handle.closing, AbortSignal.timeout(patienceMs)]);
  const asking = Promise.resolve(handle.options.summarize?.({ title: row.title, content }, { signal }));
  const answer = await untilAborted(asking, signal).catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
  if (signal.aborted) return row.excerpt;

  const generatedSummary = parseInput(text, answer, "summarize()");
  checkFields(handle.limits, { ...row, summary: generatedSummary });
  await handle.write(async (transaction) => {
    const [current] = await infoRows(transaction, [id]);
    if (current?.seq !== row.seq) return;
    transaction.kind = "derived";
    transaction.restsOnRow("documents", [id], { seq: row.seq });
    transaction.update("documents", [id], { generatedSummary });
    takeCachedDocument(transaction, id);
  });
  return generatedSummary;
}

/** The host's own summary, else what `summarize` writes. If that hangs, the opening words. */
export async function readSummary(handle: Handle, id: string): Promise<string> {
  const row = await handle.read((snapshot) => liveDocument(snapshot, id));
  if (!handle.options.summarize || row.size === 0 || (row.summary ?? row.generatedSummary) !== null)
    return toInfo(row).summary;
  // On Workers, a promise of a request that has ended never settles.
  if (isOnWorkers) return writeSummary(handle, id);
  const summaries = underWay(handle.instance);
  const key = JSON.stringify([handle.userId, id, row.seq]);
  const summary = summaries.get(key) ?? writeSummary(handle, id).finally(() => summaries.delete(key));
  summaries.set(key, summary);
  return summary;
}
