// What reviewing costs on SQLite as a document grows, and what large proposals cost to keep and to list.
import { statSync } from "node:fs";
import { createAgentDocs, type Edit } from "@agent-docs/core";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { Scratch } from "../../../test/support/databases.ts";
import { markdownDocument } from "../inputs.ts";
import { measure, report } from "../measure.ts";

const scratch = new Scratch();

async function timeReview(bytes: number): Promise<Record<string, string | number>> {
  const docs = createAgentDocs({ storage: sqliteStorage(scratch.path()) });
  const { documents, proposals } = docs.workspace("ada");
  const { id } = await documents.create({ title: "Sample", content: markdownDocument(bytes) });
  const paragraphs = (await documents.nodes(id)).filter(({ type }) => type === "paragraph");
  const rewrite = (index: number, content: string): Edit[] => [
    { op: "update", ref: Number(paragraphs[index]?.id), content },
  ];
  for (let index = 0; index < 5; index++) await proposals.create(id, rewrite(index, "Waiting"));
  const agent = { agent: true, sessionId: "chat", revise: true };
  await proposals.create(id, [{ op: "insertAfter", ref: "@end", content: "Draft -1." }], agent);
  const middle = paragraphs.length >> 1;
  const times = await measure(
    {
      "direct edit": (round) => documents.edit(id, rewrite(middle, `Direct ${round}`)),
      "propose and accept": async (round) =>
        proposals.accept((await proposals.create(id, rewrite(middle, `Proposed ${round}`))).id),
      "list 6 pending": () => proposals.list({ status: "pending" }),
      "read a page with pending text": () => proposals.read(id, { sessionId: "chat", maxLength: 8000 }),
      "revise pending text": (round) =>
        proposals.create(
          id,
          [{ op: "replaceText", find: `Draft ${round - 1}.`, content: `Draft ${round}.` }],
          agent,
        ),
    },
    { rounds: 100 },
  );
  await docs.close();
  return { document: `${bytes / 1000} KB`, ...times };
}

async function timeRewrites(): Promise<Record<string, string | number>> {
  const path = scratch.path();
  const docs = createAgentDocs({ storage: sqliteStorage(path) });
  const { documents, proposals } = docs.workspace("ada");
  const { id } = await documents.create({ title: "Sample", content: markdownDocument(1_000_000) });
  for (let seed = 2; seed < 22; seed++)
    await proposals.create(id, { content: markdownDocument(1_000_000, seed), baseVersion: 1 });
  const { list } = await measure({ list: () => proposals.list() }, { rounds: 3, warmup: 0 });
  const page = Buffer.byteLength(JSON.stringify(await proposals.list()));
  await docs.close();
  return { list, "page, MB": page / 1e6, "file, MB": statSync(path).size / 1e6 };
}

try {
  const rows = [];
  for (const bytes of [5000, 100_000, 1_000_000]) rows.push(await timeReview(bytes));
  report("One paragraph", rows);
  report("20 pending rewrites of 1 MB, each with all new text", [await timeRewrites()]);
} finally {
  await scratch.close();
}
