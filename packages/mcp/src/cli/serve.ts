import type { FolderSync } from "@agent-docs/folder";
import type { McpServerOptions } from "../server/server.ts";
import { type Command, exitCodes, type Invocation, UsageError } from "./command.ts";
import { folderFlags, printError, printNotices, readFolderOptions, requireFolder } from "./folder.ts";

export const serve: Command = {
  summary: "Serve the workspace to an MCP client over stdio",
  flags: {
    folder: { value: "FOLDER", help: "Keep this folder of Markdown in step meanwhile" },
    ...folderFlags,
    approve: {
      value: "HOW",
      help: '"ask" shows each diff; "client" relies on the client\'s own prompt (ask)',
    },
    include: { value: "NAMES", help: "Only these tools and groups, with commas between" },
    "read-only": { help: "Only the tools that change nothing" },
    prefix: { value: "TEXT", help: "Put this before each tool's name" },
    "memory-budget": { value: "TOKENS", help: "How much memory to give the agent (2000)" },
    locale: { value: "TAG", help: "For dates and the memory's instruction, such as zh-CN" },
    "time-zone": { value: "ZONE", help: "Such as Asia/Shanghai" },
  },
  async run(invocation) {
    const { has, text, list, count, open, commandFor } = invocation;
    if (!has("folder") && (has("parent") || has("source")))
      throw new UsageError("--parent and --source go with --folder.");
    const path = text("folder");
    const folder = path === undefined ? undefined : requireFolder(path);
    const workspace = open({ create: true, actor: "mcp" });
    // The other commands start faster without the MCP library.
    const { serveMcp } = await import("../server/server.ts");
    let watching: Promise<FolderSync> | undefined;
    // A client gives up on a server that is slow to start, so only its calls wait for the first sync.
    const flush: FolderSync["flush"] = async (options) =>
      (await (watching as Promise<FolderSync>)).flush(options);
    const server = serveMcp(workspace, {
      approve: text("approve"),
      whereToReview: `in a terminal, with: ${commandFor("review")}`,
      folder: folder === undefined ? undefined : { flush },
      include: list("include"),
      readOnly: has("read-only"),
      prefix: text("prefix"),
      memoryBudget: count("memory-budget"),
      locale: text("locale"),
      timeZone: text("time-zone") ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
    } as McpServerOptions);
    if (process.stdin.isTTY) console.error("Waiting for an MCP client on standard input. Ctrl+C stops.");
    try {
      watching = folder === undefined ? undefined : watchFolder(invocation, folder);
      await watching;
      // The watcher does not keep the process alive, so this comes once the client has gone and its calls are done.
      await new Promise((resolve) => process.once("beforeExit", resolve));
      await (await watching)?.close();
    } finally {
      await server.close();
    }
    return exitCodes.done;
  },
};

async function watchFolder(invocation: Invocation, folder: string): Promise<FolderSync> {
  const { syncFolder } = await import("@agent-docs/folder");
  // --role and --under limit the agent. The folder is the user's own.
  const workspace = invocation.open({ actor: "folder", isLimited: false });
  const watching = await syncFolder(workspace, folder, {
    ...readFolderOptions(invocation),
    watch: true,
    persistent: false,
    onSync: printNotices,
    onError: printError,
  });
  printNotices(watching);
  return watching;
}
