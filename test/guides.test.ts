import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { simulateStreamingMiddleware, wrapLanguageModel } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { beforeEach, expect, it, onTestFinished, vi } from "vitest";
import { samplesIn } from "./support/samples.ts";
import { chromiumPath } from "./support/services.ts";

const root = join(import.meta.dirname, "..");
const source = "@agent-docs/source";
const executablePath = chromiumPath();
const patiently = { timeout: 20_000 };
const toFriday = { docId: "Plan", edits: [{ op: "replaceText", find: "Monday", content: "Friday" }] };

// Each test runs in a folder of its own, inside the repository so that imports resolve.
beforeEach(() => {
  mkdirSync(join(root, ".samples"), { recursive: true });
  const folder = mkdtempSync(join(root, ".samples/run-"));
  process.chdir(folder);
  onTestFinished(() => {
    process.chdir(root);
    vi.restoreAllMocks();
    vi.unstubAllGlobals();
    rmSync(folder, { recursive: true });
  });
});

/** Writes a page's samples to files, and gives their paths. What a sample only declares is read from the globals. */
function writeSamples(page) {
  return samplesIn(join(root, "docs", page)).map(({ code, language }, index) => {
    const file = join(process.cwd(), `sample-${index}.${language}`);
    writeFileSync(file, code);
    return file;
  });
}

/** A model whose answer to each call is the one part that `answer` gives. */
function modelAnswering(answer) {
  const doGenerate = async (call) => {
    const part = answer(call);
    const finishReason = { unified: part.type === "text" ? "stop" : "tool-calls" };
    return { content: [part], finishReason, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
  };
  const model = new MockLanguageModelV4({ doGenerate });
  return wrapLanguageModel({ model, middleware: simulateStreamingMiddleware() });
}

it("the team guide prints what its comments say", async () => {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  const [file] = writeSamples("guides/team.md");
  await import(file);
  const comments = readFileSync(file, "utf8").matchAll(/^console\.log\(.*\); \/\/ (.*)$/gm);
  const promised = Array.from(comments, (match) => match[1]);
  expect(promised).not.toEqual([]);
  expect(log.mock.calls.map(String)).toEqual(promised);
});

it("the chat guide learns a fact, has it in that user's next chat, and forgets it", async () => {
  const fact = { quote: "I live in Porto", content: "Lives in Porto", category: "identity" };
  let lastPrompt = "";
  const model = modelAnswering(({ prompt, tools }) => {
    const text = JSON.stringify(prompt);
    const isLearner = !tools?.length;
    if (!isLearner) lastPrompt = text;
    const learned = { remember: text.includes(fact.quote) ? [fact] : [], forget: [] };
    return { type: "text", text: isLearner ? JSON.stringify(learned) : "I see." };
  });
  vi.stubGlobal("model", model);
  const [{ docs, chat }, { listMemories, forget }] = await Promise.all(
    writeSamples("guides/chat.md").map((file) => import(file)),
  );
  onTestFinished(() => docs.close());
  async function promptFor(userId, id, text) {
    const body = JSON.stringify({ id, messages: [{ id, role: "user", parts: [{ type: "text", text }] }] });
    const response = await chat(userId, new Request("http://localhost/", { method: "POST", body }));
    expect(await response.text()).toContain("I see.");
    return lastPrompt;
  }
  const workspace = docs.workspace("user-1");

  await promptFor("user-1", "first", "I live in Porto.");
  await expect
    .poll(() => listMemories(workspace), patiently)
    .toMatchObject([{ content: fact.content, because: fact.quote }]);
  const remembering = await promptFor("user-1", "second", "Where do I live?");
  expect(remembering).toContain(fact.content);
  expect(remembering).toContain(`user: ${fact.quote}`);
  expect(await promptFor("user-2", "second", "Where do I live?")).not.toContain("Porto");

  await forget(workspace, (await listMemories(workspace))[0].id);
  expect(await promptFor("user-1", "third", "Where do I live?")).not.toContain("Porto");
});

it.skipIf(!executablePath).each([
  [
    "plain",
    `import { openEditor } from "./sample-1.ts";
     openEditor("plan", document.querySelector("main"), document.querySelector("p"));`,
  ],
  [
    "React",
    `import { createElement } from "react";
     import { createRoot } from "react-dom/client";
     import { workspace } from "./sample-1.ts";
     import { Note } from "./sample-2.tsx";
     createRoot(document.body).render(createElement(Note, { workspace, id: "plan" }));`,
  ],
])("the editor guide's %s page accepts a suggestion beside typing, and undoes it", async (_, contents) => {
  const edit = { type: "tool-call", toolCallId: "call-1", toolName: "editDocument" };
  const model = modelAnswering(({ prompt }) =>
    prompt.at(-1).role === "tool"
      ? { type: "text", text: "Done." }
      : { ...edit, input: JSON.stringify(toFriday) },
  );
  vi.stubGlobal("model", model);
  vi.stubGlobal("signedInUserId", async () => "user-1");
  const { docs, handler, suggest } = await import(writeSamples("guides/editor.md")[0]);
  onTestFinished(() => docs.close());
  const { documents } = docs.workspace("user-1");
  await documents.create({ id: "plan", title: "Plan", content: "Ship on _Monday_ at noon.\n" });
  const stored = async () => (await documents.get("plan")).content;

  const stdin = { contents, resolveDir: process.cwd() };
  const bundle = await build({ stdin, bundle: true, write: false, jsx: "automatic", conditions: [source] });
  const html = '<!doctype html><meta charset="utf-8"><p role="status"></p><main></main>';
  const serve = (request) =>
    request.url.includes("/api/")
      ? handler(request)
      : new Response(html, { headers: { "content-type": "text/html" } });
  const server = createServer(getRequestListener(serve, { overrideGlobalObjects: false }));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const browser = await chromium.launch({ executablePath });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  await page.addScriptTag({ content: bundle.outputFiles[0].text });
  await page.getByRole("status").getByText("saved", { exact: true }).waitFor();

  await suggest("user-1", "plan", "Ship on Friday instead");
  expect(await page.locator(".agent-docs-added").textContent()).toBe("Friday");
  await page.locator(".tiptap").focus();
  await page.keyboard.type("Now: ");
  await expect.poll(stored, patiently).toBe("Now: Ship on _Monday_ at noon.\n");
  await page.getByRole("button", { name: "Accept" }).click();
  await expect.poll(stored, patiently).toBe("Now: Ship on _Friday_ at noon.\n");
  await page.locator(".agent-docs-change").waitFor({ state: "detached" });
  await page.keyboard.press("ControlOrMeta+z");
  await expect.poll(stored, patiently).toBe("Now: Ship on _Monday_ at noon.\n");
});

it("the vault guide's server writes an edit to its file once it is accepted in a terminal", async () => {
  const guide = readFileSync(join(root, "docs/guides/vault.md"), "utf8");
  const { args } = JSON.parse(guide.match(/```json\n(.*?)```/s)[1]).mcpServers.notes;
  const note = "---\r\ntags: [work]\r\n---\r\nShip on _Monday_. See [[Budget]].\r\n";
  mkdirSync("notes");
  writeFileSync("notes/Plan.md", note);
  const command = [`--conditions=${source}`, join(root, "packages/mcp/src/bin.ts")];
  const env = { HOME: process.cwd(), USERPROFILE: process.cwd() };
  const client = new Client({ name: "guide", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [...command, ...args], env }),
  );
  onTestFinished(() => client.close());

  const result = await client.callTool({ name: "editDocument", arguments: toFriday });
  expect(result.content[0].text).toContain("waiting");
  expect(readFileSync("notes/Plan.md", "utf8")).toBe(note);
  execFileSync(process.execPath, [...command, "review"], { env, input: "y\n" });
  await expect
    .poll(() => readFileSync("notes/Plan.md", "utf8"), patiently)
    .toBe(note.replace("Monday", "Friday"));
});
