import { parseInput, text } from "../inputs.ts";
import type { Scope } from "../scope.ts";
import { checkFields } from "./fields.ts";
import { infoRows, liveDocument, readDocument, toInfo } from "./rows.ts";

/** Asks the host's `summarize` outside any transaction, and keeps the answer if the document has not changed meanwhile. */
export async function summaryOf(scope: Scope, id: string): Promise<string> {
  const { summarize } = scope.options;
  const known = await scope.read((snapshot) => liveDocument(snapshot, id));
  if (!summarize || known.size === 0 || (known.summary ?? known.generatedSummary) !== null)
    return toInfo(known).summary;

  const { row, content } = await scope.read((snapshot) => readDocument(snapshot, id));
  const generatedSummary = parseInput(text, await summarize({ title: row.title, content }), "summarize()");
  checkFields(scope.limits, { ...row, summary: generatedSummary });
  await scope.write(async (transaction) => {
    const [current] = await infoRows(transaction, [id]);
    if (current?.seq !== row.seq) return;
    transaction.kind = "derived";
    transaction.update("documents", [id], { generatedSummary });
  });
  return generatedSummary;
}
