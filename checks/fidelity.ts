// Usage: fidelity.ts DATA. Reads DATA/markdown/*.md and DATA/spec/*.json.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createAgentDocs } from "@agent-docs/core";
import {
  addedNodes,
  fromProseMirrorJSON,
  type ProseMirrorJSON,
  toProseMirrorJSON,
} from "@agent-docs/core/markdown";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import MarkdownIt from "markdown-it";
import cjkFriendly from "markdown-it-cjk-friendly";

interface Sample {
  name: string;
  markdown: string;
}

const data = process.argv[2];
if (data === undefined) throw new Error("Pass the data folder.");

function readFolder(folder: string, extension: string): { name: string; text: string }[] {
  const names = readdirSync(folder).filter((name) => name.endsWith(extension));
  return names.map((name) => ({ name, text: readFileSync(join(folder, name), "utf8") }));
}

const sets: Record<string, Sample[]> = {
  files: readFolder(join(data, "markdown"), ".md").map(({ name, text }) => ({ name, markdown: text })),
  examples: readFolder(join(data, "spec"), ".json").flatMap(({ name, text }) =>
    (JSON.parse(text) as { number: number; markdown: string }[]).map(({ number, markdown }) => ({
      name: `${name} ${number}`,
      markdown,
    })),
  ),
};

const forms: Record<string, (text: string) => string> = {
  "as it is": (text) => text,
  "with CRLF": (text) => text.replace(/\r?\n/g, "\r\n"),
  "with a BOM": (text) => `\uFEFF${text}`,
};

const docs = createAgentDocs({ storage: sqliteStorage(":memory:") });
const { documents } = docs.workspace("check");

async function comesBack(content: string): Promise<boolean> {
  const { id } = await documents.create({ title: "Sample", content });
  const { lead, blocks } = await documents.blocks(id);
  const joined = lead + blocks.map(({ source, gap }) => source + gap).join("");
  return joined === content && (await documents.get(id)).content === content;
}

// Stock renderers, with none of the product's rules. The HTML must be equal in both, character for character.
const renderers = [
  new MarkdownIt({ html: true }),
  new MarkdownIt({ html: true, linkify: true }).use(cjkFriendly),
];

function rendersTheSame(markdown: string): boolean {
  const written = fromProseMirrorJSON(JSON.parse(JSON.stringify(toProseMirrorJSON(markdown))));
  const whole = markdown.endsWith("\n") ? markdown : `${markdown}\n`;
  return renderers.every((renderer) => renderer.render(written) === renderer.render(whole));
}

/** How many characters lie in opaque nodes, which make the trip as source. */
function opaqueLength({ type = "", attrs, content = [] }: ProseMirrorJSON): number {
  if (type in addedNodes) return (attrs?.source ?? content[0]?.text ?? "").length;
  return content.reduce((sum, child) => sum + opaqueLength(child), 0);
}

function report(what: string, total: number, missed: string[], target: number): void {
  const share = (total - missed.length) / total;
  console.log(
    `${what}: ${total - missed.length} of ${total} (${(share * 100).toFixed(1)}%, target ${target * 100}%)`,
  );
  for (const name of missed) console.log(`  missed: ${name}`);
  if (!(share >= target)) process.exitCode = 1;
}

for (const [set, samples] of Object.entries(sets)) {
  for (const [form, save] of Object.entries(forms)) {
    const changed: string[] = [];
    for (const { name, markdown } of samples) if (!(await comesBack(save(markdown)))) changed.push(name);
    report(`${set}, byte for byte ${form}`, samples.length, changed, 1);
  }
  const missed = samples.filter(({ markdown }) => !rendersTheSame(markdown)).map(({ name }) => name);
  report(`${set}, same HTML through ProseMirror JSON`, samples.length, missed, 0.99);
  const opaque = samples.reduce((sum, { markdown }) => sum + opaqueLength(toProseMirrorJSON(markdown)), 0);
  const length = samples.reduce((sum, { markdown }) => sum + markdown.length, 0);
  console.log(`${set}, text in opaque nodes: ${((opaque / length) * 100).toFixed(1)}%`);
}
await docs.close();
