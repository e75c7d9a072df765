import { styleText } from "node:util";
import { createAgentDocs, type Proposal, type VersionInfo, type Workspace } from "@agent-docs/core";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { type Chat, type ChatModel, startChat } from "./chat.ts";
import { reviewIn } from "./review.ts";
import { bold, dim, formatDiff, indented, printable, type Terminal } from "./terminal.ts";

export interface DemoOptions {
  /** The path of a SQLite file that does not exist yet. */
  database: string;
  document: { title: string; content: string };
  model: ChatModel;
  terminal: Terminal;
  /** Lets the person reword each message and go on chatting, if there is a terminal. */
  freeChat?: boolean;
}

export interface DemoResult {
  content: string;
  proposals: Proposal[];
}

const documentId = "open-document";
const userLabel = (): string => `  ${styleText("cyan", "you")}    `;
/** A longer document is shown by its diff alone. */
const mostLinesShown = 40;

function heading({ write }: Terminal, text: string): void {
  write(`\n${styleText(["bold", "cyan"], text)}\n`);
}

/** Opens the SQLite file for as long as `work` takes. */
async function withWorkspace<Result>(
  database: string,
  work: (workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  const docs = createAgentDocs({ storage: sqliteStorage(database) });
  try {
    return await work(docs.workspace("you"));
  } finally {
    await docs.close();
  }
}

async function send({ terminal, freeChat }: DemoOptions, chat: Chat, suggestion: string): Promise<number> {
  if (freeChat && terminal.ask)
    return chat((await terminal.ask(userLabel(), suggestion)).trim() || suggestion);
  terminal.write(`${userLabel()}${suggestion}\n`);
  return chat(suggestion);
}

async function chatOn({ terminal, freeChat }: DemoOptions, chat: Chat): Promise<void> {
  if (!freeChat || !terminal.ask) return;
  terminal.write(dim("\n  Go on chatting. An empty line shows the result.\n"));
  for (;;) {
    const message = (await terminal.ask(userLabel())).trim();
    if (!message) return;
    await chat(message);
  }
}

function describeVersion({ version, at, byAgent, proposalId, changed }: VersionInfo): string {
  const who = byAgent ? `the agent${proposalId ? ", with your approval" : ""}` : "you";
  const what = version === 1 ? "created" : `${changed.join(" and ")} changed`;
  return `  ${bold(`v${version}`)}  ${dim(new Date(at).toLocaleTimeString())}  ${what} by ${who}\n`;
}

async function showResult(terminal: Terminal, { documents, history }: Workspace): Promise<string> {
  heading(terminal, "4. The result");
  const { items: deleted } = await documents.list({ type: "document", deleted: true });
  if (deleted.some(({ id }) => id === documentId)) {
    await documents.restore(documentId);
    terminal.write("  The document was deleted. That can be undone, so here it is again.\n");
  }
  const { content, version } = await documents.get(documentId);
  if (printable(content).split("\n").length <= mostLinesShown)
    terminal.write(`${indented(printable(content), dim("  │ "))}\n`);
  const { diff } = await history.diff(documentId, 1, version);
  terminal.write(
    diff ? `  Every byte is as it was, but for this:\n${formatDiff(diff)}` : "  Every byte is as it was.\n",
  );

  heading(terminal, "5. Its history");
  const { items } = await history.list(documentId);
  terminal.write(items.toReversed().map(describeVersion).join(""));
  return content;
}

export async function runDemo(options: DemoOptions): Promise<DemoResult> {
  const { database, document, model, terminal } = options;
  const setting = { model, terminal, approve: reviewIn(terminal), documentId };

  await withWorkspace(database, async (workspace) => {
    await workspace.documents.create({ ...document, id: documentId });
    heading(terminal, "1. The agent is told a preference, and picks up a fact");
    const chat = startChat(workspace, setting);
    await send(options, chat, "Remember that I prefer plain words, with key points in bold.");
    const known = new Set((await workspace.memory.list()).items.map(({ id }) => id));
    const calls = await send(
      options,
      chat,
      "By the way, I live in Porto. The launch party is at the harbour.",
    );
    const learned = (await workspace.memory.list()).items.filter(({ id }) => !known.has(id));
    for (const { content } of calls === 0 ? learned : [])
      terminal.write(dim(`  Learned after the answer, with no tool call: ${printable(content)}\n`));
  });

  return withWorkspace(database, async (workspace) => {
    heading(terminal, "2. The database is closed and reopened, and a new conversation starts");
    const chat = startChat(workspace, setting);
    const calls = await send(options, chat, "What do you know about me?");
    if (calls === 0) terminal.write(dim("  That took no tool call: the memory came in the prompt.\n"));
    const further = await send(options, chat, "What did I say about the launch party?");
    if (further === 0)
      terminal.write(dim("  Nor did that: the prompt quotes earlier chats that bear on a message.\n"));

    heading(terminal, "3. The agent proposes edits, and you decide");
    await send(options, chat, "Improve this document with two small edits.");
    await chatOn(options, chat);

    return {
      content: await showResult(terminal, workspace),
      proposals: (await workspace.proposals.list()).items,
    };
  });
}
