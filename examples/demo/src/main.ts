import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { styleText } from "node:util";
import { runDemo } from "./demo.ts";
import { readMarkdown } from "./read-markdown.ts";
import { modelFromEnvironment } from "./real-model.ts";
import { scriptedModel } from "./scripted/model.ts";
import { bold, dim, printable, processTerminal } from "./terminal.ts";

const usage = "Usage: npm run demo [-- FILE.md]";

async function main([file, ...extra]: string[]): Promise<void> {
  if (file === "--help" || file === "-h") return console.log(usage);
  if (extra.length > 0) throw new Error(`Name one file at most. ${usage}`);
  // npm runs a script from the root, and notes in INIT_CWD where the user was.
  const path = file
    ? resolve(process.env.INIT_CWD ?? "", file)
    : fileURLToPath(new URL("../sample.md", import.meta.url));
  const document = { title: basename(path), content: readMarkdown(path) };
  if (document.content.includes("\0"))
    throw new Error(`${path} holds a NUL character, so it is not Markdown text.`);
  const realModel = modelFromEnvironment(process.env);

  const folder = mkdtempSync(join(tmpdir(), "agent-docs-demo-"));
  const database = join(folder, "agent.db");
  const quit = (): never => process.exit(130);
  process.on("SIGINT", quit).on("exit", () => rmSync(folder, { recursive: true, force: true }));
  const terminal = processTerminal(quit);

  const modelNote = realModel
    ? realModel.modelId
    : `${styleText("yellow", "scripted, not an AI")}; the tools, storage and edits are real
            ${dim("For a real chat, set OPENAI_BASE_URL, OPENAI_MODEL and OPENAI_API_KEY.")}`;
  terminal.write(`${bold("Agent Docs demo")}
  model     ${modelNote}
  document  ${printable(document.title)} ${dim("(a copy; the file itself is never changed)")}
  database  ${database} ${dim("(removed at the end)")}
`);
  await runDemo({
    database,
    document,
    terminal,
    model: realModel ?? scriptedModel(),
    freeChat: realModel !== undefined,
  });
  if (!file) terminal.write(`\nTry it on a file of your own: ${bold("npm run demo -- FILE.md")}\n`);
}

await main(process.argv.slice(2)).catch((error: Error) => {
  console.error(`The demo stopped. ${printable(error.message)}`);
  process.exitCode = 1;
});
