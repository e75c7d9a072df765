// Usage: edits.ts DATA [STEPS]. Makes STEPS random batches of edits, one after another, in each of DATA/markdown/*.md
// and DATA/spec/*.json, and checks the edit engine's laws after each.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { open } from "../packages/core/test/edit/laws.ts";
import { checkStep, editsOf, randomStep } from "../packages/core/test/edit/random-edits.ts";

const [data, stepCount = "2"] = process.argv.slice(2);
if (data === undefined) throw new Error("Pass the data folder.");

function readFolder(folder: string, extension: string): [name: string, text: string][] {
  const names = readdirSync(folder).filter((name) => name.endsWith(extension));
  return names.map((name) => [name, readFileSync(join(folder, name), "utf8")]);
}

const samples = [
  ...readFolder(join(data, "markdown"), ".md"),
  ...readFolder(join(data, "spec"), ".json").flatMap(([name, text]) =>
    (JSON.parse(text) as { number: number; markdown: string }[]).map(({ number, markdown }) => [
      `${name} ${number}`,
      markdown,
    ]),
  ),
];

const counts = { applied: 0, refused: 0, broken: 0 };
for (const [seed, [name, markdown = ""]] of samples.entries()) {
  let body = open(seed % 3 === 0 ? `\uFEFF${markdown.replace(/\r?\n/g, "\r\n")}` : markdown);
  for (const step of await fc.sample(randomStep, { seed, numRuns: Number(stepCount) })) {
    try {
      const edited = checkStep(body, step);
      counts[edited ? "applied" : "refused"]++;
      body = edited ?? body;
    } catch (error) {
      counts.broken++;
      console.log(`${name}: ${String(error).slice(0, 1000)}\n  ${JSON.stringify(editsOf(body, step))}`);
    }
  }
}
console.log(
  `${samples.length} documents: ${counts.applied} batches applied, ${counts.refused} refused, ${counts.broken} broke a law (target 0)`,
);
if (counts.broken > 0 || counts.applied < counts.refused) process.exitCode = 1;
