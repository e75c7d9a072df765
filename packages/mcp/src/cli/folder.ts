import { statSync } from "node:fs";
import {
  exportFolder,
  type FolderProgress,
  type FolderResult,
  type ImportOptions,
  importFolder,
} from "@agent-docs/folder";
import { visibleJson, visibleLine } from "../display.ts";
import { type Command, type ExitCode, exitCodes, type Invocation } from "./command.ts";

const json = { help: "Print the result as JSON" };

export const importCommand: Command = {
  summary: "Import a folder of Markdown, or bring an earlier import up to date",
  argument: "FOLDER",
  flags: {
    parent: { value: "ID", help: "Put new documents under this one" },
    source: { value: "NAME", help: "Know the folder by this name instead of its path, so that it can move" },
    overwrite: { help: "Let the file win a conflict, and restore deleted documents" },
    json,
  },
  async run(invocation) {
    const { argument, open, text } = invocation;
    // A mistyped folder should not leave a new database behind.
    if (!statSync(argument, { throwIfNoEntry: false })?.isDirectory())
      throw new Error(`"${argument}" is not a folder. Check the path.`);
    const workspace = open({ create: true, actor: "import" });
    return transfer(invocation, (options) =>
      importFolder(workspace, argument, { ...options, source: text("source") }),
    );
  },
};

export const exportCommand: Command = {
  summary: "Write the documents to a folder of Markdown",
  argument: "FOLDER",
  flags: {
    parent: { value: "ID", help: "Only the documents under this one" },
    overwrite: { help: "Replace files that differ" },
    json,
  },
  run: (invocation) =>
    transfer(invocation, (options) => exportFolder(invocation.open(), invocation.argument, options)),
};

async function transfer(
  { has, text }: Invocation,
  work: (options: ImportOptions) => Promise<FolderResult>,
): Promise<ExitCode> {
  const result = await work({
    parentId: text("parent"),
    overwrite: has("overwrite"),
    onProgress: progress(),
  }).finally(clearProgress);
  const { created, updated, unchanged, skipped } = result;
  if (has("json")) console.log(visibleJson(result));
  else {
    for (const { path, message } of skipped) console.error(visibleLine(`Skipped ${path}: ${message}`));
    console.log(`${created} created, ${updated} updated, ${unchanged} unchanged, ${skipped.length} skipped.`);
  }
  return skipped.length > 0 ? exitCodes.partly : exitCodes.done;
}

/** A terminal gets one line that changes, and a log gets a line a second. A short run shows nothing. */
function progress(): (progress: FolderProgress) => void {
  const { isTTY } = process.stderr;
  let shown = performance.now();
  return ({ done, total }) => {
    if (performance.now() - shown < (isTTY ? 100 : 1000)) return;
    shown = performance.now();
    const line = `${done} of ${total} (${Math.floor((100 * done) / total)}%)`;
    process.stderr.write(isTTY ? `\r${line}` : `${line}\n`);
  };
}

function clearProgress(): void {
  if (!process.stderr.isTTY) return;
  process.stderr.clearLine(0);
  process.stderr.cursorTo(0);
}
