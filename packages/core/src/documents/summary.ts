import { parseInput, text } from "../api/values.ts";
import type { Handle } from "../kernel/handle.ts";
import { checkFields } from "./fields.ts";
import { infoRows, liveDocument, readDocument, toInfo } from "./rows.ts";

/** Asks the host's `summarize` outside any transaction, and keeps the answer if the document has not changed meanwhile. */
export async function summaryOf(handle: Handle, id: string): Promise<string> {
  const { summarize } = handle.options;
  const known = await handle.read((snapshot) => liveDocument(snapshot, id));
  if (!summarize || known.size === 0 || (known.summary ?? known.generatedSummary) !== null)
    return toInfo(known).summary;

  const { row, content } = await handle.read((snapshot) => readDocument(snapshot, id));
  const generatedSummary = parseInput(text, await summarize({ title: row.title, content }), "summarize()");
  checkFields(handle.limits, { ...row, summary: generatedSummary });
  await handle.write(async (transaction) => {
    const [current] = await infoRows(transaction, [id]);
    if (current?.seq !== row.seq) return;
    transaction.kind = "derived";
    transaction.update("documents", [id], { generatedSummary });
  });
  return generatedSummary;
}
