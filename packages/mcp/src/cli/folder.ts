import { statSync } from "node:fs";
import type { FolderOptions, FolderProgress, FolderResult } from "@agent-docs/folder";
import { visibleJson, visibleLine } from "../display.ts";
import { readErrorMessage } from "../errors.ts";
import { expandHome } from "../home.ts";
import { type Command, type ExitCode, exitCodes, type Flag, type Invocation } from "./command.ts";

export const folderFlags: Record<string, Flag> = {
  parent: { value: "ID", help: "The document that stands for the folder" },
  source: { value: "NAME", help: "Know the folder by this name, or by the full path that it has moved from" },
};
const flags = { ...folderFlags, json: { help: "Print the result as JSON" } };

/** Call it before opening the database, so that a mistyped folder leaves no new one behind. */
export function requireFolder(written: string): string {
  const folder = expandHome(written);
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return folder;
  throw new Error(`"${written}" is not a folder. Check the path.`);
}

export function readFolderOptions({ text }: Invocation): FolderOptions {
  return { parentId: text("parent"), source: text("source") };
}

export const importCommand: Command = {
  summary: "Import a folder of Markdown, or bring an earlier import up to date",
  argument: "FOLDER",
  flags: { ...flags, overwrite: { help: "Let the file win a conflict, and restore deleted documents" } },
  async run(invocation) {
    const { argument, has, open } = invocation;
    const folder = requireFolder(argument);
    const { importFolder } = await import("@agent-docs/folder");
    const workspace = open({ create: true, actor: "import" });
    return runWithProgress(invocation, (options) =>
      importFolder(workspace, folder, { ...options, overwrite: has("overwrite") }),
    );
  },
};

export const exportCommand: Command = {
  summary: "Write the documents to a folder of Markdown",
  argument: "FOLDER",
  flags: {
    ...flags,
    overwrite: { help: "Also replace a file that holds an earlier version of its document" },
  },
  async run(invocation) {
    const { argument, has, open } = invocation;
    const { exportFolder } = await import("@agent-docs/folder");
    const workspace = open({ actor: "export" });
    return runWithProgress(invocation, (options) =>
      exportFolder(workspace, expandHome(argument), { ...options, overwrite: has("overwrite") }),
    );
  },
};

export const syncCommand: Command = {
  summary: "Take the changes of a folder and of the workspace to each other",
  argument: "FOLDER",
  flags: { ...flags, watch: { help: "Go on until interrupted" } },
  async run(invocation) {
    const { argument, has, open } = invocation;
    const folder = requireFolder(argument);
    const { syncFolder } = await import("@agent-docs/folder");
    const workspace = open({ create: true, actor: "folder" });
    if (!has("watch"))
      return runWithProgress(invocation, (options) => syncFolder(workspace, folder, options));

    const onSync = (result: FolderResult): void => printResult(result, has("json"));
    const options = { ...readFolderOptions(invocation), watch: true, onSync, onError: printError } as const;
    const watching = await syncFolder(workspace, folder, options);
    const interrupted = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
    onSync(watching);
    await interrupted;
    await watching.close();
    return exitCodes.done;
  },
};

export function printError(error: unknown): void {
  console.error(`agent-docs: ${visibleLine(readErrorMessage(error))}`);
}

/** On standard error. */
export function printNotices({ skipped, proposals }: FolderResult): void {
  for (const { path, message } of skipped) console.error(visibleLine(`Skipped ${path}: ${message}`));
  for (const { path, reason } of proposals) {
    const what =
      reason === "conflict"
        ? `Both sides changed the same words in ${path}. The workspace's version waits`
        : `Edits that keep the links to ${path} working wait`;
    console.error(visibleLine(`${what} in "agent-docs review".`));
  }
}

function printResult(result: FolderResult, asJson: boolean): void {
  if (asJson) {
    console.log(visibleJson(result));
    return;
  }
  printNotices(result);
  const { created, updated, deleted, unchanged, skipped, ignored } = result;
  const counts = `${created} created, ${updated} updated, ${deleted > 0 ? `${deleted} deleted, ` : ""}${unchanged} unchanged`;
  console.log(`${counts}, ${skipped.length} skipped${ignored > 0 ? `, ${ignored} not Markdown` : ""}.`);
}

async function runWithProgress(
  invocation: Invocation,
  work: (options: FolderOptions) => Promise<FolderResult>,
): Promise<ExitCode> {
  const result = await work({ ...readFolderOptions(invocation), onProgress: showProgress() }).finally(
    clearProgress,
  );
  printResult(result, invocation.has("json"));
  const isWhole =
    result.skipped.length === 0 && result.proposals.every(({ reason }) => reason !== "conflict");
  return isWhole ? exitCodes.done : exitCodes.partly;
}

/** A terminal gets one line that changes, and a log gets a line a second. A short run shows nothing. */
function showProgress(): (progress: FolderProgress) => void {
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
