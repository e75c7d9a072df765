// Runs in an app that has installed the packages. A scripted model edits a note of a synced folder, through the HTTP
// client and with a person's approval, on each storage that needs no server.
import { match, ok, strictEqual } from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createAgentDocs, createTools, memoryMiddleware, type Storage } from "@agent-docs/core";
import { syncFolder } from "@agent-docs/folder";
import { createClient, createHandler } from "@agent-docs/http";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { libsqlStorage } from "@agent-docs/storage-sqlite/libsql";
import { createClient as openLibsql } from "@libsql/client";
import { generateText, stepCountIs, wrapLanguageModel } from "ai";
import { MockLanguageModelV4 } from "ai/test";

type Answer = Awaited<ReturnType<MockLanguageModelV4["doGenerate"]>>;

const note = "---\r\ntags: [work]\r\n---\r\nShip on _Monday_.\r\n";
const edit = { docId: "Plan", edits: [{ op: "replaceText", find: "Monday", content: "Friday" }] };

function answer(part: Answer["content"][number]): Answer {
  return {
    content: [part],
    finishReason: { unified: part.type === "text" ? "stop" : "tool-calls", raw: undefined },
    usage: {
      inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
      outputTokens: { total: 1, text: 1, reasoning: 0 },
    },
    warnings: [],
  };
}

async function run(folder: string, storage: Storage): Promise<void> {
  const docs = createAgentDocs({ storage });
  const handler = createHandler(docs, { authenticate: () => ({ userId: "team", scope: "member" }) });
  const workspace = createClient({
    baseUrl: "http://localhost",
    fetch: (url, init) => handler(new Request(url, init)),
  });
  mkdirSync(folder);
  writeFileSync(`${folder}/Plan.md`, note);
  await syncFolder(workspace, folder);
  await workspace.memory.remember({ content: "Drinks oolong while planning" });

  const model = new MockLanguageModelV4({
    doGenerate: [
      answer({
        type: "tool-call",
        toolCallId: "call",
        toolName: "editDocument",
        input: JSON.stringify(edit),
      }),
      answer({ type: "text", text: "Done." }),
    ],
  });
  const later: Promise<unknown>[] = [];
  const sessionId = "chat";
  const middleware = memoryMiddleware(workspace, {
    sessionId,
    record: true,
    waitUntil: (work) => later.push(work),
  });
  await generateText({
    model: wrapLanguageModel({ model, middleware }),
    tools: createTools(workspace, { sessionId }),
    stopWhen: stepCountIs(3),
    prompt: "Postpone the launch.",
  });
  await Promise.all(later);
  match(JSON.stringify(model.doGenerateCalls[0]?.prompt), /oolong/);
  const [hit] = await workspace.search("launch", { type: "conversation" });
  strictEqual(hit?.snippet, "Postpone the launch.");

  await syncFolder(workspace, folder);
  strictEqual(readFileSync(`${folder}/Plan.md`, "utf8"), note);
  const [proposal] = (await workspace.proposals.list()).items;
  ok(proposal);
  await workspace.proposals.accept(proposal.id);
  await syncFolder(workspace, folder);
  strictEqual(readFileSync(`${folder}/Plan.md`, "utf8"), note.replace("Monday", "Friday"));
  await docs.close();
}

await run("sqlite-notes", sqliteStorage("sqlite.db"));
await run("libsql-notes", libsqlStorage(openLibsql({ url: "file:libsql.db" })));
