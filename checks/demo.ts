// Runs the demo on each file in DATA/markdown. Only the accepted edit may differ, and the file may not change.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type DemoResult, runDemo } from "../examples/demo/src/demo.ts";
import { readMarkdown } from "../examples/demo/src/read-markdown.ts";
import { scriptedModel } from "../examples/demo/src/scripted/model.ts";

/** The lines that differ between two texts, once those that they share at either end are gone. */
function differingLines(before: string, after: string): [string, string] {
  const [old, next] = [before.split(/\r?\n/), after.split(/\r?\n/)];
  while (old.length > 0 && old[0] === next[0]) for (const lines of [old, next]) lines.shift();
  while (old.length > 0 && old.at(-1) === next.at(-1)) for (const lines of [old, next]) lines.pop();
  return [old.join("\n").trim(), next.join("\n").trim()];
}

function faultOf(before: string, { content, proposals }: DemoResult, output: string): string | undefined {
  if (!output.includes("- I prefer plain words") || !output.includes("no tool call"))
    return "the preference was not known";
  const [accepted, rejected, ...more] = proposals.flatMap((proposal) => proposal.changes);
  if (!accepted?.applied || rejected?.applied !== false || more.length > 0)
    return "it did not accept one change and reject one";
  const found = differingLines(before, content);
  const wanted = differingLines(accepted.before, accepted.after);
  return found.join("\0") === wanted.join("\0") ? undefined : `other lines differ: ${JSON.stringify(found)}`;
}

const [data] = process.argv.slice(2);
if (!data) throw new Error("Usage: checks/demo.ts DATA_FOLDER");
const names = readdirSync(join(data, "markdown")).filter((name) => name.endsWith(".md"));
const scratch = mkdtempSync(join(tmpdir(), "agent-docs-"));
let passed = 0;

try {
  for (const [index, title] of names.entries()) {
    const path = join(data, "markdown", title);
    const bytes = readFileSync(path);
    const content = readMarkdown(path);
    let output = "";
    const result = await runDemo({
      database: join(scratch, `${index}.db`),
      document: { title, content },
      model: scriptedModel(),
      terminal: {
        write(text) {
          output += text;
        },
      },
    });
    const fault = bytes.equals(readFileSync(path)) ? faultOf(content, result, output) : "the file changed";
    if (fault) console.log(`${title}: ${fault}`);
    else passed++;
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

console.log(`Only the accepted edit differs: ${passed} of ${names.length} files`);
if (passed === 0 || passed < names.length) process.exitCode = 1;
