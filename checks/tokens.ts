// Compares what a model reads from getDocText with the plain Markdown of DATA/markdown, in o200k tokens.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { bindTools, createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

const allowedOverhead = 0.12;
const allowedPage = 8400;

const [data] = process.argv.slice(2);
if (!data) throw new Error("Usage: checks/tokens.ts DATA_FOLDER");
const folder = join(data, "markdown");
const workspace = createAgentDocs({ storage: inMemoryStorage() }).workspace("check");
const [getDocText] = bindTools(workspace, { include: ["getDocText"] });
if (!getDocText) throw new Error("There is no getDocText tool.");

const files: { plain: number; shown: number }[] = [];
let largestPage = 0;
for (const name of readdirSync(folder).filter((file) => file.endsWith(".md"))) {
  const content = readFileSync(join(folder, name), "utf8");
  const title = /^# (.{1,200})/m.exec(content)?.[1] ?? name;
  const { id: docId } = await workspace.documents.create({ title, content });
  const file = { plain: countTokens(content), shown: 0 };
  let from: unknown;
  do {
    const page = await getDocText.run({ docId, from });
    if (!page.success) throw new Error(`${name}: ${page.message}`);
    const tokens = countTokens(getDocText.toText(page));
    file.shown += tokens;
    largestPage = Math.max(largestPage, tokens);
    from = "next" in page && page.next;
  } while (from);
  files.push(file);
}

const total = (field: "plain" | "shown"): number => files.reduce((sum, file) => sum + file[field], 0);
const percent = (share = Number.NaN): string => `${(share * 100).toFixed(1)}%`;
const overhead = total("shown") / total("plain") - 1;
const each = files.map(({ plain, shown }) => shown / plain - 1).sort((a, b) => a - b);
console.log(
  `${files.length} files: ${total("plain")} tokens plain, ${total("shown")} as the model reads them`,
);
console.log(`Overhead: ${percent(overhead)} (target: at most ${percent(allowedOverhead)})`);
console.log(`By file: median ${percent(each[each.length >> 1])}, worst ${percent(each.at(-1))}`);
console.log(`Largest page: ${largestPage} tokens`);
if (!(overhead <= allowedOverhead) || largestPage > allowedPage) process.exitCode = 1;
